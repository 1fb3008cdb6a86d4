//! What one node of a chain may come to, while facts are missing below it.

use std::collections::BTreeSet;

use super::condition::{Condition, Runs};
use super::facts::{Known, Questions, Root};
use super::{Answer, Interview, Possible};
use crate::budget::Budget;
use crate::error::{Error, ErrorKind};
use crate::feel::expr::Type;
use crate::feel::path::Path;
use crate::feel::survey::survey;
use crate::json::Json;
use crate::policy::{Decision, Policy, Source};
use crate::table::{Evaluator, HitPolicy, Output, Then};
use crate::value::Value;

/// Past this many items, a `for_each` that lacks a fact is not asked about each one.
const MOST_ITEMS: usize = 256;

/// The dotted paths of facts and of edges' answers.
pub(super) type Missing = BTreeSet<String>;

#[derive(Clone, Debug, Default)]
pub struct NodeAnswer {
    /// The outputs of its verdict, or of each item's, once all are known.
    pub decided: Option<Vec<Vec<Value>>>,
    /// Whether its `only_if` is known not to be true. It is then decided, with no verdicts.
    pub is_skipped: bool,
    /// What its table may give. It is empty once that is decided, and for a `for_each`.
    pub possible: Vec<Possible>,
    /// For each output, the values that it can have, if those are known.
    pub(super) outputs: Vec<Option<Vec<Value>>>,
    /// What it is waiting for.
    pub(super) missing: Missing,
    pub(super) may_fail: bool,
}

impl NodeAnswer {
    /// An output that is the same whatever the missing facts are, though others may not be.
    pub fn settled(&self, output: usize) -> Option<&Value> {
        match self.outputs.get(output)?.as_deref()? {
            [only] => Some(only),
            _ => None,
        }
    }

    /// Whether the run may end here in an error.
    pub fn may_fail(&self) -> bool {
        self.may_fail
    }

    fn of_verdicts(verdicts: Vec<Vec<Value>>) -> Self {
        Self { decided: Some(verdicts), ..Self::default() }
    }
}

/// What the nodes above know of a fact, an edge or a node.
pub(super) enum Slot<'a> {
    Given(Option<Json<'a>>),
    Decided(Value),
    Open(NodeAnswer),
    /// An edge node that may be skipped, with the facts that decide whether it is, and its answer so far.
    MayBeSkipped(Missing, Option<Json<'a>>),
    /// It fails, or is above a node that does.
    Failed,
}

/// One for each field of a policy's `scope`, as far as the walk has got.
pub(super) struct Slots<'a> {
    pub policy: &'a Policy,
    pub slots: Vec<Slot<'a>>,
}

impl Slots<'_> {
    pub fn get(&self, source: Source) -> &Slot<'_> {
        &self.slots[self.policy.slot_of(source)]
    }

    pub fn root(&self, source: Source) -> Root<'_> {
        match self.get(source) {
            Slot::Given(json) => Root::Json(*json),
            Slot::Decided(value) => Root::Value(value),
            Slot::Open(node) => Root::Outputs(&node.outputs),
            Slot::MayBeSkipped(..) | Slot::Failed => Root::Outputs(&[]),
        }
    }

    /// What must be given before a path that starts at `source` is known.
    pub fn lacking(&self, source: Source, path: &Path) -> Missing {
        let names: Vec<&str> = [self.policy.name_of(source)].into_iter().chain(path.names().skip(1)).collect();
        match self.get(source) {
            Slot::Open(node) => node.missing.clone(),
            Slot::MayBeSkipped(missing, answer) => {
                let given = answer.and_then(|answer| names[1..].iter().try_fold(answer, |of, name| of.get(name)));
                let is_whole = given.is_some() && path.ty.is_scalar();
                missing.iter().cloned().chain((!is_whole).then(|| names.join("."))).collect()
            }
            _ => Missing::from([names.join(".")]),
        }
    }
}

pub(super) struct NodeInterview {
    pub interview: Interview,
    /// Asks for the list of a `for_each`.
    list: Option<Questions>,
    pub only_if: Option<Condition>,
    /// Whether an output can be without a value, other than by being too large.
    may_fail_to_compute: bool,
}

/// A node, with all that is known below it.
pub(super) struct Asking<'a> {
    pub node: &'a NodeInterview,
    pub decision: &'a Decision,
    pub evaluator: &'a Evaluator,
    pub slots: &'a Slots<'a>,
    pub budget: &'a Budget,
}

