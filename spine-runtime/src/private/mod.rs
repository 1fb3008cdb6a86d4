//! Everything that generated code names, as `rt::...`. Nothing here is stable.

#![allow(missing_docs)]

mod dynamic;
mod evaluation;
mod hits;
mod lists;
mod macros;
mod objects;
mod schema;
mod serde_bridge;
mod values;
mod workflows;

pub use std::borrow::Cow;
pub use std::sync::LazyLock;

pub use dynamic::*;
pub use evaluation::*;
pub use hits::*;
pub use lists::*;
pub use objects::*;
pub use schema::*;
pub use serde;
pub use serde_bridge::{deserialize, serialize};
pub use spine_core::budget::{Budget, Charge};
pub use spine_core::date::to_days as day_number;
pub use spine_core::domain::{Cut, Interval, within};
pub use spine_core::error::{Site, broken_condition, broken_invariant, multiple_match, no_match, out_of_steps};
pub use spine_core::feel::ops::{Failure, Rounding};
pub use spine_core::feel::pattern::charge as charge_search;
pub use spine_core::feel::{clocks, lists as any_list, ops};
pub use spine_core::index::{bits, keys, words};
pub use spine_core::json::{Cursor, Json, write_string};
pub use spine_core::number::literal;
pub use spine_core::read::{Faults, conformed, number_or_string, word};
pub use spine_core::scaled::{Key, Number};
pub use spine_core::schema::Format;
pub use spine_core::table::{Aggregation, Hit};
pub use spine_core::temporal::{Clock, Temporal, Unit};
pub use spine_core::value::Value;
pub use spine_macros::compile_tables;
pub use values::*;
pub use workflows::*;

pub use crate::collected::{Listing, aggregate, listed};
pub use crate::partial::{Carried, Partial, given_json, given_scalar};
pub use crate::{
    __closed_set as closed_set, __compiled_graph as compiled_graph, __decimal as decimal, __number as number,
    __object as object, __sealed as sealed, __serde_through_json as serde_through_json, __union as union,
};
pub use crate::{
    Aggregate, Date, DateTime, Decimal, Duration, Error, ErrorKind, FromJson, Hits, Months, RawJson, Time, ToJson,
    Verdict,
};
