//! One case of one version: its inputs, and the nodes above them. A node is lowered when it is first needed.

use std::rc::Rc;

use spine_core::feel::expr::Expr;
use spine_core::json;
use spine_core::policy::{Decision, Policy, Source};
use spine_core::shape::{Scalar, Shape};
use spine_core::table::Table;

use super::expr::Scope;
use super::symbol::are_spelt;
use super::table::Setting;
use super::{Cause, Decided, Failure, Item, Lowering, Symbol};
use crate::example::{Draft, Spot};
use crate::solve::Model;
use crate::term::{Lit, Probe};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CaseId(usize);

#[derive(Clone)]
pub struct Case {
    version: usize,
    /// One for each of the world's inputs.
    inputs: Vec<Symbol>,
    /// Whether a person may override a recommendation.
    has_people: bool,
    /// The version's own facts.
    facts: Vec<Symbol>,
    /// How reading the facts, and finding out which agents to call, can fail.
    start: Failure,
    nodes: Vec<Option<Rc<Node>>>,
    /// For each human node that is lowered: its place, whether it is overridden, and its person's outputs.
    overrides: Vec<(usize, Lit, Vec<Option<Symbol>>)>,
}

pub struct Node {
    /// Whether all the nodes that it reads have verdicts.
    pub is_reached: Lit,
    /// Given that it is reached, as are the rest.
    pub failure: Failure,
    pub has_verdict: Lit,
    /// Whether it is reached and its `only_if` is true.
    pub runs: Lit,
    pub asks_a_person: Lit,
    /// What the nodes above see.
    pub value: Symbol,
    pub uses: Vec<Use>,
}

/// The node's table, once or on one item of its `for_each`.
#[derive(Clone)]
pub struct Use {
    /// Whether evaluation gets to it. With a probe, whether it would if no item failed before.
    pub happens: Lit,
    /// Whether the list has an item in its slot.
    pub is_there: Lit,
    pub probe: Option<Probe>,
    pub decided: Rc<Decided>,
    pub failure: Failure,
}

impl<'a> Lowering<'a> {
    /// Any facts, and any answers that cross the gates. They are the same for every case that is not given its own.
    pub fn inputs(&mut self) -> Vec<Symbol> {
        let world = self.world;
        let input = |place: usize| {
            let make = |lowering: &mut Self, _| {
                let field = &world.inputs[place];
                lowering.input(&field.shape, &Spot::named(&field.name))
            };
            self.unknown(format!("input {place}"), Vec::new(), make)
        };
        (0..world.inputs.len()).map(input).collect()
    }

    pub fn case(&mut self, version: usize, has_people: bool) -> CaseId {
        let inputs = self.inputs();
        self.case_of(version, inputs, has_people)
    }

    pub fn case_of(&mut self, version: usize, inputs: Vec<Symbol>, has_people: bool) -> CaseId {
        let is_it = |case: &Case| case.version == version && case.has_people == has_people && case.inputs == inputs;
        if let Some(known) = self.cases.iter().position(is_it) {
            return CaseId(known);
        }
        let policy = self.world.versions[version].policy;
        let facts: Vec<Symbol> = policy.facts.names().map(|name| inputs[self.world.fact(name)].clone()).collect();
        let (answers, start) = self.apart(|lowering| lowering.start(policy, &facts, &inputs));
        let mut nodes: Vec<Option<Rc<Node>>> =
            answers.into_iter().map(|answer| Some(Rc::new(Node::of(answer)))).collect();
        nodes.resize(policy.nodes.len(), None);
        self.cases.push(Case { version, inputs, has_people, facts, start, nodes, overrides: Vec::new() });
        CaseId(self.cases.len() - 1)
    }

    /// A copy of a case, with some nodes taken from another. Each pair is a place in the other, and one in the copy.
    pub fn with_nodes_of(&mut self, case: CaseId, other: CaseId, places: &[[usize; 2]]) -> CaseId {
        let mut copy = self.cases[case.0].clone();
        for &[from, to] in places {
            copy.nodes[to] = Some(self.node(other, from));
        }
        // `case_of` finds the original first, so the copy is never taken for it.
        self.cases.push(copy);
        CaseId(self.cases.len() - 1)
    }

