//! Times, date-times and durations in generated types. Each reads and shows as ISO 8601.

use std::fmt;
use std::str::FromStr;

use spine_core::feel::ops::Failure;
use spine_core::json::{self, Cursor, Json};
use spine_core::read::{self, Faults};
use spine_core::temporal::{Temporal, Unit};
use spine_core::value::Value;
use spine_core::zone::Zone;

use crate::__private::{FromOperand, Operand, ToValue};
use crate::{Decimal, Error, FromJson, ToJson};

/// A time with no offset never equals one that has an offset.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Clocked {
    temporal: Temporal,
    has_offset: bool,
    /// That of a time of day, which equals no time outside its zone.
    zone: Option<Zone>,
}

macro_rules! temporals {
    ($($(#[$doc:meta])* $name:ident, $(#[$amount_doc:meta])* $amount:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(Clocked);

        impl $name {
            #[doc(hidden)]
            #[must_use]
            pub const fn __new(temporal: Temporal) -> Self {
                let has_offset = temporal.offset.is_some();
                Self(Clocked { temporal, has_offset, zone: if has_offset { None } else { temporal.zone } })
            }

            $(#[$amount_doc])*
            #[must_use]
            pub fn $amount(self) -> Decimal {
                self.0.temporal.amount
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                crate::__private::parse_word(text)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.temporal.fmt(f)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl FromJson for $name {
            fn read(json: Json<'_>, faults: &mut Faults) -> Option<Self> {
                read::temporal(Unit::$name, json, faults).map(Self::__new)
            }

            fn scan(cursor: &mut Cursor<'_>) -> Option<Self> {
                // One value has many spellings.
                cursor.lose();
                Unit::$name.parse(&cursor.string()?).map(Self::__new)
            }
        }

        impl ToJson for $name {
            fn write(&self, out: &mut String) {
                self.0.temporal.write(out);
            }
        }

        impl Operand for $name {
            type As<'a> = Temporal;

            #[inline]
            fn operand(&self) -> Temporal {
                self.0.temporal
            }
        }

        impl FromOperand<Temporal> for $name {
            #[inline]
            fn from_operand(operand: Temporal) -> Result<Self, Failure> {
                Ok(Self::__new(operand))
            }
        }

        impl ToValue for $name {
            fn to_value(&self) -> Value {
                self.0.temporal.into()
            }
        }

        crate::__private::serde_through_json!($name);
    )*};
}

temporals! {
    /// A time of day, such as `09:30:00+02:00`. One with no offset never equals one that has an
    /// offset, and their order means nothing.
    Time,
    /// Seconds from midnight: in UTC if it has an offset, which can take it outside the day.
    seconds;
    /// A date and a time, such as `2027-03-31T09:30:00Z`. Equal instants are equal, whatever their
    /// offsets. One with no offset never equals one that has an offset, and their order means nothing.
    DateTime,
    /// Seconds from the start of 1970: in UTC if it has an offset.
    seconds;
    /// A length of days and time, such as `P1DT2H`.
    Duration,
    /// Its length in seconds.
    seconds;
    /// A length of years and months, such as `P1Y2M`.
    Months,
    /// Its length in months.
    months;
}

impl DateTime {
    /// The same instant and offset, with no named zone. An output may be in a zone, and a fact may not.
    #[must_use]
    pub fn without_zone(self) -> Self {
        Self::__new(Temporal { zone: None, ..self.0.temporal })
    }
}

impl ToJson for Temporal {
    fn write(&self, out: &mut String) {
        json::write_string(&self.to_string(), out);
    }
}
