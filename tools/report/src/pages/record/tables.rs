//! A node's table, tried again on the case: why each rule did not decide, and what a record leaves out.

use maud::{Markup, html};
use spine_core::error::Error;
use spine_core::json;
use spine_core::table::{Reasons, Standing};
use spine_core::text::counted;
use spine_core::value::Value;

use super::Case;
use crate::pages::table;
use crate::record::items::{Item, MOST_ITEMS};
use crate::record::step::{Ruling, Step, skipped};
use crate::{Grid, with_parsed, words};

/// The most rows that are drawn for the items of one `for_each` node. The first item's always are.
const MOST_ROWS: usize = 20_000;

/// The table on the case, or on one of its items.
struct Tried {
    item: Value,
    /// An error if a column cannot be computed.
    reasons: Result<Reasons, Error>,
}

impl Tried {
    fn error(&self) -> Option<&Error> {
        self.reasons.as_ref().map_or_else(Some, |reasons| reasons.outcome.as_ref().err())
    }
}

impl Case<'_> {
    /// How many items the node has, and a try for each until the budget is spent. With no `for_each` there is one.
    fn tries<'s>(&self, step: Step<'s>) -> Option<(usize, impl Iterator<Item = Tried> + use<'s>)> {
        let mut facts = self.workflow.facts_at(step.decision, &self.run.trial.as_ref()?.values);
        let items = facts.items().unwrap_or_else(|| vec![Value::Null].into());
        // The items share one budget, as they did in the run, and so what they have in common.
        let budget = step.table.budget();
        let count = items.len();
        let one = move |place: usize| {
            let item = items[place].clone();
            (budget.left() > 0).then(|| Tried { reasons: step.table.reasons(facts.with(&item), &budget), item })
        };
        Some((count, (0..count).map_while(one)))
    }

    fn grid(&self, step: Step<'_>, tried: Option<&Tried>) -> Markup {
        let Some(proved) = self.proved.table_at(step.place) else { return html! {} };
        let grid = Grid { format: step.format.clone(), ..table::grid(proved, &[]) };
        match tried.map(|tried| &tried.reasons) {
            Some(Ok(reasons)) => grid.explained(reasons),
            _ => grid.in_parts(),
        }
    }

    /// Every rule, with the cell that ruled it out.
    pub(super) fn grids(&self, step: Step<'_>) -> Markup {
        let Some((count, mut tries)) = self.tries(step).filter(|(count, _)| *count > 0) else {
            return self.grid(step, None);
        };
        if step.decision.for_each.is_none() {
            return self.grid(step, tries.next().as_ref());
        }
        let most = (MOST_ROWS / (step.table.rules.len() + 2)).clamp(1, MOST_ITEMS);
        let grids: Vec<Markup> = tries.take(most).map(|tried| self.grid(step, Some(&tried))).collect();
        html! {
            @for (number, grid) in (1..).zip(&grids) {
                details open[number == 1] { summary { "Item " (number) } (grid) }
            }
            @if grids.len() < count {
                p.quiet { "The table is not drawn for the last " (counted(count - grids.len(), "item")) "." }
            }
        }
    }

    /// For a node that failed, or whose entry was taken back.
    pub(super) fn without_entry(&self, step: Step<'_>) -> Markup {
        let Some((trial, (count, tries))) = self.run.trial.as_ref().zip(self.tries(step)) else {
            return html! { p { "The run stopped before any table was tried." } };
        };
        if let Some(only_if) = step.decision.only_if.as_deref() {
            match self.workflow.nodes[step.place].applies(&trial.values, &step.table.budget()) {
                Ok(true) => {}
                Ok(false) => return skipped(&only_if.formula.text),
                Err(_) => {
                    let condition = words::formula(&only_if.formula.text);
                    return html! { p { "Its table was not tried, since this cannot be computed: " code { (condition) } } };
                }
            }
        }
        let is_for_each = step.decision.for_each.is_some();
        let mut done = Vec::new();
        let mut failure = html! {};
        let mut reached = 0;
        for (number, tried) in (1..).zip(tries) {
            if tried.error().is_some() {
                failure = self.failure(step, is_for_each.then_some((number, count)), &tried);
                break;
            }
            reached = number;
            if number <= MOST_ITEMS {
                done.push(success(step, number, &tried));
            }
        }
        html! {
            (failure)
            @if !is_for_each {
                @for ruling in done { (ruling) }
            } @else if reached > 0 || count == 0 {
                (step.cards(&done, reached, count))
            }
        }
    }

    /// `item` is its number, and how many there are.
    fn failure(&self, step: Step<'_>, item: Option<(usize, usize)>, tried: &Tried) -> Markup {
        let message = tried.error().map(Error::to_string).unwrap_or_default();
        let is_told = self.record.error().is_some_and(|error| error.message.ends_with(&message));
        html! {
            @if let Some((number, count)) = item {
                p { b { "It failed at item " (number) " of " (count) "." } }
                p { (with_parsed(&item_json(step, &tried.item), |item| step.item(item))) }
            }
            @if !is_told { p.notice.bad { (words::message(&message)) } }
            @match &tried.reasons {
                Ok(reasons) => (with_ruling(step, reasons, |ruling| html! {
                    @if !step.table.is_calculation { (step.why(ruling)) }
                    (step.steps(ruling.columns))
                })),
                Err(_) => {
                    p { "It failed before any rule was tried." }
                    (step.steps(None))
                }
            }
            // Where no rule matches, every rule is a part of the reason.
            @if !step.table.is_calculation && tried.reasons.is_ok() {
                details.extra open[step.table.rules.len() <= table::LONG] {
                    summary { "Each rule, on this case" }
                    (self.grid(step, Some(tried)))
                }
            }
        }
    }
}

