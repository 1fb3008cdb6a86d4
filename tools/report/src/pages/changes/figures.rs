//! Counts and amounts, written to be read.

use maud::{Markup, html};
use spine_project::backtest::{Count, Exact, Impact, percent};

use crate::bars::Bar;

/// With its thousands grouped, and at least so many decimal places.
fn grouped(number: &Exact, places: usize) -> String {
    let text = number.abs().to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let mut out = String::from(if number.sign().is_lt() { "−" } else { "" });
    for (at, digit) in whole.char_indices() {
        if at > 0 && (whole.len() - at).is_multiple_of(3) {
            out.push(',');
        }
        out.push(digit);
    }
    if places > 0 || !fraction.is_empty() {
        out += &format!(".{fraction:0<places$}");
    }
    out
}

pub fn whole(count: u64) -> String {
    grouped(&Exact::whole(count.into()), 0)
}

pub fn cases(count: u64) -> String {
    format!("{} {}", whole(count), if count == 1 { "case" } else { "cases" })
}

/// How the numbers of one result are written. If any has a fraction, all have two places, so money keeps its cents.
#[derive(Clone, Copy)]
pub struct Amounts {
    has_fractions: bool,
}

impl Amounts {
    pub const PLAIN: Self = Self { has_fractions: false };

    pub fn of(impact: &Impact, is_weighted: bool) -> Self {
        let extremes = impact.flows().into_iter().filter_map(|(_, flow)| flow.largest.as_ref());
        let values = extremes.flat_map(|extreme| extreme.old.iter().chain(&extreme.new));
        // Weights bring fractions of their own.
        let totals = [&impact.old_total, &impact.new_total].into_iter().filter(|_| !is_weighted);
        Self { has_fractions: values.chain(totals).any(is_fraction) }
    }

    pub fn exact(self, number: &Exact) -> String {
        grouped(number, if self.has_fractions && !number.is_zero() || is_fraction(number) { 2 } else { 0 })
    }

    pub fn rounded(self, number: &Exact) -> String {
        self.exact(&number.rounded())
    }

    pub fn exact_change(self, change: &Exact) -> String {
        format!("{}{}", if change.sign().is_gt() { "+" } else { "" }, self.exact(change))
    }

    pub fn change(self, change: &Exact) -> String {
        self.exact_change(&change.rounded())
    }
}

fn is_fraction(number: &Exact) -> bool {
    number.cut_to(&Exact::ONE) != *number
}

/// How cases are counted: by their number, or by their weight.
#[derive(Clone, Copy)]
pub struct Counts {
    pub is_weighted: bool,
}

impl Counts {
    pub fn unit(self) -> &'static str {
        if self.is_weighted { "Weight" } else { "Cases" }
    }

    /// Under a heading that has the unit.
    pub fn figure(self, count: &Count) -> String {
        grouped(&count.weight.rounded(), 0)
    }

    /// In a sentence.
    pub fn words(self, count: &Count) -> String {
        if self.is_weighted && count.cases > 0 {
            format!("{} weighing {}", cases(count.cases), self.figure(count))
        } else {
            cases(count.cases)
        }
    }

    /// With its share of the weight, unless it is nothing.
    pub fn with_share(self, count: &Count, all: &Count) -> String {
        match percent(&count.weight, &all.weight).filter(|_| count.cases > 0) {
            Some(share) => format!("{} ({share})", self.words(count)),
            None => self.words(count),
        }
    }

    pub fn bar(self, label: Markup, count: &Count, class: &'static str) -> Bar {
        Bar { label, figure: html! { (self.figure(count)) }, size: count.weight.clone(), class }
    }
}
