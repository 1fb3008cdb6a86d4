//! Telling how a case breaks an invariant.

use spine_core::diagnostic::{Code, Diagnostic, Span};
use spine_core::invariant::{Claim, Condition, Term};
use spine_core::shape::Form;
use spine_core::value::{self, Value};
use spine_core::{json, text};

use super::{Proof, Tried};
use crate::example::{Draft, Run, usual};

/// Of the facts that are not as they usually are, an example names this many.
const MOST_FACTS: usize = 12;

impl Proof<'_> {
    /// The finding, if a case that meets `given` does not meet `expect`.
    pub(super) fn unmet(&self, tried: &Tried<'_>) -> Option<Diagnostic> {
        let run = &tried.1;
        let is_met = |one: &&Condition| run.value(&one.term).is_some_and(|value| one.cell.accepts(&value));
        let Condition { term, cell } = self.invariant.expected().iter().find(|one| !is_met(one))?;
        let failure = self.nodes.iter().find_map(|&place| run.verdict(place)?.as_ref().err());
        let label = match (run.value(term), &term.computed, failure) {
            (None, _, Some(error)) => {
                return Some(self.broken(self.invariant.span, format!("there is no verdict: {error}"), tried));
            }
            (None, ..) => "this cannot be computed".to_owned(),
            (Some(value), Some(computed), _) => {
                let found = if value.is_null() { "cannot be computed" } else { "is false" };
                let read = computed.values(|term| run.value(term));
                let read = value::describe(read.iter().map(|(name, value)| (*name, value)));
                if computed.shown.is_empty() { format!("this {found}") } else { format!("this {found} with {read}") }
            }
            (Some(value), None, _) => {
                format!("{} here, and `{}` is expected", value::describe([(term.name.as_str(), &value)]), cell.text)
            }
        };
        Some(self.broken(term.span, label, tried))
    }

    pub(super) fn broken(&self, span: Span, label: String, (example, run): &Tried<'_>) -> Diagnostic {
        let message = format!("the invariant \"{}\" is false", self.invariant.name);
        let help = "change the rules, or narrow the invariant's `given`";
        let mut finding = Diagnostic::new(Code::Invariant, span, message, help).label(label).note(self.path(run));
        (finding.facts, finding.more) = (Some(example.facts.clone()), example.more());
        finding.example = self.what_matters(run);
        let rule = |place: usize| run.outcomes(place)?.first()?.rule;
        let fired =
            self.nodes.iter().rev().take(3).filter_map(|&place| Some((&self.policy.nodes[place], rule(place)?)));
        for (node, rule) in fired {
            let span = node.decision().map(|decision| decision.table.rules[rule as usize - 1].span);
            finding.related.extend(span.map(|span| (span, format!("rule {rule} of `{}`", node.id))));
        }
        if self.policy.lone_table().is_some() {
            finding.rules.extend(rule(0));
        } else {
            let fired = self.policy.decisions().map(|(place, node, _)| (&node.id, rule(place).map(i64::from)));
            let write = |rule: Option<i64>, out: &mut String| Value::from(rule).write_json(out);
            finding.more.push(("nodes", json::written(|out| json::write_object(fired, out, write))));
        }
        finding
    }

    /// A table's columns. In a workflow, the facts that had to be as they are, and what the invariant names.
    fn what_matters(&self, run: &Run<'_>) -> Vec<(String, Value)> {
        if let Some(table) = self.policy.lone_table() {
            return run.scans(0).first().map(|scanned| scanned.shown(table)).unwrap_or_default();
        }
        let inputs = Draft { values: run.values()[..self.world.inputs.len()].to_vec(), overrides: Vec::new() };
        let mut found: Vec<(String, Value)> = Vec::new();
        for leaf in inputs.leaves(&self.world.inputs) {
            let least = if let Form::List(list) = leaf.shape.inner() { list.min } else { 0 };
            match inputs.get(&leaf.address) {
                Some(Value::List(items)) if items.len() > least => {
                    found.push((format!("count({})", leaf.name), (items.len() as i64).into()))
                }
                Some(value) if leaf.shape.as_scalar().is_some() && *value != usual::value(leaf.shape, &leaf.spot) => {
                    found.push((leaf.name, value.clone()));
                }
                _ => {}
            }
        }
        found.truncate(MOST_FACTS);
        let named = self
            .invariant
            .terms()
            .flat_map(|term| term.computed.as_ref().map_or(std::slice::from_ref(term), |own| &own.shown[..]));
        let is_single = |term: &&Term| {
            term.expr.as_path().is_some()
                || !matches!(&self.invariant.claim, Claim::Monotonic(claim) if claim.items.is_some() && claim.input.name == term.name)
        };
        for term in named.filter(is_single) {
            if found.iter().all(|(name, _)| *name != term.name) {
                found.extend(run.value(term).map(|value| (term.name.clone(), value)));
            }
        }
        found
    }

    /// The rule that fired at each node that the invariant rests on. A calculation has none to tell of.
    pub(super) fn path(&self, run: &Run<'_>) -> String {
        let has_choice = |&&place: &&usize| {
            let is_single = self.policy.nodes[place].decision().is_some_and(|own| own.table.results().count() == 1);
            !is_single || Some(&place) == self.nodes.last() || run.outcomes(place).is_none_or(<[_]>::is_empty)
        };
        let told = self.nodes.iter().filter(has_choice);
        let told =
            told.filter_map(|&place| Some(format!("`{}` ends in {}", self.policy.nodes[place].id, run.tell(place)?)));
        Some(text::list(told)).filter(|told| !told.is_empty()).unwrap_or("it rests on no table".to_owned())
    }
}
