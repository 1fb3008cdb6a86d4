//! The cells of an input as FEEL.

use std::collections::HashMap;

use spine_core::{number, text};
use spine_project::notation::dates;

use super::{Column, Entry, unreadable_time};
use crate::Error;
use crate::sheet::bounds::{Test, signed, starts_like_a_test, without_prefix};
use crate::sheet::formula::Formula;
use crate::sheet::heading::Kind;
use crate::sheet::marks;
use crate::sheet::notes::Notes;
use crate::sheet::reading::{self, Reading};
use crate::sheet::words::Words;

impl Column<'_> {
    /// FEEL for each row.
    pub fn conditions(&self, notes: &mut Notes) -> Result<Vec<Option<String>>, Vec<Error>> {
        self.refuse_sign_in_heading()?;
        self.refuse_bare_limits()?;
        let labels = self.labels();
        let is_meant_as_text = self.heading.is_text() || self.holds_codes();
        let mut spellings = HashMap::new();
        self.each(notes, |entry, notes| match &entry.reading {
            Reading::Feel(feel) => Ok((*feel).to_owned()),
            Reading::Formula(formula) => self.formula(entry, formula),
            Reading::Boolean(value) if self.kind == Kind::Boolean => Ok(value.to_string()),
            Reading::Ordered(bounds) if self.kind != Kind::Text => {
                let feel = self.convention.condition(bounds)?;
                let is_loose = |test: &Test| {
                    matches!(test, Test::Range(range) if range.includes_low.and(range.includes_high).is_none())
                };
                if bounds.tests.iter().any(is_loose) {
                    notes.reading("a range includes its ends unless it says otherwise", self.example(entry, &feel));
                }
                Ok(feel)
            }
            _ => {
                if !is_meant_as_text {
                    self.refuse_unread_test(entry)?;
                }
                self.refuse_column_among_text(entry)?;
                let words = Words::parse(&entry.content.to_string(), &labels)?;
                self.refuse_second_spelling(&words, &mut spellings)?;
                self.note_words(entry, &words, notes);
                Ok(words.to_feel())
            }
        })
    }

    fn refuse_unread_test(&self, entry: &Entry<'_>) -> Result<(), String> {
        let shown = entry.content.to_string();
        let plain = reading::plain(entry.content, self.heading);
        if let Some(refusal) = unreadable_time(&shown).filter(|_| !shown.contains('"')) {
            return Err(refusal);
        }
        if dates::is_part_of_a_date(&plain) {
            let help = format!("write a range such as `2027-01-01 to 2027-01-31` or, {}", self.as_text_help());
            return Err(format!("`{}` may be only a part of a date: {help}", text::clip(&shown)));
        }
        // After `not` or `in` too, a number that was not read as one must not become a word.
        let inner = ["not", "in"].iter().fold(&*plain, |rest, word| {
            without_prefix(rest, word).map_or(rest, |rest| rest.trim_start_matches(['(', '[', '{', ' ']))
        });
        let is_code = |code: &str| code.starts_with('0') && number::is_digits(code);
        let are_codes = inner.trim_end_matches([')', ']', '}']).split(',').map(str::trim).all(is_code);
        if marks::footnote(&shown).is_some() || are_codes || !starts_like_a_test(inner) {
            return Ok(());
        }
        let help =
            format!("write it as in `< 5`, `[1..5]` or `1, 2, 3` with no other words or, {}", self.as_text_help());
        Err(format!("`{}` cannot be read as a number or a range: {help}", text::clip(&shown)))
    }

    /// Where a column is declared to hold text, `= Due` may still mean the column `Due`.
    fn refuse_column_among_text(&self, entry: &Entry<'_>) -> Result<(), String> {
        let plain = marks::plain(entry.content.text().unwrap_or_default());
        let is_equality = matches!(signed(&plain), Some(("=" | "!=", _)));
        if !is_equality || !self.heading.is_text() || Formula::condition(&plain, self.names).is_none() {
            return Ok(());
        }
        let help = "write `FEEL: ` before it for the column, or put the word in double quotes";
        Err(format!("`{}` may name a column or a word: {help}", text::clip(&plain)))
    }

    /// A fact would match only one of `Gold` and `gold`.
    fn refuse_second_spelling(&self, words: &Words, spellings: &mut HashMap<String, String>) -> Result<(), String> {
        for value in words.bare.iter().filter(|_| !self.heading.is_text()) {
            let first = spellings.entry(value.to_lowercase()).or_insert_with(|| value.clone());
            if first != value {
                let help = "spell them alike, or put this one in double quotes if it is another value";
                return Err(format!("`{}` is `{}` in a rule above: {help}", text::clip(value), text::clip(first)));
            }
        }
        Ok(())
    }

    fn note_words(&self, entry: &Entry<'_>, words: &Words, notes: &mut Notes) {
        let example = || self.example(entry, &words.to_feel());
        if words.was_split {
            notes.reading("a list in a cell is several values, unless it is in double quotes", example());
        }
        for value in &words.bare {
            if value.eq_ignore_ascii_case("n/a") {
                notes.reading("a word matches only itself, and an empty cell matches anything", example());
            }
            if value.contains(|c| matches!(c, '\u{300}'..='\u{36F}' | '‘' | '’' | '–')) {
                let rule = "text with a special accent, dash or apostrophe matches only the very same characters";
                notes.reading(rule, example());
            }
        }
    }

    /// Under `Age >=`, 18 means 18 or more, but the column would test a fact called `Age >=`.
    fn refuse_sign_in_heading(&self) -> Result<(), Error> {
        let is_bare = |entry: &&Entry<'_>| match &entry.reading {
            Reading::Ordered(bounds) if self.kind != Kind::Text => bounds.lone_value().is_some(),
            _ => self.kind != Kind::Boolean && self.heading.ends_in_a_comparison(),
        };
        let Some(entry) = self.entries().filter(|_| self.heading.holds_a_comparison()).find(is_bare) else {
            return Ok(());
        };
        let help = "move the sign into each cell, as in `>= 18`";
        Err(self.fault(entry, format!("the heading `{}` holds a comparison: {help}", self.heading.name)))
    }

    /// Under `Min age`, 18 means 18 or more, but the column would test a fact called `Min age`.
    fn refuse_bare_limits(&self) -> Result<(), Error> {
        let is_bare = |entry: &Entry<'_>| entry.bounds().is_some_and(|bounds| bounds.lone_value().is_some());
        let Some(first) = self.entries().next().filter(|_| self.heading.names_a_limit()) else { return Ok(()) };
        if self.kind == Kind::Text || !self.entries().all(is_bare) {
            return Ok(());
        }
        let (name, value) = (&self.heading.name, first.content);
        let help =
            format!("write `>= {value}`, `< {value}` or a range in one column, or `= {value}` for just that value");
        Err(self.fault(first, format!("`{name}` sounds like a limit, but its cells have no signs: {help}")))
    }

    fn example(&self, entry: &Entry<'_>, feel: &str) -> String {
        let (place, typed) = (self.grid.address(entry.row, self.heading.column), entry.content.to_string());
        format!("`{}` in {place} is {}", text::clip(&typed), text::clip(feel))
    }
}
