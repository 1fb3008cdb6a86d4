//! An explanation: a line for each rule, with the cell that ruled it out.

use std::sync::Arc;

use spine_core::budget::Budget;
use spine_core::error::Error;
use spine_core::library::Constant;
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
        if let Some(only_if) = &decision.only_if {
            let values = self.evaluation.values();
            match self.policy.nodes[place].applies(values, budget) {
                Ok(true) => {}
                Ok(false) => {
                    out.extend([
                        &*printable(&format!("{id}: skipped, since `{}` is not true", only_if.formula.text)),
                        "\n",
                    ]);
                    return true;
                }
                Err(_) => return false,
            }
        }
        let mut facts = self.policy.facts_at(decision, self.evaluation.values());
        let mut explain = |name: &str, facts: &[Value]| {
            let Ok(reasons) = table.reasons(facts, budget) else { return false };
            for line in lines(name, table, facts, &reasons) {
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

fn lines<'a>(
    name: &str,
    table: &'a Table,
    facts: &[Value],
    reasons: &'a Reasons,
) -> impl Iterator<Item = String> + use<'a> {
    let columns = || table.columns.iter().zip(&reasons.columns);
    let inputs = columns().filter(|(column, _)| column.is_shown() && !column.is_step);
    let case = value::describe(inputs.map(|(column, value)| (column.name.as_str(), value)));
    let steps = columns()
        .filter(|(column, _)| column.is_step)
        .map(|(step, value)| format!("  let {} = {}", step.name, clip(&json::written(|out| value.write_json(out)))));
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
    let kind = if table.is_calculation { "a calculation" } else { table.hit_policy.name() };
    let heading = if case.is_empty() { format!("{name} ({kind})") } else { format!("{name} ({kind}): {case}") };
    let rules = rules.filter(|_| !table.is_calculation).chain(is_default.then(|| "  the default applies".to_owned()));
    [heading].into_iter().chain(in_force(table, facts)).chain(steps).chain(rules)
}

/// A line for each dated constant that the table reads.
fn in_force(table: &Table, facts: &[Value]) -> Vec<String> {
    let Some((dated, day)) = table.dated.as_ref().and_then(|dated| Some((dated, dated.day_of(facts)?))) else {
        return Vec::new();
    };
    let line = |constant: &Arc<Constant>| {
        let period = constant.on(day)?;
        let source = constant.source_of(period).map(|source| format!(" ({})", source.trim())).unwrap_or_default();
        let value = json::written(|out| period.value.write_json(out));
        Some(format!("  {} = {} from {}{source}", constant.name, clip(&value), period.from?))
    };
    dated.constants.iter().filter_map(line).collect()
}
