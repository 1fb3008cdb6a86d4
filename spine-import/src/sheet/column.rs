//! One column of a sheet: its type, and each of its cells as FEEL or as a value.

use std::collections::{HashMap, HashSet};

use spine_core::text;
use spine_core::value::Value;

use super::Options;
use super::bounds::{Bounds, End, Test, starts_like_a_test};
use super::convention::Convention;
use super::grid::{Content, Grid, Row, address};
use super::heading::{Heading, Kind};
use super::layout::feel_of;
use super::notes::Notes;
use super::numbers::Numeral;
use super::words::{self, Words};
use crate::Error;
use crate::draft::{Literal, Then};

pub struct Column<'a> {
    grid: &'a Grid,
    heading: &'a Heading,
    /// One for each row. `None` is a cell that is empty, or says "anything".
    cells: Vec<Option<Entry<'a>>>,
    pub kind: Kind,
    convention: Convention,
}

struct Entry<'a> {
    row: u32,
    content: &'a Content,
    reading: Reading<'a>,
}

enum Reading<'a> {
    Ordered(Bounds),
    Boolean(bool),
    Text,
    Feel(&'a str),
}

pub fn is_dash(text: &str) -> bool {
    matches!(text, "-" | "–" | "—" | "−" | "--")
}

pub fn means_anything(text: &str) -> bool {
    is_dash(text) || text == "*" || text.eq_ignore_ascii_case("any")
}

impl<'a> Reading<'a> {
    fn of(content: &'a Content, is_input: bool) -> Self {
        let ordered = |end| Self::Ordered(Bounds::only(end));
        match (content, content.text().unwrap_or_default()) {
            (Content::Number(number), _) => ordered(End::Number(*number)),
            (Content::Percentage(number), _) => ordered(End::Percentage(*number)),
            (Content::Date(date), _) => ordered(End::Date(*date)),
            (Content::Boolean(value), _) => Self::Boolean(*value),
            (_, text @ ("null" | "not(null)")) if is_input => Self::Feel(text),
            (_, text) => {
                let bounds = || if is_input { Bounds::parse(text) } else { End::parse(text).map(Bounds::only) };
                let known = feel_of(text).map(Self::Feel).or_else(|| words::boolean(text).map(Self::Boolean));
                known.or_else(|| bounds().map(Self::Ordered)).unwrap_or(Self::Text)
            }
        }
    }

    /// `None` for FEEL, which goes with any.
    fn kind(&self) -> Option<Kind> {
        match self {
            Self::Ordered(bounds) if bounds.ends().all(End::is_date) => Some(Kind::Date),
            Self::Ordered(bounds) if !bounds.ends().any(End::is_date) => Some(Kind::Number),
            Self::Boolean(_) => Some(Kind::Boolean),
            Self::Ordered(_) | Self::Text => Some(Kind::Text),
            Self::Feel(_) => None,
        }
    }
}

impl<'a> Column<'a> {
    pub fn read(
        grid: &'a Grid,
        heading: &'a Heading,
        rows: &[&'a Row],
        options: &Options,
        notes: &mut Notes,
    ) -> Result<Self, Error> {
        let is_input = heading.is_input();
        let is_blank = |text| if is_input { means_anything(text) } else { is_dash(text) };
        let entry = |row: &&'a Row| {
            let content = grid.content(row, heading.column)?.filter(|content| !content.text().is_some_and(is_blank));
            Ok(content.map(|content| Entry { row: row.number, content, reading: Reading::of(content, is_input) }))
        };
        let cells = rows.iter().map(entry).collect::<Result<Vec<_>, Error>>()?;
        let ordered = cells.iter().flatten().filter_map(Entry::bounds);
        let convention = Convention::of(ordered, is_input, options);
        let mut column = Self { grid, heading, cells, kind: Kind::Text, convention };
        column.kind = column.settle_kind()?;
        if grid.favours_points && column.kind != Kind::Text && column.convention.assume_point() {
            notes
                .add(format!("points in `{}` were read as decimal marks; pass `--decimal comma` if not", heading.name));
        }
        if column.may_hold_day_numbers() {
            notes.add(format!("`{}` was read as numbers; if they stand for dates, format them as dates", heading.name));
        }
        Ok(column)
    }

