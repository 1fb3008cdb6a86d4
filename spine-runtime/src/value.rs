//! The outputs of tables that have no generated types.

use spine_core::temporal::Unit;
use spine_core::value;

use crate::{Date, DateTime, Decimal, Duration, Months, Time};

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
    /// A `time`.
    Time(Time),
    /// A `date-time`.
    DateTime(DateTime),
    /// A `duration`.
    Duration(Duration),
    /// A duration in `months`.
    Months(Months),
    /// A list or a context. Read it from the verdict's JSON.
    Structured,
}

impl<'a> Value<'a> {
    pub(crate) fn of(value: &'a value::Value) -> Self {
        match value {
            value::Value::Boolean(value) => Self::Boolean(*value),
            value::Value::Number(value) => Self::Number(*value),
            value::Value::String(value) => Self::String(value),
            value::Value::Date(value) => Self::Date(*value),
            value::Value::Temporal(value) => match value.unit {
                Unit::Time => Self::Time(Time::__new(*value)),
                Unit::DateTime => Self::DateTime(DateTime::__new(*value)),
                Unit::Duration => Self::Duration(Duration::__new(*value)),
                Unit::Months => Self::Months(Months::__new(*value)),
            },
            value::Value::Null => Self::Null,
            _ => Self::Structured,
        }
    }
}
