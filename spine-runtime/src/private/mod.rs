//! Everything that generated code names, as `rt::...`. Nothing here is stable.

#![allow(missing_docs)]

mod dynamic;
mod evaluation;
mod objects;
mod schema;
mod serde_bridge;
mod workflows;

pub use std::borrow::Cow;

pub use dynamic::*;
pub use evaluation::*;
pub use objects::*;
pub use schema::{Schema, Validated};
pub use serde;
pub use serde_bridge::{deserialize, serialize};
pub use spine_core::budget::{Budget, Charge};
pub use spine_core::date::to_days as day_number;
pub use spine_core::domain::{Cut, Interval, within};
pub use spine_core::error::{Site, broken_condition, broken_invariant, multiple_match, no_match};
pub use spine_core::feel::pattern::charge as charge_search;
pub use spine_core::feel::{clocks, lists, ops};
pub use spine_core::index::{bits, keys, words};
pub use spine_core::json::{Json, write_string};
pub use spine_core::read::{Faults, conformed, number_or_string, word};
pub use spine_core::table::{Aggregation, Hit};
pub use spine_core::temporal::{Temporal, Unit};
pub use spine_core::value::Value;
pub use spine_macros::compile_tables;
pub use workflows::*;

pub use crate::collected::{Listing, aggregate, listed};
pub use crate::partial::{Carried, Partial, given_json, given_scalar};
pub use crate::{__closed_set as closed_set, __serde_through_json as serde_through_json};
pub use crate::{
    Aggregate, Date, DateTime, Decimal, Duration, Error, ErrorKind, FromJson, Hits, Months, RawJson, Time, ToJson,
    Verdict,
};

/// Implements serde's traits with the type's own JSON, so that they validate and stay exact.
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_through_json {
    ($name:ident) => {
        impl $crate::__private::serde::Serialize for $name {
            fn serialize<__S: $crate::__private::serde::Serializer>(
                &self,
                serializer: __S,
            ) -> ::core::result::Result<__S::Ok, __S::Error> {
                $crate::__private::serialize(self, serializer)
            }
        }

        impl<'de> $crate::__private::serde::Deserialize<'de> for $name {
            fn deserialize<__D: $crate::__private::serde::Deserializer<'de>>(
                deserializer: __D,
            ) -> ::core::result::Result<Self, __D::Error> {
                $crate::__private::deserialize(deserializer)
            }
        }
    };
}

/// The traits of an enum that has `ALL`, `WORDS` and `as_str`.
#[doc(hidden)]
#[macro_export]
macro_rules! __closed_set {
    ($name:ident) => {
        impl $crate::__private::ClosedSet for $name {
            const VALUES: &'static [Self] = &Self::ALL;
            const NAMES: &'static [&'static str] = Self::WORDS;
        }

        impl $crate::__private::Operand for $name {
            type As<'a> = &'static str;

            #[inline]
            fn operand(&self) -> &'static str {
                self.as_str()
            }
        }

        impl $crate::__private::CopiedOperand for $name {
            type As = &'static str;

            #[inline]
            fn copied_operand(self) -> &'static str {
                self.as_str()
            }
        }

        impl $crate::__private::FromOperand<&str> for $name {
            fn from_operand(word: &str) -> ::core::result::Result<Self, $crate::__private::ops::Failure> {
                $crate::__private::present(
                    Self::WORDS.iter().position(|known| *known == word).map(|place| Self::ALL[place]),
                )
            }
        }

        impl $crate::FromJson for $name {
            #[inline]
            fn read(
                json: $crate::__private::Json<'_>,
                faults: &mut $crate::__private::Faults,
            ) -> ::core::option::Option<Self> {
                $crate::__private::word(json, Self::WORDS, faults).map(|place| Self::ALL[place])
            }
        }

        impl $crate::__private::ToValue for $name {
            fn to_value(&self) -> $crate::__private::Value {
                self.as_str().into()
            }
        }

        impl $crate::ToJson for $name {
            fn write(&self, out: &mut ::std::string::String) {
                $crate::__private::write_string(self.as_str(), out);
            }
        }

        impl ::core::fmt::Display for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl ::core::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(word: &str) -> ::core::result::Result<Self, $crate::Error> {
                $crate::__private::parse_word(word)
            }
        }

        $crate::__serde_through_json!($name);
    };
}