    pub fn policy(&self, case: CaseId) -> &'a Policy {
        self.world.versions[self.cases[case.0].version].policy
    }

    /// It gives each edge node's value.
    fn start(&mut self, policy: &Policy, facts: &[Symbol], inputs: &[Symbol]) -> Vec<Symbol> {
        for (fact, field) in facts.iter().zip(&policy.facts.fields).filter(|_| self.world.versions.len() > 1) {
            let fits = self.fits(fact, &field.shape);
            self.fail(!fits, Cause::Refused);
        }
        if let Some((date, _)) = policy.bounded_date() {
            self.formula(&policy.name, date, &mut Scope::new(facts, &[]), Cause::Refused);
        }
        let mut answers = Vec::new();
        for (node, _) in policy.edges() {
            let answer = inputs[self.world.edge(&node.id)].clone();
            let is_called = self.applies(node, facts);
            for tests in node.work_unit().map(|unit| unit.impossible()).unwrap_or_default() {
                let mut all = vec![is_called];
                for (name, comparison, value) in tests {
                    let (field, value) = (self.field(&answer, name), self.literal(&value));
                    all.push(self.holds(comparison, &field, &value));
                }
                let is_impossible = self.terms.all(all);
                self.fail(is_impossible, Cause::Refused);
            }
            answers.push(self.pick(is_called, answer, Symbol::NULL));
        }
        answers
    }

    fn applies(&mut self, node: &spine_core::policy::Node, scope: &[Symbol]) -> Lit {
        let Some(only_if) = node.only_if() else { return Lit::TRUE };
        self.enter(&node.id, &only_if.formula.text, only_if.formula.span);
        let truth = self.expr(&only_if.in_scope, &mut Scope::new(scope, &[]));
        self.is_true(&truth)
    }

    /// Whether the agent of an edge node is called.
    pub fn is_called(&mut self, case: CaseId, place: usize) -> Lit {
        let facts = self.cases[case.0].facts.clone();
        self.apart(|lowering| lowering.applies(&lowering.policy(case).nodes[place], &facts)).0
    }

    pub fn start_failure(&self, case: CaseId) -> Failure {
        self.cases[case.0].start.clone()
    }

    pub fn node(&mut self, case: CaseId, place: usize) -> Rc<Node> {
        let policy = self.policy(case);
        let mut pending = vec![place];
        // A chain may be too long for recursion.
        while let Some(&next) = pending.last() {
            let is_lacking = |place: &usize| self.cases[case.0].nodes[*place].is_none();
            let Some(decision) = policy.nodes[next].decision().filter(|_| is_lacking(&next)) else {
                pending.pop();
                continue;
            };
            match nodes_read(decision).find(is_lacking) {
                Some(below) => pending.push(below),
                None => self.cases[case.0].nodes[next] = Some(Rc::new(self.decision(case, next, decision, None))),
            }
        }
        self.cases[case.0].nodes[place].clone().expect("it has just been lowered")
    }

    /// The same with only some of its rules, in order of precedence. They are followed however many they are.
    pub fn node_with(&mut self, case: CaseId, place: usize, rules: &[u32]) -> Node {
        let decision = self.policy(case).nodes[place].decision().expect("only a table has rules");
        nodes_read(decision).for_each(|below| _ = self.node(case, below));
        self.decision(case, place, decision, Some(rules))
    }

    /// One for each field of the policy's `scope`. A node that is not lowered yet is null.
    pub(super) fn scope(&self, case: CaseId) -> Vec<Symbol> {
        let Case { facts, nodes, .. } = &self.cases[case.0];
        let values = nodes.iter().map(|node| node.as_ref().map_or(Symbol::NULL, |node| node.value.clone()));
        facts.iter().cloned().chain(values).collect()
    }

    pub fn source(&mut self, case: CaseId, source: Source) -> Symbol {
        match source {
            Source::Fact(place) => self.cases[case.0].facts[place].clone(),
            Source::Node(place) => self.node(case, place).value.clone(),
        }
    }

    fn decision(&mut self, case: CaseId, place: usize, decision: &'a Decision, rules: Option<&[u32]>) -> Node {
        let policy = self.policy(case);
        let below: Vec<Lit> = nodes_read(decision).map(|below| self.node(case, below).has_verdict).collect();
        let is_reached = self.terms.all(below);
        let ((applies, mut uses, value), failure) = self.apart(|lowering| {
            let scope = if decision.only_if.is_some() { lowering.scope(case) } else { Vec::new() };
            let applies = lowering.applies(&policy.nodes[place], &scope);
            let has_failed = Failure(lowering.faults.clone()).any(&mut lowering.terms);
            let (uses, value) = lowering.only_if(applies, |lowering| lowering.uses(case, place, decision, rules));
            (lowering.terms.and(applies, !has_failed), uses, value)
        });
        let (fails, runs) = (failure.any(&mut self.terms), self.terms.and(is_reached, applies));
        for one in &mut uses {
            one.happens = self.terms.and(runs, one.happens);
        }
        let has_verdict = self.terms.and(is_reached, !fails);
        let (stops, value) = self.with_person(case, place, decision, value);
        let asks_a_person = self.terms.all([has_verdict, applies, stops]);
        let value = self.pick(applies, value, Symbol::NULL);
        Node { is_reached, failure, has_verdict, runs, asks_a_person, value, uses }
    }

    fn uses(
        &mut self,
        case: CaseId,
        place: usize,
        decision: &'a Decision,
        rules: Option<&[u32]>,
    ) -> (Vec<Use>, Symbol) {
        let (policy, table, version) = (self.policy(case), &*decision.table, self.cases[case.0].version);
        let is_of_facts: Vec<bool> =
            table.columns.iter().map(|column| reads_only_facts(decision, &column.formula.expr)).collect();
        let node = &policy.nodes[place].id;
        let (grid, version) = (self.world.versions[version].grid(place), self.world.first_with_table(version, node));
        let setting = Setting { node, grid, version, is_of_facts: &is_of_facts, rules };
        let facts: Vec<Option<Symbol>> =
            table.facts.names().map(|name| decision.source(name).map(|source| self.source(case, source))).collect();
        let items = self.items_of_node(case, decision);
        if self.is_tangled(&items, facts.iter().flatten()) {
            self.mistyped(());
        }
        let results = self.for_each(&items, |lowering, item| {
            Rc::new(lowering.table(setting, facts.iter().map(|fact| fact.as_ref().unwrap_or(item).clone()).collect()))
        });
        self.fail_in_turn(&items, results.iter().map(|(_, failure)| failure), &[]);

        let (mut uses, mut seen, mut has_failed) = (Vec::new(), Vec::new(), Lit::FALSE);
        for (item, (decided, failure)) in items.iter().zip(results) {
            let happens = self.terms.and(item.is_there, !has_failed);
            if are_spelt(&items) {
                let fails = failure.any(&mut self.terms);
                let fails = self.terms.and(item.is_there, fails);
                has_failed = self.terms.or(has_failed, fails);
            }
            seen.push(Item { value: seen_above(table, &decided, policy.lone_table().is_some()), ..item.clone() });
            uses.push(Use { happens, is_there: item.is_there, probe: item.probe, decided, failure });
        }
        (uses, if decision.for_each.is_some() { Symbol::list(seen) } else { seen.swap_remove(0).value })
    }

    /// Those of its `for_each`, or else one that nothing reads.
    fn items_of_node(&mut self, case: CaseId, decision: &Decision) -> Vec<Item> {
        let list = decision.for_each.as_ref().and_then(|each| Some((each, decision.source(&each.path.steps[0].name)?)));
        let Some((each, source)) = list else { return vec![Item::single(Lit::TRUE, Symbol::NULL)] };
        let root = self.source(case, source);
        let list = each.path.names().skip(1).fold(root, |of, name| self.field(&of, name));
        let items = self.items(&list);
        items
            .iter()
            .map(|item| Item { is_there: self.terms.and(item.is_there, !list.is_null), ..item.clone() })
            .collect()
    }

    /// Whether the recommendation stops for a person, and the verdict.
    fn with_person(&mut self, case: CaseId, place: usize, decision: &Decision, recommended: Symbol) -> (Lit, Symbol) {
        let Some(human) = &decision.human else { return (Lit::FALSE, recommended) };
        let (outputs, node) = (&decision.table.outputs, &self.policy(case).nodes[place].id);
        let values: Vec<Symbol> = outputs.iter().map(|output| self.field(&recommended, &output.name)).collect();
        let cells: Vec<Lit> = human.when.iter().map(|(output, cell)| self.accepts(cell, &values[*output])).collect();
        let stops = self.terms.all(cells);
        if let Some((_, chosen)) = self.world.decided.iter().find(|(id, _)| id == node) {
            let mut fields = Vec::new();
            for ((output, own), value) in outputs.iter().zip(chosen).zip(values) {
                let value = own.as_ref().map_or(value, |own| self.literal(&output.shape.named(own)));
                fields.push((output.name.as_str(), value));
            }
            let chosen = Symbol::object(fields);
            return (stops, self.pick(stops, chosen, recommended));
        }
        if !self.cases[case.0].has_people {
            return (stops, recommended);
        }
        let choice = |lowering: &mut Self, name: &str, shape: &Shape, spot: Spot| {
            let key = format!("{} at {}", json::quoted(name), json::quoted(node));
            lowering.unknown(key, Vec::new(), |lowering, _| lowering.input(shape, &spot))
        };
        let wishes = choice(self, "", &Shape::scalar(Scalar::Boolean), Spot::default());
        let wishes = self.is_true(&wishes);
        let is_overridden = self.terms.and(stops, wishes);
        let (mut fields, mut chosen) = (Vec::new(), Vec::new());
        for ((output, may_override), value) in outputs.iter().zip(&human.may_override).zip(values) {
            let own = may_override.then(|| choice(self, &output.name, &output.shape, Spot::named(&output.name)));
            fields.push((output.name.as_str(), self.pick(is_overridden, own.clone().unwrap_or(value.clone()), value)));
            chosen.push(own);
        }
        if self.cases[case.0].overrides.iter().all(|known| known.0 != place) {
            self.cases[case.0].overrides.push((place, wishes, chosen));
        }
        (stops, Symbol::object(fields))
    }

    /// The inputs that a model gives a case.
    pub fn draft(&mut self, model: &Model, case: CaseId) -> Option<Draft> {
        let (policy, inputs) = (self.policy(case), self.cases[case.0].inputs.clone());
        let fields = self.world.inputs.iter().zip(&inputs);
        let values = fields
            .map(|(field, input)| self.read(model, input, &field.shape, &Spot::named(&field.name)))
            .collect::<Option<_>>()?;
        let mut overrides = Vec::new();
        for (place, wishes, chosen) in self.cases[case.0].overrides.clone() {
            if model.is_given(&self.terms, wishes) {
                let outputs = policy.nodes[place].decision()?.table.outputs.iter().zip(chosen);
                let mut written = Vec::new();
                for (output, own) in outputs.filter_map(|(output, own)| Some((output, own?))) {
                    let value = self.read(model, &own, &output.shape, &Spot::default())?;
                    written.push((&output.name, json::written(|out| output.shape.write(&value, out))));
                }
                let outputs = json::written(|out| json::write_sorted(written, out, |json, out| out.push_str(&json)));
                overrides.push((policy.nodes[place].id.clone(), outputs));
            }
        }
        Some(Draft { values, overrides })
    }
}

