//! Trying a case on a workflow by the row scan, to confirm an example or to hold a run to its invariants.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;

use super::{Decision, Source, Workflow};
use crate::budget::Budget;
use crate::error::{self, Error};
use crate::feel::eval::Scope;
use crate::feel::{lists, plan};
use crate::invariant::{Invariant, Term};
use crate::shape::{Field, Object};
use crate::table::{Outcome, Table};
use crate::value::Value;

pub struct Trial {
    /// One for each field of the workflow's `scope`. It is null where a node has no verdict.
    pub values: Vec<Value>,
    /// For each node, a verdict or one for each item. `None` for an edge, and above a node that failed.
    pub verdicts: Vec<Option<Result<Vec<Outcome>, Error>>>,
}

impl Workflow {
    /// The facts, and then every node as those above it see it.
    pub fn scope(&self) -> Object {
        let nodes = self.nodes.iter().map(|node| Field::new(&node.id, node.shape()));
        Object::new("input", self.facts.fields.iter().cloned().chain(nodes).collect())
    }

    /// A place in the `scope`.
    pub fn slot_of(&self, source: Source) -> usize {
        match source {
            Source::Fact(place) => place,
            Source::Node(place) => self.facts.fields.len() + place,
        }
    }

    pub fn name_of(&self, source: Source) -> &str {
        match source {
            Source::Fact(place) => &self.facts.fields[place].name,
            Source::Node(place) => &self.nodes[place].id,
        }
    }

    /// `values` are the facts and then the edges' answers. Where `decided` gives a human node no
    /// outputs, its person is taken to accept. No invariant is checked.
    pub fn trial<'a>(&self, values: Vec<Value>, decided: impl Fn(usize) -> Option<&'a [Value]>) -> Trial {
        self.trial_by(values, decided, |_, table, facts, budget| table.scan_within(facts, budget))
    }

    /// The same, where `evaluate` gives what the scan would for the table at a place.
    ///
    /// It spends just what a run spends on the same nodes. So if it leaves a node without a verdict
    /// for want of steps, and an invariant goes unchecked, no such run completes.
    pub fn trial_by<'a>(
        &self,
        mut values: Vec<Value>,
        decided: impl Fn(usize) -> Option<&'a [Value]>,
        evaluate: impl Fn(usize, &Table, &[Value], &Budget) -> Result<Outcome, Error>,
    ) -> Trial {
        let mut verdicts: Vec<Option<Result<Vec<Outcome>, Error>>> = self.edges().map(|_| None).collect();
        let budget = Budget::in_language(self.language);
        for (place, _, decision) in self.decisions() {
            let is_ready = |source| match source {
                Source::Node(below) => self.is_edge(source) || matches!(verdicts[below], Some(Ok(_))),
                Source::Fact(_) => true,
            };
            let input = |source| &values[self.slot_of(source)];
            let mut facts = NodeFacts::new(decision, input);
            budget.shared.clear();
            let scan = |item| {
                let outcome = evaluate(place, &decision.table, facts.with(item), &budget)?;
                decision.table.pay(outcome.hits(), &budget)?;
                Ok(outcome)
            };
            let mut verdict: Option<Result<Vec<Outcome>, Error>> = decision
                .reads()
                .all(is_ready)
                .then(|| decision.items(input).unwrap_or(&[Value::Null]).iter().map(scan).collect());
            let only = verdict.iter_mut().flatten().flatten().filter(|outcome| decision.stops_for(&outcome.outputs));
            only.zip(decided(place)).for_each(|(outcome, outputs)| outcome.outputs = outputs.to_vec());
            let mut seen =
                verdict.iter().flatten().flatten().map(|outcome| decision.table.seen_above(outcome.outputs.clone()));
            values.push(if decision.for_each.is_some() {
                Value::List(seen.collect())
            } else {
                seen.next().unwrap_or(Value::Null)
            });
            verdicts.push(verdict);
        }
        Trial { values, verdicts }
    }

    pub fn has_invariants(&self) -> bool {
        !self.invariants.is_empty() || self.decisions().any(|(_, _, decision)| !decision.table.invariants.is_empty())
    }

    /// Holds a trial to the invariants that `applies` chooses: the workflow's, and those of its human nodes' tables.
    pub fn check_invariants(&self, trial: &Trial, applies: fn(&Invariant) -> bool) -> Result<(), Error> {
        for (place, node, decision) in self.decisions().filter(|(_, _, decision)| decision.human.is_some()) {
            if !decision.table.invariants.iter().any(applies) {
                continue;
            }
            let Some(Ok(verdict)) = &trial.verdicts[place] else { continue };
            let facts = decision.facts(&Value::Null, |source| &trial.values[self.slot_of(source)]);
            let columns = decision.table.column_values(&facts)?;
            let checked = decision.table.check_invariants(Scope::new(&facts, &columns), &verdict[0].outputs, applies);
            checked.map_err(|why| error::at_node(why, error::ErrorKind::BrokenInvariant, &node.id, ""))?;
        }
        let terms = TermValues::new(self, trial);
        self.invariants.iter().filter(|invariant| applies(invariant)).try_for_each(|invariant| {
            // The error belongs to the last node that the invariant reads.
            let last = invariant.conditions().flat_map(|one| self.nodes_read(&one.term)).max();
            let node = &self.nodes[last.unwrap_or(self.nodes.len() - 1)];
            let checked = invariant.check(|term| terms.get(term));
            checked.map_err(|why| error::at_node(why, error::ErrorKind::BrokenInvariant, &node.id, ""))
        })
    }

    /// Holds a trial in which someone overrides to every invariant. Where one is given, no verdict is as bad as a wrong one.
    pub fn check_override(&self, trial: &Trial) -> Result<(), Error> {
        self.check_invariants(trial, |_| true)?;
        let terms = TermValues::new(self, trial);
        let value = |term: &Term| terms.get(term);
        let mut given = self.invariants.iter().filter(|invariant| invariant.is_given(value));
        let unmet = given.find_map(|one| Some((one, one.expected().iter().find(|each| value(&each.term).is_none())?)));
        let Some((invariant, expected)) = unmet else { return Ok(()) };
        let failure = trial.verdicts.iter().flatten().find_map(|verdict| verdict.as_ref().err());
        let why = failure.map(|failure| format!(": {failure}")).unwrap_or_default();
        let (name, term) = (&invariant.name, &expected.term.name);
        let message = format!("the invariant \"{name}\" expects a value of {term}, and there would be none{why}");
        Err(error::new(error::ErrorKind::BrokenInvariant, &message))
    }

    /// The places of the table nodes that a term reads.
    pub fn nodes_read(&self, term: &Term) -> Vec<usize> {
        let roots = term.expr.paths().into_iter().filter_map(|path| self.position(&path.steps[0].name));
        roots.filter(|&place| self.nodes[place].decision().is_some()).collect()
    }

    pub fn value_in(&self, trial: &Trial, term: &Term) -> Option<Value> {
        TermValues::new(self, trial).get(term)
    }
}

