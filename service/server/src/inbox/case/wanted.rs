//! What a field takes, in plain words.

use spine_core::domain::{Interval, Ordered, Set};
use spine_core::shape::Shape;
use spine_core::temporal::Clock;
use spine_core::value::Value;

/// It can follow the word "Give".
pub fn wanted(shape: &Shape) -> String {
    let Some((_, set)) = shape.as_scalar() else { return "a value".to_owned() };
    match (set, set.members()) {
        (_, Some(members)) => format!("one of {}", Vec::from_iter(members.iter().map(Value::to_plain_text)).join(", ")),
        (Set::Ordered(ordered), None) => ordered_words(ordered),
        _ => "some text".to_owned(),
    }
}

fn ordered_words(ordered: &Ordered) -> String {
    let ranges: Vec<String> = ordered.intervals.iter().map(|interval| range(ordered, *interval)).collect();
    let range = ranges.join(" or");
    if let Some(unit) = ordered.unit {
        return format!(
            "{}{range}, written like {}",
            unit.description(),
            unit.example_on(ordered.clock.unwrap_or(Clock::Offset))
        );
    }
    if ordered.is_date {
        return format!("a date{range}, written like 2026-03-31");
    }
    match ordered.step.map(|step| step.normalize()) {
        Some(step) if step.mantissa() == 1 && step.scale() == 0 => format!("a whole number{range}, in digits"),
        Some(step) if step.mantissa() == 1 => {
            let places = spine_core::text::counted(step.scale() as usize, "decimal place");
            format!("a number{range}, with no commas and at most {places}")
        }
        Some(step) => format!("a multiple of {step}{range}, with no commas"),
        None => format!("a number{range}, with no commas"),
    }
}

/// It is empty, or begins with a space.
fn range(ordered: &Ordered, Interval { low, high }: Interval) -> String {
    let from = (!ordered.is_end(low)).then(|| ordered.value(low.at).to_plain_text());
    let to = (!ordered.is_end(high)).then(|| ordered.value(high.at).to_plain_text());
    let [over, under] = if ordered.is_date { ["after", "before"] } else { ["over", "under"] };
    let start = from.map(|from| format!(" {} {from}", if low.after { over } else { "from" }));
    let end = to.map(|to| format!(" {} {to}", if high.after { "up to" } else { under }));
    match (start, end) {
        (Some(start), None) if !low.after && !ordered.is_date => start + " up",
        (start, end) => start.unwrap_or_default() + &end.unwrap_or_default(),
    }
}
