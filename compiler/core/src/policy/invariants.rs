//! Holding a trial to a workflow's invariants.

use std::cell::RefCell;
use std::collections::HashMap;

use super::{Policy, Trial};
use crate::budget::Budget;
use crate::error::{self, Error, Fault};
use crate::feel::eval::Scope;
use crate::feel::plan;
use crate::invariant::{Invariant, Term};
use crate::value::Value;

impl Policy {
    pub fn has_invariants(&self) -> bool {
        !self.invariants.is_empty() || self.decisions().any(|(_, _, decision)| !decision.table.invariants.is_empty())
    }

    /// Holds a trial to the invariants that `applies` chooses: the workflow's, and those of its human nodes' tables.
    fn check_invariants(&self, trial: &Trial, applies: fn(&Invariant) -> bool) -> Result<(), Error> {
        for (place, node, decision) in self.decisions().filter(|(_, _, decision)| decision.human.is_some()) {
            if !decision.table.invariants.iter().any(applies) {
                continue;
            }
            let Some(Ok([verdict])) = trial.verdicts[place].as_ref().map(Result::as_deref) else { continue };
            let facts = self.facts_at(decision, &trial.values);
            let facts = facts.without_item();
            let columns = decision.table.column_values(facts)?;
            let checked = decision.table.check_invariants(Scope::new(facts, &columns), &verdict.outputs, applies);
            checked.map_err(|why| error::at_node(why, error::ErrorKind::BrokenInvariant, &node.id, ""))?;
        }
        self.check_own(&TermValues::new(self, trial), applies)
    }

    fn check_own(&self, terms: &TermValues<'_>, applies: fn(&Invariant) -> bool) -> Result<(), Error> {
        let checked = || self.invariants.iter().filter(|invariant| applies(invariant));
        for invariant in checked() {
            invariant
                .check(|term| terms.get(term))
                .map_err(|why| self.error_at(self.last_node_read(invariant), why))?;
        }
        // A column that ran out of steps had no value, and that must not switch a check off.
        if terms.budget.left() == 0 && terms.unfinished.is_none() && checked().any(Invariant::reads_column) {
            return Err(self.error_at(self.nodes.len() - 1, error::out_of_steps(&self.name)));
        }
        Ok(())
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

    /// The same, as a fault in the decision of the person at `node`.
    pub fn check_override_at(&self, node: usize, trial: &Trial) -> Result<(), Fault> {
        let own = format!("node `{}`: ", self.nodes[node].id);
        self.check_override(trial).map_err(|why| error::fault("/outputs", why.to_string().trim_start_matches(&own)))
    }

    /// Holds a trial to what no proof has covered, since none is run on a policy that is loaded.
    pub fn check_unproved(&self, trial: &Trial) -> Result<(), Error> {
        if self.has_unproved() { self.check_invariants(trial, is_unproved) } else { Ok(()) }
    }

    /// The same for the values of a walk in which every node has a verdict that its own table permits.
    pub fn check_unproved_in(&self, values: &[Value]) -> Result<(), Error> {
        self.check_own(&TermValues::of_values(self, values, None), is_unproved)
    }

    pub fn has_unproved(&self) -> bool {
        self.invariants.iter().any(is_unproved)
    }

    /// The node at which a case that breaks an invariant is said to fail.
    pub fn last_node_read(&self, invariant: &Invariant) -> usize {
        let read = invariant.conditions().flat_map(|one| self.nodes_read(&one.term));
        read.max().unwrap_or(self.nodes.len() - 1)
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

fn is_unproved(invariant: &Invariant) -> bool {
    invariant.is_checked_without_proof
}

/// The terms of invariants in one case. Only a column or a condition costs steps.
struct TermValues<'a> {
    workflow: &'a Policy,
    values: &'a [Value],
    /// It is set if some table node has no verdict.
    unfinished: Option<&'a Trial>,
    budget: Budget,
    /// Those that have cost steps, by name. Each is paid for once.
    paid: RefCell<HashMap<String, Option<Value>>>,
}

impl<'a> TermValues<'a> {
    fn new(workflow: &'a Policy, trial: &'a Trial) -> Self {
        let has_failure = trial.verdicts.iter().flatten().any(Result::is_err);
        Self::of_values(workflow, &trial.values, has_failure.then_some(trial))
    }

    fn of_values(workflow: &'a Policy, values: &'a [Value], unfinished: Option<&'a Trial>) -> Self {
        Self { workflow, values, unfinished, budget: Budget::in_language(workflow.language), paid: RefCell::default() }
    }

    fn get(&self, term: &Term) -> Option<Value> {
        let Self { workflow, values, unfinished, budget, paid } = self;
        if let Some(trial) = unfinished
            && !workflow.nodes_read(term).into_iter().all(|place| matches!(trial.verdicts[place], Some(Ok(_))))
        {
            return None;
        }
        let scope = Scope::of_facts(values).in_language(workflow.language).within(budget);
        if let Some(known) = paid.borrow().get(&term.name) {
            return known.clone();
        }
        let before = budget.left();
        let value = match &term.computed {
            Some(computed) => term.or_failed(computed.code.owned(&scope).ok()),
            None if term.expr.as_path().is_some() => scope.value(&term.expr),
            None => scope.value(&plan::of(&term.expr, workflow.language)),
        };
        if budget.left() < before {
            paid.borrow_mut().insert(term.name.clone(), value.clone());
        }
        value
    }
}
