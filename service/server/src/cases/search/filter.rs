//! A search, as the API and the inbox both read it from a query.

use jiff::civil::Date;

use crate::cases::{Outcome, State};
use crate::clock;
use crate::problem::{Problem, Result};

/// In characters.
const LONGEST_SEARCH: usize = 500;

/// Each parameter, and what it does.
pub const FILTERS: [(&str, &str); 11] = [
    (
        "q",
        "Only those that have all these words in their label, idempotency key or lifecycle key, or that have this id",
    ),
    ("state", "Only those in this state"),
    ("outcome", "Only those with this outcome, such as `withhold`"),
    ("workflow", "Only those of this workflow"),
    ("role", "Only those that wait for this role, or that it has decided"),
    ("person", "Only those that this person has decided"),
    ("overridden", "With `true`, only those in which a person overrode a recommendation; with `false`, the others"),
    ("from", "Only those that ended, or began their present wait for a person, on this day in UTC or later"),
    ("to", "The same, on this day or earlier"),
    ("unheld", "With `true`, only those that wait for a role which no token acts as"),
    ("order", "`oldest` or `newest`: which come first, by when they were submitted"),
];

#[derive(Clone, Default)]
pub struct Filter<'a> {
    pub text: Option<&'a str>,
    pub state: Option<State>,
    pub outcome: Option<Outcome>,
    pub workflow: Option<&'a str>,
    pub role: Option<&'a str>,
    pub person: Option<&'a str>,
    pub is_overridden: Option<bool>,
    pub from: Option<Date>,
    pub to: Option<Date>,
    pub is_unheld: bool,
    pub is_newest_first: bool,
    /// It leaves out a case that the caller sees only for having decided an earlier node.
    pub is_queue: bool,
}

impl<'a> Filter<'a> {
    /// `query` gives a parameter's value by its name.
    pub fn read(query: impl Fn(&str) -> Option<&'a str>) -> Result<Self> {
        let filter = Self {
            text: parsed(&query, "q", search)?.filter(|text| !text.is_empty()),
            state: parsed(&query, "state", State::parse)?,
            outcome: parsed(&query, "outcome", Outcome::parse)?,
            workflow: parsed(&query, "workflow", name)?,
            role: parsed(&query, "role", name)?,
            person: parsed(&query, "person", name)?,
            is_overridden: parsed(&query, "overridden", |word| either(word, "true", "false"))?,
            from: parsed(&query, "from", day)?,
            to: parsed(&query, "to", day)?,
            is_unheld: parsed(&query, "unheld", only_true)?.is_some(),
            is_newest_first: parsed(&query, "order", |word| either(word, "newest", "oldest"))?.unwrap_or(false),
            is_queue: false,
        };
        if filter.from.zip(filter.to).is_some_and(|(from, to)| from > to) {
            return Err(Problem::invalid("to", "the last day is before the first"));
        }
        Ok(filter)
    }
}

fn parsed<'a, T>(
    query: impl Fn(&str) -> Option<&'a str>,
    name: &str,
    parse: impl FnOnce(&'a str) -> Result<T, String>,
) -> Result<Option<T>> {
    query(name).map(parse).transpose().map_err(|why| Problem::invalid(name, why))
}

fn search(text: &str) -> Result<&str, String> {
    if text.chars().count() > LONGEST_SEARCH {
        return Err(format!("search for at most {LONGEST_SEARCH} characters"));
    }
    Ok(text.trim())
}

fn name(text: &str) -> Result<&str, String> {
    if text.is_empty() { Err("give a name, or leave it out".to_owned()) } else { Ok(text) }
}

fn either(word: &str, yes: &str, no: &str) -> Result<bool, String> {
    if word == yes || word == no { Ok(word == yes) } else { Err(format!("give `{yes}` or `{no}`, or leave it out")) }
}

fn only_true(word: &str) -> Result<(), String> {
    if word == "true" { Ok(()) } else { Err("give `true`, or leave it out".to_owned()) }
}

fn day(text: &str) -> Result<Date, String> {
    clock::day(text).ok_or_else(|| "write a day as 2026-03-31".to_owned())
}
