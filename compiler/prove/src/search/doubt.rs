//! Why a question stayed open, and what would help.

use spine_core::diagnostic::Diagnostic;
use spine_core::text;

use super::attempt::Attempt;
use crate::Effort;
use crate::example::Draft;
use crate::lower::{Lowering, Site};
use crate::term::{Curve, Number};

pub struct Doubt {
    /// The last cases that were tried. They are no example.
    pub guess: Option<Vec<Draft>>,
    blocker: Option<(Site, Obstacle)>,
    stop: Stop,
}

/// Why the search ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    OutOfSteps,
    TooLarge,
    OtherKeys,
    NothingLeftToTry,
}

#[derive(Clone, Copy)]
enum Obstacle {
    Product,
    Rounding,
    Whole,
    Calendar,
    List,
    Unfollowed,
}

impl Doubt {
    pub const OUT_OF_STEPS: Self = Self { guess: None, blocker: None, stop: Stop::OutOfSteps };

    pub(super) fn of(attempt: Attempt, lowering: &Lowering<'_>) -> Self {
        let blocker = attempt.suspects.iter().find_map(|&number| {
            let entry = &lowering.terms[number];
            let obstacle = match entry.number {
                Number::Product(..) | Number::Quotient(..) => Obstacle::Product,
                Number::Rising(Curve::Rounded, _) => Obstacle::Rounding,
                Number::Rising(Curve::Floor, _) => Obstacle::Whole,
                Number::Rising(Curve::Calendar | Curve::Day, _) => Obstacle::Calendar,
                Number::Over(..) | Number::Rising(Curve::TotalWith(_), _) => Obstacle::List,
                _ => Obstacle::Unfollowed,
            };
            Some((lowering.sites[entry.origin?].clone(), obstacle))
        });
        let stop = if attempt.is_out_of_steps {
            Stop::OutOfSteps
        } else if attempt.is_lowered() {
            Stop::NothingLeftToTry
        } else if lowering.compares_forgotten_keys() {
            Stop::OtherKeys
        } else {
            Stop::TooLarge
        };
        Self { guess: attempt.guess, blocker, stop }
    }

    pub fn cause(&self) -> String {
        let Some((site, obstacle)) = &self.blocker else {
            return match self.stop {
                Stop::OutOfSteps => "the search ran out of steps",
                Stop::TooLarge => "the policy is too large to follow",
                Stop::OtherKeys => "it compares whole objects, and some may leave out a key that others have",
                Stop::NothingLeftToTry => "no facts were found that the schemas accept and that show it",
            }
            .to_owned();
        };
        let node = if site.node.is_empty() { String::new() } else { format!(" at `{}`", site.node) };
        let start = if self.stop == Stop::OutOfSteps { "the search ran out of steps on" } else { "it rests on" };
        format!("{start} `{}`{node}, {}", text::clip(&site.text), obstacle.description())
    }

    pub fn help(&self) -> String {
        let budget = format!("raise the budget, as with `--budget 10` or {}=10", Effort::VARIABLE);
        match &self.blocker {
            Some((_, obstacle)) if self.stop == Stop::OutOfSteps => format!("{}, or {budget}", obstacle.help()),
            Some((_, obstacle)) => obstacle.help().to_owned(),
            None if self.stop == Stop::OutOfSteps => budget,
            None if self.stop == Stop::OtherKeys => {
                "give the objects the same keys, or compare their fields".to_owned()
            }
            None => "give the facts bounds or an `enum` in a schema".to_owned(),
        }
    }

    /// Points at the formula that blocked it, and puts what would help before the finding's own help.
    pub fn explain(&self, mut finding: Diagnostic) -> Diagnostic {
        finding.help = format!("{}; or {}", self.help(), finding.help);
        if let Some((site, _)) = self.blocker.as_ref().filter(|(site, _)| site.span != finding.span) {
            finding.related.push((site.span, "the search got no further than this".to_owned()));
        }
        finding
    }
}

impl Obstacle {
    fn description(self) -> &'static str {
        match self {
            Self::Product => "which multiplies or divides two values that both vary",
            Self::Rounding => "which may round at its 28th digit",
            Self::Whole => "which needs whole numbers that were not found",
            Self::Calendar => "which needs the calendar over many years",
            Self::List => "which combines the items of a list of any length",
            Self::Unfollowed => "which is known only by its type and the values that were tried",
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Product => "give one of the two tight bounds, or an `enum`",
            Self::Rounding => "give the facts bounds and a `multipleOf` in a schema, or round the result",
            Self::Whole => "give the facts tighter bounds",
            Self::Calendar => "give the dates a range",
            Self::List => "give the list a `maxItems` of 6 or less, or give the result a `range`",
            Self::Unfollowed => "give its result a `range` or `values` in a step of its own",
        }
    }
}