impl Node {
    fn of(answer: Symbol) -> Self {
        let (failure, uses, yes) = (Failure::default(), Vec::new(), Lit::TRUE);
        Self { is_reached: yes, failure, has_verdict: yes, runs: yes, asks_a_person: Lit::FALSE, value: answer, uses }
    }

    /// Whether something holds of one of its uses that happens. The condition is about no probe in particular.
    pub fn some_use(&self, lowering: &mut Lowering<'_>, mut test: impl FnMut(&mut Lowering<'_>, &Use) -> Lit) -> Lit {
        let mut ways = Vec::new();
        for one in &self.uses {
            let holds = test(lowering, one);
            let is_found = lowering.terms.and(one.happens, holds);
            ways.push(lowering.exists(one.probe, is_found));
        }
        lowering.terms.any(ways)
    }
}

pub fn nodes_read(decision: &Decision) -> impl Iterator<Item = usize> {
    decision.reads().filter_map(|source| if let Source::Node(place) = source { Some(place) } else { None })
}

/// Whether a column of a node's table reads nothing but facts of record.
pub fn reads_only_facts(decision: &Decision, column: &Expr) -> bool {
    column.paths().iter().all(|path| matches!(decision.source(&path.steps[0].name), Some(Source::Fact(_))))
}

fn seen_above(table: &Table, decided: &Decided, is_alone: bool) -> Symbol {
    let object = |values: &[Symbol]| {
        Symbol::object(table.verdict.iter().map(|output| output.name.as_str()).zip(values.to_vec()))
    };
    if is_alone || !table.hit_policy.is_listing() {
        return object(&decided.outputs);
    }
    Symbol::list(decided.rows.iter().map(|row| Item::single(row.wins, object(&row.outputs))))
}
