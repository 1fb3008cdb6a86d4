//! Listing the members of a set that has few.

use crate::domain::{Interval, Ordered, Set};
use crate::temporal::Unit;
use crate::value::Value;
use crate::{Decimal, number};

/// Within these, every multiple of a step has few enough digits to be exact.
const FARTHEST: i64 = 1_000_000_000_000_000;
const MOST_PLACES: u32 = 10;

/// Every member, unless there may be more than `most`. Times are never few, since each instant has many offsets.
pub fn few_members(set: &Set, most: usize) -> Option<Vec<Value>> {
    let ordered = match set {
        Set::Listed(values) if values.len() <= most => return Some(values.to_vec()),
        Set::Ordered(ordered) if !ordered.unit.is_some_and(Unit::has_clock) => ordered,
        _ => return None,
    };
    let mut members = Vec::new();
    for &interval in &ordered.intervals {
        for place in candidates(ordered, interval, most)? {
            if interval.contains(place) && ordered.contains(place) {
                members.push(ordered.value(place.normalize()));
            }
        }
        if members.len() > most {
            return None;
        }
    }
    Some(members).filter(|members| !members.iter().any(Value::is_null))
}

/// The members of an interval, and perhaps their neighbours.
fn candidates(set: &Ordered, Interval { low, high }: Interval, most: usize) -> Option<Vec<Decimal>> {
    if low.at == high.at {
        return Some(vec![low.at]);
    }
    let step = set.step?.normalize();
    if step.scale() > MOST_PLACES || low.at.abs().max(high.at.abs()).max(step) > FARTHEST.into() {
        return None;
    }
    let first = number::to_integer(low.at.checked_div(step)?.floor())?;
    let last = number::to_integer(high.at.checked_div(step)?.ceil())?;
    if last.abs_diff(first) > most as u64 + 1 {
        return None;
    }
    (first..=last).map(|count| step.checked_mul(count.into())).collect()
}
