//! An explanation: a line for each rule, with the cell that ruled it out.

use spine_core::budget::Budget;
use spine_core::error::Error;
use spine_core::policy::Decision;
use spine_core::table::{Reasons, Standing, Table};
use spine_core::text::{clip, printable};
use spine_core::value::{self, Value};
use spine_core::{json, limits};

use super::Decided;

impl Decided<'_> {
    /// Writes the lines of each node that the case reached, the one at which it stopped included.
    pub fn explain(&self, out: &mut String) -> Result<(), Error> {
        let budget = Budget::in_language(self.policy.language);
        // The rules of one table are few enough. Those of a list's every item may not be.
        let end = if self.policy.lone_table().is_some() { usize::MAX } else { out.len() + limits::RECORD };
        let failed_at = self.evaluation.error().and_then(|error| self.policy.position(error.node()?));
        for (place, _, decision) in self.policy.decisions() {
            let has_outcome = self.explain_node(place, decision, &budget, end, out);
            budget.shared.clear();
            self.check_length(place, out, end)?;
            // A broken invariant leaves no node a verdict, and is about those up to the one that it names.
            if !has_outcome || self.evaluation.verdict(place).is_none() && Some(place) >= failed_at {
                break;
            }
        }
        Ok(())
    }

    /// Says whether the table gave a verdict, or one for each item.
    fn explain_node(&self, place: usize, decision: &Decision, budget: &Budget, end: usize, out: &mut String) -> bool {
        let (table, id) = (&*decision.table, &self.policy.nodes[place].id);
        let mut facts = self.policy.facts_at(decision, self.evaluation.values());
        let mut explain = |name: &str, facts: &[Value]| {
            let Ok(reasons) = table.reasons(facts, budget) else { return false };
            for line in lines(name, table, &reasons) {
                out.extend([&*printable(&line), "\n"]);
            }
            reasons.outcome.is_ok() && out.len() <= end
        };
        match facts.items() {
            Some(items) => {
                (1..).zip(items.iter()).all(|(at, item)| explain(&format!("{id}, item {at}"), facts.with(item)))
            }
            None => explain(id, facts.without_item()),
        }
    }
}

fn lines<'a>(name: &str, table: &'a Table, reasons: &'a Reasons) -> impl Iterator<Item = String> + use<'a> {
    let case = value::describe(table.shown(&reasons.columns));
    let rules = (1..).zip(table.rules.iter().zip(&reasons.standings)).map(|(number, (rule, standing))| {
        let why = match *standing {
            Standing::Counts => "matched".to_owned(),
            Standing::AlsoMatches => "matches, but does not decide".to_owned(),
            Standing::RuledOut(place) => {
                let (column, cell) = (&table.columns[place], table.cell(rule, place).map_or("-", |cell| &cell.text));
                let found = json::written(|out| reasons.columns[place].write_json(out));
                let found = if column.is_shown() { format!(" = {}", clip(&found)) } else { String::new() };
                format!("ruled out: {}{found} does not pass `{cell}`", column.name)
            }
        };
        let note = rule.annotation.as_ref().map(|note| format!(" ({})", note.trim())).unwrap_or_default();
        format!("  rule {number}{note}: {why}")
    });
    let is_default = reasons.outcome.as_ref().is_ok_and(|outcome| outcome.is_default);
    let heading = format!("{name} ({}): {case}", table.hit_policy.name());
    [heading].into_iter().chain(rules).chain(is_default.then(|| "  the default applies".to_owned()))
}
