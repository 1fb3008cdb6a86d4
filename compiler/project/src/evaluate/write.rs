//! A case's verdicts as JSON, with the keys that `spine run` gives them.

use spine_core::error::{self, Error, ErrorKind};
use spine_core::json::{self, ObjectWriter};
use spine_core::policy::{Decision, Ending, Policy};
use spine_core::table::{Outcome, Table};
use spine_core::value::Value;
use spine_core::{limits, verdict};

use super::Decided;

impl Decided<'_> {
    /// A table's verdict, or `{"status", "verdicts"}` for a workflow. It fails if the case did.
    pub fn write(&self, out: &mut String) -> Result<(), Error> {
        if let Some(error) = self.evaluation.error() {
            return Err(error.clone());
        }
        let reached = self.policy.decisions();
        let reached =
            reached.map_while(|(place, _, decision)| Some((place, decision, self.evaluation.verdict(place)?)));
        if let Some(table) = self.policy.lone_table() {
            reached.for_each(|(_, _, outcomes)| table.write_verdict(&outcomes[0], out));
            return Ok(());
        }
        let end = out.len() + limits::RECORD;
        let mut answer = ObjectWriter::new(out);
        let is_waiting = matches!(self.evaluation.ending, Ending::Waiting(_));
        answer.string("status", if is_waiting { "waiting" } else { "completed" });
        let mut verdicts = ObjectWriter::new(answer.key("verdicts"));
        for (place, decision, outcomes) in reached {
            let out = verdicts.key(&self.policy.nodes[place].id);
            match (&decision.for_each, &decision.human) {
                _ if self.evaluation.is_skipped(place) => out.push_str(verdict::SKIPPED),
                (Some(_), _) => write_items(&decision.table, outcomes, end, out),
                (_, Some(_)) => self.write_human(place, decision, &outcomes[0], out),
                _ => self.indexed.evaluator(place).write_outcome(&outcomes[0], out),
            }
            self.check_length(place, out, end)?;
        }
        verdicts.end();
        if let (Ending::Waiting(place), Some(outcome)) = (&self.evaluation.ending, self.evaluation.recommendation()) {
            write_question(self.policy, *place, &outcome.outputs, &mut answer);
            answer.raw("matched_rule_index", &outcome.rule.map_or_else(|| "null".to_owned(), |rule| rule.to_string()));
            let annotation = self.policy.nodes[*place].decision().and_then(|node| node.table.annotation(outcome.rule));
            json::write_optional(annotation, answer.key("matched_rule_annotation"));
        }
        answer.end();
        Ok(())
    }

    /// A list may repeat a long annotation for each of its items, which no budget of steps counts.
    pub(super) fn check_length(&self, place: usize, out: &str, end: usize) -> Result<(), Error> {
        if out.len() <= end {
            return Ok(());
        }
        let why = format!("the answer would be longer than {} MiB (split the case)", limits::RECORD >> 20);
        Err(self.policy.error_at(place, error::new(ErrorKind::TooCostly, &why)))
    }

    fn write_human(&self, place: usize, decision: &Decision, outcome: &Outcome, out: &mut String) {
        let overridden = self.evaluation.overridden(place);
        let recommended = overridden.unwrap_or(&outcome.outputs);
        decision.table.write_verdict(outcome, out);
        out.pop();
        let mut verdict = ObjectWriter::resume(out);
        decision.table.write_outputs(recommended, verdict.key("recommendation"));
        match self.decisions.at(place).filter(|_| decision.stops_for(recommended)) {
            Some(made) => {
                let (name, reason) = made.attribution();
                let mut made = ObjectWriter::new(verdict.key("decision"));
                made.string("decided_by", name);
                made.raw("is_override", if overridden.is_some() { "true" } else { "false" });
                json::write_optional(reason, made.key("reason"));
                made.end();
            }
            None => verdict.raw("decision", "null"),
        }
        verdict.end();
    }
}

/// Who is asked, and what the table recommends to them.
pub(super) fn write_question(policy: &Policy, place: usize, recommended: &[Value], answer: &mut ObjectWriter<'_>) {
    let node = &policy.nodes[place];
    answer.string("node", &node.id);
    json::write_optional(node.human().and_then(|human| human.role.as_deref()), answer.key("role"));
    if let Some(decision) = node.decision() {
        decision.table.write_outputs(recommended, answer.key("recommendation"));
    }
}

/// It stops short once `out` is longer than `end`.
fn write_items(table: &Table, outcomes: &[Outcome], end: usize, out: &mut String) {
    out.push_str(table.heading());
    table.write_outputs_by_name(outcomes.iter().map(|outcome| &outcome.outputs[..]), out);
    out.push_str(r#","items":"#);
    json::write_array(outcomes, out, |outcome, out| {
        if out.len() <= end {
            table.write_verdict_after(r#"{"outputs":"#, outcome, out);
        }
    });
    out.push('}');
}
