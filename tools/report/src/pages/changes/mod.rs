//! The pages of a change: where it alters verdicts, and whom it affects.

mod backtest;
mod diff;
mod figures;
mod groups;
mod impact;
mod moves;

pub use backtest::of_backtest;
pub use diff::of_diff;
use maud::{Markup, html};
use spine_core::number;

use crate::format::Format;
use crate::values::inline;
use crate::{values, with_parsed};

/// From one value to another. Both are JSON. If either number has a fraction, both keep their cents.
fn arrow(from: &str, to: &str) -> Markup {
    let has_fraction = [from, to].iter().any(|text| number::is_json(text) && text.contains('.'));
    let format = if has_fraction { Format::Places(2) } else { Format::Plain };
    let side = |json| with_parsed(json, |value| inline(value, &format));
    html! { bdi { (side(from)) } " → " bdi { (side(to)) } }
}

/// A case's facts, folded.
fn facts(summary: Markup, json: &str) -> Markup {
    html! { details.facts { summary { (summary) } (with_parsed(json, values)) } }
}
