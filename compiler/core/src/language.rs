//! The version of what a policy means.
//!
//! Files are always read in the current language. A snapshot names the one that it was written in,
//! so that a record replays to the verdicts that it holds, and a parked run goes on as it began.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    First = 1,
    Second = 2,
}

/// A rule that some earlier language lacks. `tests/stored/language-1` has a record for each.
#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    /// Where no proof has been run, every `expect` is checked, and not only those marked `run_time`.
    EveryExpectIsChecked,
    /// An absent property takes its schema's `default`, and is not null.
    SchemaDefaults,
    /// A key that nearly matches an absent property is refused under a schema too.
    TyposUnderSchemas,
    /// A time with no offset is not in UTC, so it cannot be compared with one that has an offset.
    SeparateClocks,
    /// Days do not stand for a number in a product of two durations.
    NoProductOfDurations,
    /// `modulo` is exact, however long the divisor.
    ExactModulo,
    /// Where there are several facts, an edge node says which it `sees`.
    StatedSees,
    /// An evaluation has a budget of steps and of bytes in its record, and no limit on the turns of its loops.
    Budget,
    /// A record holds the columns that do not read the item of a `for_each` once, and not with each item.
    SharedColumns,
    /// Months times or over any number are whole months, and a fraction of one is no error.
    WholeMonths,
    /// A name that is both a column and another value among the facts cannot be read.
    DistinctNames,
    /// zod's local times are times, and a union of numbers or of strings has that type. Text beside a number is text.
    LibraryTypes,
    /// `time` and `date and time` read text as the standard does: with 24:00:00, and with no leap second.
    StandardTimes,
}

impl Language {
    pub const CURRENT: Self = Self::Second;
    pub const ALL: [Self; 2] = [Self::First, Self::Second];

    /// As a snapshot writes it.
    pub fn number(self) -> u32 {
        self as u32
    }

    #[inline]
    pub fn has(self, meaning: Meaning) -> bool {
        let since = match meaning {
            Meaning::EveryExpectIsChecked
            | Meaning::SchemaDefaults
            | Meaning::TyposUnderSchemas
            | Meaning::SeparateClocks
            | Meaning::NoProductOfDurations
            | Meaning::ExactModulo
            | Meaning::StatedSees
            | Meaning::Budget
            | Meaning::SharedColumns
            | Meaning::WholeMonths
            | Meaning::LibraryTypes
            | Meaning::DistinctNames
            | Meaning::StandardTimes => Self::Second,
        };
        self >= since
    }
}
