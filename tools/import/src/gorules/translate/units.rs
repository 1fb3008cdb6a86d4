//! Units of time, durations that are written as text, and the formats of dates.

use super::access::whole;
use super::{Translated, dates, refused};
use crate::gorules::syntax::Ast;
use crate::gorules::term::{Kind, Term};

pub const DAY: Unit = Unit::Seconds(86_400);
const WEEK: Unit = Unit::Seconds(604_800);

/// In the order in which ZEN adds them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Seconds(u32),
    Months(u32),
    Years,
}

impl Unit {
    pub fn of(ast: &Ast) -> Translated<Self> {
        let unit = if let Ast::Text(name) = ast { Self::named(name) } else { None };
        unit.ok_or_else(|| refused("this unit of time", "write one out, such as 'day' or 'month'"))
    }

    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "seconds" | "second" | "secs" | "sec" | "s" => Self::Seconds(1),
            "minutes" | "minute" | "mins" | "min" | "m" => Self::Seconds(60),
            "hours" | "hour" | "hrs" | "hr" | "h" => Self::Seconds(3600),
            "days" | "day" | "d" => DAY,
            "weeks" | "week" | "w" => WEEK,
            "months" | "month" | "mo" | "M" => Self::Months(1),
            "quarters" | "quarter" | "qtr" | "q" => Self::Months(3),
            "years" | "year" | "y" => Self::Years,
            _ => return None,
        })
    }

    pub fn added(self, date: Term, amount: Term) -> Term {
        let times = |amount: Term, size: u32| if size == 1 { amount } else { amount.apply("*", Term::number(size)) };
        match self {
            Self::Seconds(size) => Term::call("add_seconds", [date, times(amount, size)], Kind::Date),
            Self::Months(size) => Term::call("add_months", [date, times(whole(amount), size)], Kind::Date),
            Self::Years => Term::call("add_years", [date, whole(amount)], Kind::Date),
        }
    }

    pub fn start(self, date: Term) -> Term {
        match self {
            WEEK => Term::call("start_of_week", [date], Kind::Date),
            Self::Seconds(size) => Term::call("start_of_seconds", [date, Term::number(size)], Kind::Date),
            Self::Months(size) => Term::call("start_of_months", [date, Term::number(size)], Kind::Date),
            Self::Years => Self::Months(12).start(date),
        }
    }

    pub fn end(self, date: Term) -> Term {
        let unit = if self == Self::Years { Self::Months(12) } else { self };
        Term::call("just_before", [unit.added(unit.start(date), Term::number(1))], Kind::Date)
    }

    /// How many whole ones pass from the first date to the second.
    pub fn between(self, from: Term, to: Term) -> Term {
        let (function, size) = match self {
            Self::Seconds(size) => ("seconds_between", size),
            Self::Months(size) => ("months_between", size),
            Self::Years => ("months_between", 12),
        };
        whole(Term::call(function, [from, to], Kind::Number).apply("/", Term::number(size)))
    }
}

/// The parts of a duration such as `1d 12h`.
fn parts(text: &str) -> Option<Vec<(u32, &str)>> {
    let mut parts = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
        let after = after.trim_start();
        let (unit, after) =
            after.split_at(after.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(after.len()));
        parts.push((number.parse().ok()?, unit));
        rest = after.trim_start();
    }
    Some(parts).filter(|parts| (1..=8).contains(&parts.len()))
}

/// For `add` and `sub`.
pub fn amounts(text: &str) -> Option<Vec<(Term, Unit)>> {
    let amount = |(number, unit): (u32, &str)| Some((Term::number(number), Unit::named(unit)?));
    let mut amounts: Vec<_> = parts(text)?.into_iter().map(amount).collect::<Option<_>>()?;
    amounts.sort_by_key(|(_, unit)| *unit);
    Some(amounts)
}

/// For `duration`, in which a month and a year have their mean lengths.
pub fn seconds(text: &str) -> Option<u64> {
    let mut seconds = 0;
    for (number, unit) in parts(text)? {
        let size = match Unit::named(unit)? {
            Unit::Seconds(size) => size,
            Unit::Months(1) if unit != "mo" => 2_630_016,
            Unit::Months(_) => return None,
            Unit::Years => 31_557_600,
        };
        seconds += u64::from(number) * u64::from(size);
    }
    Some(seconds)
}

/// The format is `strftime`'s. Each part is cut from the date's ISO text.
pub fn formatted(date: &Term, format: &str) -> Translated {
    let iso = dates::as_text(date.clone());
    let cut = |start: u8, length: u8| {
        Term::call("substring", [iso.clone(), Term::number(start), Term::number(length)], Kind::Text)
    };
    let named = |function| Term::call(function, [Term::call("date", [date.clone()], Kind::Date)], Kind::Text);
    let mut pieces = format.split('%');
    let mut parts = vec![Term::text(pieces.next().unwrap_or_default())];
    for piece in pieces {
        let (code, rest) = piece.split_at_checked(1).unwrap_or_default();
        parts.push(match code {
            "F" => cut(1, 10),
            "Y" => cut(1, 4),
            "y" => cut(3, 2),
            "m" => cut(6, 2),
            "d" => cut(9, 2),
            "T" => cut(12, 8),
            "H" => cut(12, 2),
            "M" => cut(15, 2),
            "S" => cut(18, 2),
            "A" => named("day of week"),
            "B" => named("month of year"),
            _ => return Err(refused(&format!("`%{code}` in a date's format"), "use %Y, %m, %d, %H, %M and %S")),
        });
        parts.push(Term::text(rest));
    }
    parts.retain(|part| part.as_text() != Some(""));
    Ok(Term::call("string join", [Term::list(parts)], Kind::Text))
}
