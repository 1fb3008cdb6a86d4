//! Dates as people type them: `2026-01-31`, `31.01.2026`, `1/31/2026`, `31 Jan 2026`.

use spine_core::{Date, number};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const MIDNIGHTS: [&str; 7] =
    ["T00:00:00.000Z", "T00:00:00Z", "T00:00:00", " 00:00:00", " 00:00", " 0:00", " 12:00:00 AM"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum DateOrder {
    /// 01/02/2026 is 1 February
    Dmy,
    /// 01/02/2026 is January 2
    Mdy,
}

/// A date in which it may not be settled yet whether the day or the month comes first.
#[derive(Clone, Debug)]
pub struct Day {
    text: String,
    /// `None` if the century is left out.
    year: Option<i16>,
    parts: Parts,
}

#[derive(Clone, Copy, Debug)]
enum Parts {
    MonthAndDay(i8, i8),
    /// With points between them, the day comes first wherever that is the custom.
    Dotted(i8, i8),
    Unordered(i8, i8),
}

impl Day {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let text = text.strip_prefix("date(\"").and_then(|rest| rest.strip_suffix("\")")).unwrap_or(text);
        let day = MIDNIGHTS.iter().find_map(|time| text.strip_suffix(time)).unwrap_or(text);
        if day.len() > 24 || !day.starts_with(char::is_alphanumeric) || !day.ends_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let words: Vec<&str> = day.split(['-', '/', '.', ' ', ',']).filter(|word| !word.is_empty()).collect();
        let &[first, second, third] = &words[..] else { return None };
        let separator = ['-', '/', '.'].into_iter().find(|&sign| day.split(sign).eq(words.iter().copied()));
        let (year, parts) = match (month(first), month(second), separator) {
            (Some(month), ..) => (third, Parts::MonthAndDay(month, small(second)?)),
            (_, Some(month), _) => (third, Parts::MonthAndDay(month, small(first)?)),
            (.., None) => return None,
            _ if first.len() == 4 => (first, Parts::MonthAndDay(small(second)?, small(third)?)),
            (.., Some('.')) => (third, Parts::Dotted(small(first)?, small(second)?)),
            _ => (third, Parts::Unordered(small(first)?, small(second)?)),
        };
        (number::is_digits(year) && matches!(year.len(), 2 | 4)).then(|| Self {
            text: text.to_owned(),
            year: year.parse().ok().filter(|_| year.len() == 4),
            parts,
        })
    }

    /// The only order in which it is a date, if there is just one.
    pub fn order(&self) -> Option<DateOrder> {
        match self.parts {
            Parts::Unordered(13.., ..=12) => Some(DateOrder::Dmy),
            Parts::Unordered(..=12, 13..) => Some(DateOrder::Mdy),
            _ => None,
        }
    }

    pub fn value(&self, order: Option<DateOrder>) -> Result<Date, String> {
        let text = &self.text;
        let year = self.year.ok_or_else(|| format!("`{text}` leaves out the century: write the year in full"))?;
        let (month, day) = match (self.parts, order) {
            (Parts::MonthAndDay(month, day), _)
            | (Parts::Dotted(month, day) | Parts::Unordered(month, day), Some(DateOrder::Mdy))
            | (Parts::Dotted(day, month), _)
            | (Parts::Unordered(day, month), Some(DateOrder::Dmy)) => (month, day),
            (Parts::Unordered(day, month), None) if day == month || day > 12 => (month, day),
            (Parts::Unordered(..), None) => {
                return Err(format!(
                    "`{text}` may have the day or the month first: pass `--date-order dmy` or `--date-order mdy`"
                ));
            }
        };
        Date::new(year, month, day)
            .map_err(|_| format!("`{text}` is not a day in the calendar: there is no day {day} in month {month}"))
    }
}

/// Such as `Jan-27` or `January 2027`.
pub fn is_part_of_a_date(text: &str) -> bool {
    text.split_once(['-', '/', ' ']).is_some_and(|(name, digits)| {
        month(name).is_some() && matches!(digits.len(), 2 | 4) && number::is_digits(digits)
    })
}

fn month(word: &str) -> Option<i8> {
    let word = Some(word).filter(|word| word.len() >= 3)?.to_ascii_lowercase();
    (1..).zip(MONTHS).find(|(_, name)| name.starts_with(&word)).map(|(number, _)| number)
}

fn small(word: &str) -> Option<i8> {
    word.parse().ok().filter(|_| word.len() <= 2 && number::is_digits(word))
}
