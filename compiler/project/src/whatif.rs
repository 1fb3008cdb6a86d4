//! The nearest facts that would give a case another verdict.

use spine_core::domain::Set;
use spine_core::feel::cell::{Cell, Subject};
use spine_core::feel::expr::Type;
use spine_core::json::{self, ObjectWriter};
use spine_core::policy::{Counted, Indexed, Policy};
use spine_core::table::Then;
use spine_core::value::Value;
use spine_core::{text, verdict};
use spine_prove::whatif::WhatIf;
pub use spine_prove::whatif::{Alternative, Alternatives, Changed};
use spine_prove::{Effort, Example};

use crate::evaluate::decide;
use crate::{Case, Refusal};

/// What a user asks of one case.
pub struct Wish<'a> {
    /// Each is `NODE.OUTPUT=CELL`. All must hold.
    pub wanted: &'a [String],
    /// Paths to the facts that may change.
    pub varied: &'a [String],
}

impl Wish<'_> {
    pub fn of_case(&self, indexed: &Indexed, case: Case, effort: Effort<'_>) -> Result<Alternatives, Refusal> {
        let values = case.values.clone();
        let evaluation = decide(indexed, case).evaluation;
        let chosen =
            |place| Some(evaluation.overridden(place).and(evaluation.verdict(place))?.first()?.outputs.to_vec());
        self.search(&indexed.policy, values, chosen, effort)
    }

    /// For what a record holds.
    pub fn of_run(&self, policy: &Policy, run: &Example, effort: Effort<'_>) -> Result<Alternatives, Refusal> {
        let trial = run.trial(policy)?;
        let chosen = |place: usize| {
            run.overrides.iter().find(|(id, _)| *id == policy.nodes[place].id)?;
            Some(trial.verdicts[place].as_ref()?.as_ref().ok()?.first()?.outputs.to_vec())
        };
        self.search(policy, run.values(policy)?, chosen, effort)
    }

    /// Agents' answers stay as they are. So do people's overrides, but for those at a node that something is wanted of.
    fn search(
        &self,
        policy: &Policy,
        values: Vec<Value>,
        chosen: impl Fn(usize) -> Option<Vec<Value>>,
        effort: Effort<'_>,
    ) -> Result<Alternatives, Refusal> {
        let wanted: Result<Vec<_>, String> = self.wanted.iter().map(|written| read_wanted(policy, written)).collect();
        let wanted = wanted.map_err(Refusal::Invalid)?;
        let decided = (0..policy.nodes.len())
            .filter(|&place| wanted.iter().all(|(result, _)| result.node != place))
            .filter_map(|place| Some((place, chosen(place)?)))
            .collect();
        let asked = WhatIf { policy, values, decided, wanted, varied: self.varied.to_vec() };
        asked.alternatives(effort).map_err(Refusal::Invalid)
    }
}

fn read_wanted(policy: &Policy, written: &str) -> Result<(Counted, Cell), String> {
    let shown = text::clip(written);
    let Some((name, cell)) = written.split_once('=').filter(|(_, cell)| !cell.trim().is_empty()) else {
        return Err(format!(
            "`{shown}` does not say what is wanted: write NODE.OUTPUT=CELL, such as `offer.answer=accept`"
        ));
    };
    if name.ends_with(['<', '>', '!']) {
        return Err(format!("`{shown}` has no `=` before its cell: write a comparison as `offer.limit=>= 500`"));
    }
    let result = output_named(policy, name.trim())?;
    let decision = policy.nodes[result.node].decision().expect("only a decision has outputs");
    let table = &decision.table;
    let scalar = table.verdict[result.output].shape.as_scalar();
    let Some((scalar, set)) = scalar.filter(|_| decision.for_each.is_none()) else {
        return Err(format!("`{}` is not a single value: ask for an output of a node that reads it", name.trim()));
    };
    let ty = Type::of_scalar(scalar);
    // With no `values`, the words that the rules give are those that can be wanted.
    let literal = |row: &[Then]| if let Then::Literal(word) = &row[result.output] { Some(word.clone()) } else { None };
    let given: Option<Vec<Value>> = if *set == Set::Open { table.results().map(literal).collect() } else { None };
    let words = given.map(|words| Set::Listed(words.into_iter().filter(|word| !word.is_null()).collect()));
    let subject = Subject::of_set(&ty, words.as_ref().unwrap_or(set), table.language, None);
    match Cell::watching(cell, &subject, name, set.clock()) {
        Ok(Some(cell)) => Ok((result, cell)),
        Ok(None) => Err(format!("`{shown}` accepts anything: write the value that is wanted")),
        Err(problem) => Err(format!("in `{shown}`, {}: {}", problem.message, problem.help)),
    }
}

/// A table on its own needs no node before the output's name.
fn output_named(policy: &Policy, name: &str) -> Result<Counted, String> {
    let outputs = policy.named_outputs();
    let is_bare_name = |result: Counted| policy.lone_table().is_some() && policy.names_of(result).1 == name;
    if let Some((_, result)) = outputs.iter().find(|(dotted, result)| dotted == name || is_bare_name(*result)) {
        return Ok(*result);
    }
    let help = text::suggest(name, outputs.iter().map(|(dotted, _)| dotted.as_str()));
    Err(format!("there is no output `{}`: {help}", text::clip(name)))
}

/// `{"changes", "facts", "verdicts"}`. A node that the case does not reach has no verdict.
pub fn write(policy: &Policy, alternative: &Alternative, out: &mut String) -> Result<(), Refusal> {
    let trial = alternative.example.trial(policy)?;
    let mut object = ObjectWriter::new(out);
    let changes = alternative.changes.iter().map(|changed| (&changed.path, &changed.to));
    json::write_object(changes, object.key("changes"), |value, out| value.write_json(out));
    object.raw("facts", &alternative.example.facts);
    let mut verdicts = ObjectWriter::new(object.key("verdicts"));
    for (place, node, decision) in policy.decisions() {
        let Some(Ok(outcomes)) = &trial.verdicts[place] else { continue };
        let out = verdicts.key(&node.id);
        if trial.is_skipped(place) {
            out.push_str(verdict::SKIPPED);
        } else if decision.for_each.is_some() {
            json::write_array(outcomes.iter(), out, |outcome, out| decision.table.write_verdict(outcome, out));
        } else {
            decision.table.write_verdict(&outcomes[0], out);
        }
    }
    verdicts.end();
    object.end();
    Ok(())
}

/// As a person reads it.
pub fn sentence(alternative: &Alternative) -> String {
    if alternative.changes.is_empty() {
        return "the case gives that as it is".to_owned();
    }
    let one = |Changed { path, from, to }: &Changed| {
        let [from, to] = [from, to].map(|value| json::written(|out| value.write_json(out)));
        format!("`{path}` were {to}, not {from}")
    };
    format!("if {}", alternative.changes.iter().map(one).collect::<Vec<_>>().join(", and "))
}