impl NodeInterview {
    pub fn new(policy: &Policy, decision: &Decision) -> Self {
        let table = &decision.table;
        let may_fail = |(then, output): (&Then, &Output)| {
            then.formula().is_some_and(|formula| {
                let surveyed = survey(&table.without_columns(&formula.expr), &[]);
                let may_be_refused = formula.check.is_some() || output.is_conformed();
                may_be_refused || surveyed.may_go_wrong()
            })
        };
        // Rules that compute their outputs may disagree, or give what cannot be combined.
        let is_number = |output: &Output| Type::of_shape(&output.shape) == Type::Number && !output.shape.nullable;
        let may_not_combine = match table.hit_policy.aggregation() {
            Some(_) => !table.outputs.iter().all(is_number),
            None => table.hit_policy == HitPolicy::Any,
        };
        let list = decision.for_each.as_ref();
        Self {
            list: list.map(|each| Questions::new(policy.inputs_of(&decision.inputs).into(), [&each.path].into_iter())),
            only_if: decision.only_if.clone().map(Condition::new),
            may_fail_to_compute: may_not_combine
                || table.results().flat_map(|row| row.iter().zip(&table.outputs)).any(may_fail),
            interview: Interview::new(table.clone()),
        }
    }
}

impl Asking<'_> {
    /// It is an error only if every way of filling in the facts is.
    pub fn answer(&self, id: &str) -> Result<NodeAnswer, Error> {
        let runs =
            self.node.only_if.as_ref().map_or(Ok(Runs::Yes), |only_if| only_if.runs(id, self.slots, self.budget))?;
        match runs {
            Runs::Yes => self.if_run(),
            Runs::No => Ok(NodeAnswer { is_skipped: true, ..NodeAnswer::of_verdicts(Vec::new()) }),
            Runs::Unknown { mut missing, may_fail } => {
                // What it would fail on may be just what its condition rules out.
                let answer = self.if_run().unwrap_or(NodeAnswer { may_fail: true, ..NodeAnswer::default() });
                missing.extend(answer.missing);
                Ok(NodeAnswer { missing, may_fail: may_fail || answer.may_fail, ..NodeAnswer::default() })
            }
        }
    }

    fn if_run(&self) -> Result<NodeAnswer, Error> {
        let (Some(list), Some(each)) = (&self.node.list, &self.decision.for_each) else {
            return self.once(Some(&Value::Null), &Missing::new());
        };
        let known = self.know(list, None);
        if list.missing(&known).next().is_some() {
            return Ok(self.any_item(&self.lacking(list.path(0), &Missing::new())));
        }
        let items = match each.path.get(&known.facts).into_owned() {
            Value::List(items) => items,
            _ => return Ok(NodeAnswer::of_verdicts(Vec::new())),
        };
        let questions = &self.node.interview.questions;
        let mut shared = self.know(questions, Some(&Value::Null));
        let lacking: Vec<&Path> = questions.missing(&shared).map(|question| questions.path(question)).collect();
        if lacking.is_empty() {
            let place = self.decision.table.facts.position(&each.name);
            let decide = |item: &Value| {
                if let Some(place) = place {
                    shared.facts[place] = item.clone();
                }
                self.decide(&shared.facts)
            };
            return items.iter().map(decide).collect::<Result<_, _>>().map(NodeAnswer::of_verdicts);
        }
        if items.len() > MOST_ITEMS {
            return Ok(self.any_item(&lacking.iter().flat_map(|path| self.lacking(path, &Missing::new())).collect()));
        }
        let mut all = NodeAnswer::of_verdicts(Vec::new());
        for item in items.iter() {
            let one = self.once(Some(item), &Missing::new())?;
            all.decided = all.decided.zip(one.decided).map(|(before, own)| [before, own].concat());
            all.missing.extend(one.missing);
            all.may_fail |= one.may_fail;
        }
        Ok(all)
    }

    /// For a list that cannot be gone through. It may be empty, so no failure is certain.
    fn any_item(&self, for_items: &Missing) -> NodeAnswer {
        let one = self.once(None, for_items).unwrap_or(NodeAnswer { may_fail: true, ..NodeAnswer::default() });
        NodeAnswer { missing: &one.missing | for_items, may_fail: one.may_fail, ..NodeAnswer::default() }
    }

    fn know(&self, questions: &Questions, item: Option<&Value>) -> Known {
        questions.know(|name| match self.decision.source(name) {
            Some(source) => self.slots.root(source),
            None => item.map_or(Root::Outputs(&[]), Root::Value),
        })
    }

    fn lacking(&self, path: &Path, for_item: &Missing) -> Missing {
        match self.decision.source(&path.steps[0].name) {
            Some(source) => self.slots.lacking(source, path),
            None => for_item.clone(),
        }
    }

    fn decide(&self, facts: &[Value]) -> Result<Vec<Value>, Error> {
        let table = &self.decision.table;
        let outcome = self.evaluator.with_columns(facts, self.budget, |scope| self.evaluator.decide(scope))?;
        table.cost.pay(&table.id, outcome.hits(), self.budget)?;
        Ok(outcome.outputs)
    }

    /// One evaluation of the table. `for_item` is what an item that is not known is waiting for.
    fn once(&self, item: Option<&Value>, for_item: &Missing) -> Result<NodeAnswer, Error> {
        let interview = &self.node.interview;
        let known = self.know(&interview.questions, item);
        if interview.questions.missing(&known).next().is_none() {
            return Ok(NodeAnswer::of_verdicts(vec![self.decide(&known.facts)?]));
        }
        let mut answer = interview.answer(&known)?;
        self.add_refusals(&known, &mut answer);
        if let Some(outputs) = answer.decided() {
            return Ok(NodeAnswer::of_verdicts(vec![outputs.to_vec()]));
        }
        let may_fail = answer.possible.iter().any(|possible| match possible {
            Possible::Outputs(_) => false,
            Possible::Computed(_) => self.node.may_fail_to_compute,
            Possible::Error(_) => true,
        });
        // The nodes above read a list of hits whole.
        let outputs = if self.decision.table.hit_policy.is_listing() { 0 } else { self.decision.table.verdict.len() };
        let missing = answer.missing.iter().flat_map(|&at| self.lacking(interview.questions.path(at), for_item));
        Ok(NodeAnswer {
            decided: None,
            is_skipped: false,
            outputs: (0..outputs).map(|output| values_of(output, &answer.possible)).collect(),
            missing: missing.collect(),
            may_fail,
            possible: answer.possible,
        })
    }

    /// A fact outside a column's range is no way of filling in a case. But a node below, or an agent, may give such a value,
    /// or one that takes a valid fact out of the range.
    fn add_refusals(&self, known: &Known, answer: &mut Answer) {
        let interview = &self.node.interview;
        let is_computed_below = |question: &usize| {
            let source = self.decision.origin(&interview.questions.path(*question).steps[0].name);
            matches!(source, Some(Source::Node(_)))
        };
        let mut at_risk = Vec::new();
        for column in &self.decision.table.columns {
            let Some(range) = &column.formula.check else { continue };
            let lacking = interview.lacking(&column.formula.expr, known);
            let is_safe = |question: &usize| {
                let is_plain = column.formula.expr.as_path() == Some(interview.questions.path(*question));
                let is_within = |value: &Value| value.is_null() || range.contains(value);
                is_plain && known.narrowed(*question).is_some_and(|values| values.iter().all(is_within))
            };
            let read = interview.read_by(&column.formula.expr);
            if read.iter().any(|question| is_computed_below(question) && !is_safe(question)) {
                at_risk.extend(lacking);
            }
        }
        if !at_risk.is_empty() {
            answer.possible.push(Possible::Error(ErrorKind::InvalidFacts));
            answer.missing.extend(at_risk);
        }
    }
}

/// The distinct values of one output, unless some are not known.
fn values_of(output: usize, possible: &[Possible]) -> Option<Vec<Value>> {
    const MOST: usize = 256;
    let mut values: Vec<Value> = Vec::new();
    for one in possible {
        let value = match one {
            Possible::Outputs(outputs) => &outputs[output],
            Possible::Computed(outputs) => outputs[output].as_ref().ok()?,
            Possible::Error(_) => continue,
        };
        if !values.iter().any(|known| known.is_identical(value)) {
            values.push(value.clone());
        }
        if values.len() > MOST {
            return None;
        }
    }
    Some(values).filter(|values| !values.is_empty())
}