    fn entries(&self) -> impl Iterator<Item = &Entry<'a>> + Clone {
        self.cells.iter().flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.entries().next().is_none()
    }

    pub fn tests_for_null(&self) -> bool {
        let names_null = |feel: &str| feel.split(|c: char| !c.is_alphanumeric() && c != '"').any(|word| word == "null");
        self.entries().any(|entry| matches!(entry.reading, Reading::Feel(feel) if names_null(feel)))
    }

    fn fault(&self, entry: &Entry<'_>, message: impl Into<String>) -> Error {
        self.grid.fault(entry.row, self.heading.column, message)
    }

    fn as_text_help(&self) -> String {
        format!("if the column holds text, head it `{} (text)`", self.heading.name)
    }

    /// A cell of another kind than the rest is refused, so one slip cannot turn numbers into text.
    fn settle_kind(&self) -> Result<Kind, Error> {
        let is_word = |entry: &Entry<'_>| {
            let is_true_or_false = matches!(&*entry.content.to_string().to_lowercase(), "true" | "false");
            entry.reading.kind().is_none_or(|kind| kind == Kind::Text || (kind == Kind::Boolean && !is_true_or_false))
        };
        let count = |kind| self.entries().filter(|entry| entry.reading.kind() == Some(kind)).count();
        let kind = match self.heading.kind {
            Some(Kind::Text) => return Ok(Kind::Text),
            Some(declared) => declared,
            // On its own, this is as likely to be Norway.
            None if !self.is_empty() && self.entries().all(|entry| entry.content.text() == Some("NO")) => {
                return Ok(Kind::Text);
            }
            None if count(Kind::Text) > 0 && (self.entries().all(is_word) || self.holds_codes()) => {
                return Ok(Kind::Text);
            }
            None => {
                let kinds = [Kind::Boolean, Kind::Date, Kind::Number].into_iter();
                kinds.max_by_key(|&kind| count(kind)).unwrap_or(Kind::Number)
            }
        };
        let wanted = if kind == Kind::Integer { Kind::Number } else { kind };
        self.entries().find(|entry| entry.reading.kind().is_some_and(|own| own != wanted)).map_or(Ok(kind), |stray| {
            let (shown, what) = (stray.content.to_string(), kind.description());
            let message = format!("`{}` cannot be read in a column of {what}: correct it or, ", text::clip(&shown));
            Err(self.fault(stray, message + &self.as_text_help()))
        })
    }

    /// Whether it holds only digits, some with a leading zero, as postcodes do.
    fn holds_codes(&self) -> bool {
        let are_digits = |text: String| text.split(", ").all(spine_core::number::is_digits);
        self.entries().all(|entry| are_digits(entry.content.to_string()))
    }

    /// A date that has lost its format shows as a count of days, which from 1968 to 2064 is in this range.
    fn may_hold_day_numbers(&self) -> bool {
        let is_day = |end| matches!(self.convention.value(end), Ok(Value::Number(day)) if (25_000.into()..60_000.into()).contains(&day));
        let mut ends = self.entries().filter_map(Entry::bounds).flat_map(Bounds::ends);
        self.kind == Kind::Number && self.heading.names_a_date() && !self.is_empty() && ends.all(is_day)
    }

    /// FEEL for each row.
    pub fn conditions(&self, notes: &mut Notes) -> Result<Vec<Option<String>>, Vec<Error>> {
        self.refuse_bare_limits()?;
        let lone: HashSet<&str> = self.entries().filter_map(|entry| entry.content.text()).collect();
        let is_meant_as_text = self.heading.kind.is_some() || self.holds_codes();
        let mut spellings = HashMap::new();
        self.each(notes, |entry, notes| match &entry.reading {
            Reading::Feel(feel) => Ok((*feel).to_owned()),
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
                let text = entry.content.to_string();
                if !is_meant_as_text && starts_like_a_test(&text) {
                    let help = format!("leave out any unit or, {}", self.as_text_help());
                    return Err(format!("`{}` cannot be read as a number or a range: {help}", text::clip(&text)));
                }
                let words = Words::parse(&text, &lone)?;
                self.note_words(entry, &words, &mut spellings, notes);
                Ok(words.to_feel())
            }
        })
    }

    fn note_words(&self, entry: &Entry<'_>, words: &Words, spellings: &mut HashMap<String, String>, notes: &mut Notes) {
        let example = || self.example(entry, &words.to_feel());
        if words.was_split {
            notes.reading("a list in a cell is several values, unless it is in double quotes", example());
        }
        for value in &words.values {
            let lower = value.to_lowercase();
            if matches!(&*lower, "other" | "others" | "n/a" | "rest" | "all other" | "all others") {
                notes.reading("a word matches only itself, and an empty cell matches anything", example());
            }
            if value
                .contains(|c| matches!(c, '\u{300}'..='\u{36F}' | '‘' | '’' | '–') || (c != ' ' && c.is_whitespace()))
            {
                notes.reading(
                    "text with a special space, accent, dash or apostrophe matches only the very same characters",
                    example(),
                );
            }
            if spellings.entry(lower).or_insert_with(|| value.clone()) != value {
                notes.reading("a word that is also spelt in another letter case is a value of its own", example());
            }
        }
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

    /// What each row gives.
    pub fn results(&self, notes: &mut Notes) -> Result<Vec<Option<Then>>, Vec<Error>> {
        self.each(notes, |entry, _| {
            let value = entry.bounds().and_then(Bounds::lone_value).filter(|_| self.kind != Kind::Text);
            Ok(Then::Literal(match (&entry.reading, value.map(|end| self.convention.value(end)).transpose()?) {
                (Reading::Feel(feel), _) => return Ok(Then::Computed((*feel).to_owned())),
                (Reading::Boolean(value), _) if self.kind == Kind::Boolean => Literal::Boolean(*value),
                (_, Some(Value::Number(number))) => Literal::Number(number),
                (_, Some(Value::Date(date))) => Literal::Text(date.to_string()),
                _ => self.text_result(entry.content.to_string()).map(Literal::Text)?,
            }))
        })
    }

    fn text_result(&self, text: String) -> Result<String, String> {
        if self.heading.kind.is_none() && (text.starts_with('=') || matches!(&*text, "\"" | "〃")) {
            let help = "write the value itself, `FEEL: ` and an expression, or the text in double quotes";
            return Err(format!("`{}` refers to other cells: {help}", text::clip(&text)));
        }
        if self.heading.kind.is_none() && Numeral::is_in_accounts_style(&text) {
            let help = format!("write it as -1200 or 5 or, {}", self.as_text_help());
            return Err(format!("`{}` may be an amount: {help}", text::clip(&text)));
        }
        Ok(words::unquoted(&text).unwrap_or(text))
    }

    fn each<T>(
        &self,
        notes: &mut Notes,
        mut read: impl FnMut(&Entry<'a>, &mut Notes) -> Result<T, String>,
    ) -> Result<Vec<Option<T>>, Vec<Error>> {
        let mut errors = Vec::new();
        let mut one = |entry| read(entry, notes).map_err(|why| errors.push(self.fault(entry, why))).ok();
        let all = self.cells.iter().map(|entry| one(entry.as_ref()?)).collect();
        if errors.is_empty() { Ok(all) } else { Err(errors) }
    }

    fn example(&self, entry: &Entry<'_>, feel: &str) -> String {
        let (place, typed) = (address(entry.row, self.heading.column), entry.content.to_string());
        format!("`{}` in {place} is {}", text::clip(&typed), text::clip(feel))
    }
}

impl Entry<'_> {
    fn bounds(&self) -> Option<&Bounds> {
        match &self.reading {
            Reading::Ordered(bounds) => Some(bounds),
            _ => None,
        }
    }
}
