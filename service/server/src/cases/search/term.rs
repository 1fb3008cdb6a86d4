//! What a case can be found by. The texts are stored, so they never change.

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::cases::Outcome;
use crate::clock;

/// In characters. PostgreSQL cannot index a text of any length.
const LONGEST: usize = 400;

#[derive(Clone, Copy)]
pub enum Term<'a> {
    Word(&'a str),
    Workflow(&'a str),
    /// It waits for a person.
    Waiting,
    /// It waits for this role, or for anyone.
    WaitsFor(Option<&'a str>),
    DecidedBy(&'a str),
    /// A node for this role has been decided.
    DecidedAs(&'a str),
    Overridden,
    Ended,
    Outcome(Outcome),
    /// When it ended or, while it waits for a person, when it began to.
    Day(Date),
    Month(Date),
}

impl Term<'_> {
    pub fn text(self) -> String {
        let text = match self {
            Self::Word(word) => format!("word {word}"),
            Self::Workflow(name) => format!("workflow {name}"),
            Self::Waiting => "waiting".to_owned(),
            Self::WaitsFor(role) => format!("waits for {}", role.unwrap_or_default()),
            Self::DecidedBy(name) => format!("decided by {name}"),
            Self::DecidedAs(role) => format!("decided as {role}"),
            Self::Overridden => "overridden".to_owned(),
            Self::Ended => "ended".to_owned(),
            Self::Outcome(outcome) => format!("outcome {}", outcome.as_str()),
            Self::Day(day) => format!("day {day}"),
            Self::Month(day) => format!("month {}", day.first_of_month()),
        };
        text.chars().take(LONGEST).collect()
    }

    /// The terms of a case that began to wait for a person at that time.
    pub fn of_waiting(role: Option<&str>, since: i64) -> [Term<'_>; 4] {
        [Term::Waiting, Term::WaitsFor(role), Term::Day(day_of(since)), Term::Month(day_of(since))]
    }

    /// The terms of a decision at a node that is for `role`, but for who made it.
    pub fn of_decision(role: Option<&str>, is_override: bool) -> Vec<Term<'_>> {
        let mut terms = Vec::from_iter(role.map(Term::DecidedAs));
        if is_override {
            terms.push(Term::Overridden);
        }
        terms
    }

    pub fn of_ended(outcome: Outcome, at: i64) -> [Self; 4] {
        [Self::Ended, Self::Outcome(outcome), Self::Day(day_of(at)), Self::Month(day_of(at))]
    }

    /// The first and last term of each run that covers these days: whole months, and the days on either side.
    pub fn of_days(first: Date, last: Date) -> Vec<[Self; 2]> {
        let first_whole = if first.day() == 1 { first } else { first.last_of_month().saturating_add(1.day()) };
        let last_whole =
            if last == last.last_of_month() { last } else { last.first_of_month().saturating_sub(1.day()) };
        if first_whole >= last_whole {
            return vec![[Self::Day(first), Self::Day(last)]];
        }
        let mut runs = vec![[Self::Month(first_whole), Self::Month(last_whole)]];
        if first < first_whole {
            runs.push([Self::Day(first), Self::Day(first.last_of_month())]);
        }
        if last > last_whole {
            runs.push([Self::Day(last.first_of_month()), Self::Day(last)]);
        }
        runs
    }
}

fn day_of(time: i64) -> Date {
    TimeZone::UTC.to_datetime(clock::timestamp(time)).date()
}