fn success(step: Step<'_>, number: usize, tried: &Tried) -> Markup {
    let Ok(reasons) = &tried.reasons else { return html! {} };
    with_ruling(step, reasons, |ruling| {
        if step.decision.for_each.is_none() {
            return step.of_ruling(if step.decision.human.is_some() { "Recommends" } else { "Gives" }, ruling);
        }
        with_parsed(&item_json(step, &tried.item), |item| {
            step.card(number, &Item { value: Some(item), ruling: ruling.clone() })
        })
    })
}

fn item_json(step: Step<'_>, item: &Value) -> String {
    json::written(|out| match &step.decision.for_each {
        Some(each) => each.list.item.write(item, out),
        None => item.write_json(out),
    })
}

/// As an entry would have it. If the table failed, its rules are all those that match.
fn with_ruling(step: Step<'_>, reasons: &Reasons, render: impl FnOnce(&Ruling<'_>) -> Markup) -> Markup {
    let table = step.table;
    let outcome = reasons.outcome.as_ref().ok();
    let wanted = if outcome.is_some() { Standing::Counts } else { Standing::AlsoMatches };
    let rules = (1..).zip(&reasons.standings).filter(|(_, standing)| **standing == wanted).map(|(number, _)| number);
    let rules: Vec<usize> = rules.collect();
    let is_default = rules.is_empty() && table.default.is_some();
    let columns = table.shown(&reasons.columns);
    let columns = json::written(|out| json::write_object(columns, out, |value, out| value.write_json(out)));
    let outputs = table.verdict.iter().zip(outcome.iter().flat_map(|outcome| &outcome.outputs));
    let outputs = outputs.map(|(output, value)| (&output.name, (&output.shape, value)));
    let outputs = json::written(|out| json::write_object(outputs, out, |(shape, value), out| shape.write(value, out)));
    with_parsed(&columns, |columns| {
        with_parsed(&outputs, |outputs| {
            render(&Ruling { columns: Some(columns), shared_columns: None, rules, is_default, outputs: Some(outputs) })
        })
    })
}