/// The terms of invariants in one trial.
///
/// Only a column costs steps, and each is computed once. So they run out only if the run does too.
struct TermValues<'a> {
    workflow: &'a Workflow,
    trial: &'a Trial,
    budget: Budget,
    columns: RefCell<HashMap<String, Option<Value>>>,
}

impl<'a> TermValues<'a> {
    fn new(workflow: &'a Workflow, trial: &'a Trial) -> Self {
        Self { workflow, trial, budget: Budget::in_language(workflow.language), columns: RefCell::default() }
    }

    fn get(&self, term: &Term) -> Option<Value> {
        let Self { workflow, trial, budget, columns } = self;
        let has_verdict = |place: usize| matches!(trial.verdicts[place], Some(Ok(_)));
        if !workflow.nodes_read(term).into_iter().all(has_verdict) {
            return None;
        }
        let scope = Scope::of_facts(&trial.values).in_language(workflow.language).within(budget);
        if term.expr.as_path().is_some() {
            return scope.value(&term.expr);
        }
        let compute = || scope.value(&plan::of(&term.expr, workflow.language));
        columns.borrow_mut().entry(term.name.clone()).or_insert_with(compute).clone()
    }
}

/// The facts of a node's table. What the items of a `for_each` share is gathered once.
pub struct NodeFacts {
    values: Vec<Value>,
    /// The place of the item, if the table reads one.
    item: Option<usize>,
}

impl NodeFacts {
    pub fn new<'a>(decision: &Decision, input: impl Fn(Source) -> &'a Value) -> Self {
        let item = decision.for_each.as_ref().and_then(|each| decision.table.facts.position(&each.name));
        Self { values: decision.facts(&Value::Null, input), item }
    }

    pub fn with(&mut self, item: &Value) -> &[Value] {
        if let Some(place) = self.item {
            self.values[place] = item.clone();
        }
        &self.values
    }
}

impl Decision {
    /// The inputs that the node really reads.
    pub fn reads(&self) -> impl Iterator<Item = Source> {
        let list = self.for_each.iter().map(|each| each.path.steps[0].name.as_str());
        self.table.facts.names().chain(list).filter_map(|name| self.source(name))
    }

    /// The facts of its table. `item` is that of a `for_each`.
    pub fn facts<'a>(&self, item: &Value, input: impl Fn(Source) -> &'a Value) -> Vec<Value> {
        self.table.facts.names().map(|name| self.source(name).map_or(item, |source| input(source)).clone()).collect()
    }

    /// The items of a `for_each`, if the node has one.
    pub fn items<'a>(&self, input: impl Fn(Source) -> &'a Value) -> Option<&'a [Value]> {
        let path = &self.for_each.as_ref()?.path;
        let root = self.source(&path.steps[0].name).map_or(&Value::Null, input);
        Some(if let Cow::Borrowed(Value::List(items)) = path.below(root) { items } else { &[] })
    }

    /// Whether a person is asked about this recommendation.
    pub fn stops_for(&self, outputs: &[Value]) -> bool {
        self.human.as_ref().is_some_and(|human| human.when.iter().all(|(output, cell)| cell.accepts(&outputs[*output])))
    }
}

impl Table {
    /// A verdict that lists its hits has a list for each output. The nodes above read an object for each hit.
    pub fn seen_above(&self, outputs: Vec<Value>) -> Value {
        if !self.hit_policy.is_listing() {
            return Value::Object(outputs);
        }
        let lists: Vec<&[Value]> = outputs.iter().filter_map(|list| lists::items(list).ok()).collect();
        let hit = |hit: usize| Value::Object(lists.iter().map(|list| list[hit].clone()).collect());
        Value::List((0..lists[0].len()).map(hit).collect())
    }
}
