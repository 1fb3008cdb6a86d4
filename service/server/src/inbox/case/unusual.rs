//! Values that an override leaves as they were recommended, though the table never gives them with the new ones.
//!
//! Someone who changes "reduce" to "decline" may not see that six months of repayments are still filled in.

use spine_core::json;
use spine_core::table::{Table, Then};

use super::answer::Asked;

pub struct Unusual {
    /// Among the outputs.
    pub place: usize,
    /// What the table gives there, as JSON, if that is always one value.
    pub usual: Option<String>,
}

/// Of the changed outputs, the places of those that are a choice among a few values. They say which rules to compare.
pub fn choices(outputs: &[Asked<'_>], changes: &[Option<String>]) -> Vec<usize> {
    (0..outputs.len()).filter(|place| changes[*place].is_some() && outputs[*place].choice.values.is_some()).collect()
}

/// `rule` made the recommendation, and is counted from 1.
pub fn unusual(table: &Table, rule: Option<u32>, outputs: &[Asked<'_>], changes: &[Option<String>]) -> Vec<Unusual> {
    let literal = |row: &[Then], place: usize| match &row[place] {
        Then::Literal(value) => Some(json::written(|out| outputs[place].output.shape.write(value, out))),
        Then::Computed(_) => None,
    };
    let choices = choices(outputs, changes);
    let gives_choices = |row: &&[Then]| choices.iter().all(|place| literal(row, *place) == changes[*place]);
    let rows: Vec<&[Then]> = table.results().filter(gives_choices).collect();
    let recommending = rule.and_then(|rule| table.results().nth(rule as usize - 1)).or(table.default.as_deref());
    if choices.is_empty() || rows.is_empty() || table.hit_policy.is_collecting() {
        return Vec::new();
    }
    let gives_kept = |row: &[Then], place: usize| match (&row[place], recommending.map(|row| &row[place])) {
        (Then::Computed(one), Some(Then::Computed(other))) => one.text == other.text,
        _ => literal(row, place).as_ref() == Some(&outputs[place].choice.recommended),
    };
    let kept = (0..outputs.len()).filter(|place| changes[*place].is_none() && outputs[*place].choice.may_override);
    let usual = |place| {
        literal(rows[0], place).filter(|first| rows.iter().all(|row| literal(row, place).as_ref() == Some(first)))
    };
    kept.filter(|place| !rows.iter().any(|row| gives_kept(row, *place)))
        .map(|place| Unusual { place, usual: usual(place) })
        .collect()
}
