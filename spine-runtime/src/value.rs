//! The outputs of tables that have no generated types.

use spine_core::value;

use crate::{Date, Decimal};

/// The value of an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// An optional output that has no value.
    Null,
    /// A `boolean`.
    Boolean(bool),
    /// A `number`, an `integer` or a count of `days`.
    Number(Decimal),
    /// A `string`.
    String(&'a str),
    /// A `date`.
    Date(Date),
}

impl<'a> Value<'a> {
    pub(crate) fn of(value: &'a value::Value) -> Self {
        match value {
            value::Value::Boolean(value) => Self::Boolean(*value),
            value::Value::Number(value) => Self::Number(*value),
            value::Value::String(value) => Self::String(value),
            value::Value::Date(value) => Self::Date(*value),
            _ => Self::Null,
        }
    }
}
