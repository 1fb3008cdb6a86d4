//! How a table got from the rules that match to its verdict, where one rule alone does not tell.

use maud::{Markup, html};
use spine_core::date;
use spine_core::feel::expr::Type;
use spine_core::json::{Json, Kind};
use spine_core::table::{Aggregation, HitPolicy, Rule};
use spine_core::text::list;
use spine_core::value::Value;

use super::step::{Ruling, Step};
use crate::words;

/// More rules than this that lost are only counted.
const MOST_OUTRANKED: usize = 10;

impl Step<'_> {
    /// What a table that collects does with the rules below it.
    pub fn combination(&self) -> Markup {
        let words = match self.table.hit_policy {
            HitPolicy::Aggregate(Aggregation::Sum) => "The result is the sum of what these rules give.",
            HitPolicy::Aggregate(Aggregation::Min) => "The result is the least that these rules give.",
            HitPolicy::Aggregate(Aggregation::Max) => "The result is the greatest that these rules give.",
            HitPolicy::Aggregate(Aggregation::Count) => "The result is the number of these rules that give a value.",
            HitPolicy::Aggregate(Aggregation::CountDistinct) => {
                "The result is the number of distinct values that these rules give."
            }
            HitPolicy::OutputOrder => {
                return html! { p.why { "These rules are listed by priority. " (words::priorities(self.table)) } };
            }
            _ => return html! {},
        };
        html! { p.why { (words) } }
    }

    /// Why the one rule of a PRIORITY table won.
    pub fn precedence(&self, ruling: &Ruling<'_>) -> Markup {
        let (HitPolicy::Priority, &[winner]) = (self.table.hit_policy, &ruling.rules[..]) else { return html! {} };
        let values: Vec<Option<Value>> = (self.table.columns.iter())
            .map(|column| value_of(ruling.column(&column.name).filter(|_| column.is_shown())?, &column.ty))
            .collect();
        let mut outranked = Vec::new();
        let mut unknown = Vec::new();
        let numbers = self.table.precedence().into_iter().map(|place| place as usize + 1);
        for number in numbers.skip_while(|number| *number != winner).skip(1) {
            match self.matches(&self.table.rules[number - 1], &values) {
                Some(true) => outranked.push(number),
                Some(false) => {}
                None => unknown.push(number),
            }
        }
        html! {
            p.why {
                "No rule of higher priority matches. "
                @if !outranked.is_empty() {
                    "It outranks " (rules(&outranked)) ", which also " @if outranked.len() == 1 { "matches. " } @else { "match. " }
                }
                @if !unknown.is_empty() { "It would outrank " (rules(&unknown)) ", which may match too. " }
                (words::priorities(self.table))
            }
        }
    }

    /// `None` if that turns on a value which a record does not hold, as when a cell compares with another fact.
    fn matches(&self, rule: &Rule, values: &[Option<Value>]) -> Option<bool> {
        let mut is_known = true;
        for (place, value) in values.iter().enumerate() {
            match (self.table.cell(rule, place), value) {
                (Some(cell), Some(value)) if !cell.accepts(value) => return Some(false),
                (Some(_), None) => is_known = false,
                _ => {}
            }
        }
        is_known.then_some(true)
    }
}

fn rules(numbers: &[usize]) -> String {
    match numbers {
        [only] => format!("rule {only}"),
        [first @ .., last] if numbers.len() <= MOST_OUTRANKED => format!("rules {} and {last}", list(first)),
        _ => format!("{} rules", numbers.len()),
    }
}

/// A column's value, from its record.
fn value_of(json: Json<'_>, ty: &Type) -> Option<Value> {
    match (json.kind(), ty) {
        (Kind::Null, _) => Some(Value::Null),
        (_, Type::Boolean) => json.as_bool().map(Value::Boolean),
        (_, Type::Number | Type::Days) => json.as_number().map(Value::Number),
        (_, Type::String) => Some(Value::String(json.as_str()?.into())),
        (_, Type::Date) => date::parse(&json.as_str()?).map(Value::Date),
        _ => ty.unit()?.parse(&json.as_str()?).map(Value::Temporal),
    }
}
