//! Values of tables that are evaluated without generated code.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use crate::temporal::{Clock, Temporal};
use crate::{Date, Decimal, date, json, number};

/// A value whose type the checker knows. Durations are numbers, of days or of months.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[repr(u32)] // A plain tag is quicker to test than one hidden in a field, and here it takes no more room.
pub enum Value {
    Null,
    Boolean(bool),
    Number(Decimal),
    String(Arc<str>),
    Date(Date),
    Temporal(Temporal),
    List(Items),
    /// An object as expressions make and read it: by name, and sorted.
    Context(Arc<[(Arc<str>, Value)]>),
    /// The fields, in the order of the object's shape.
    Object(Vec<Value>),
    /// Which variant of a tagged union this is, and that variant's fields.
    Variant(u32, Box<[Value]>),
    /// Valid JSON that no expression can look into.
    Opaque(Arc<str>),
}

/// The items of a list. Clones share them, so cloning a value never takes longer for a longer list.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Items(Arc<Vec<Value>>);

impl Items {
    /// It copies them first if they are shared.
    pub fn make_mut(&mut self) -> &mut Vec<Value> {
        Arc::make_mut(&mut self.0)
    }
}

impl std::ops::Deref for Items {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl From<Vec<Value>> for Items {
    fn from(items: Vec<Value>) -> Self {
        Self(Arc::new(items))
    }
}

impl FromIterator<Value> for Items {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl fmt::Debug for Items {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Value {
    pub fn list(items: Vec<Self>) -> Self {
        Self::List(items.into())
    }

    /// The order of two values of one type. Null has no place in it.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => Some(a.cmp(b)),
            (Self::String(a), Self::String(b)) => Some(a.cmp(b)),
            (Self::Date(a), Self::Date(b)) => Some(a.cmp(b)),
            (Self::Temporal(a), Self::Temporal(b)) => Some(a.cmp(b)),
            _ => None,
        }
    }

    /// Equal, and written alike too. `==` looks at neither a time's offset and zone nor a duration's unit.
    pub fn is_identical(&self, other: &Self) -> bool {
        let pairwise = |a: &[Self], b: &[Self]| a.iter().zip(b).all(|(a, b)| a.is_identical(b));
        self == other
            && match (self, other) {
                (Self::Temporal(a), Self::Temporal(b)) => a.is_identical(*b),
                (Self::List(a), Self::List(b)) => pairwise(a, b),
                (Self::Object(a), Self::Object(b)) => pairwise(a, b),
                (Self::Variant(_, a), Self::Variant(_, b)) => pairwise(a, b),
                (Self::Context(a), Self::Context(b)) => a.iter().zip(&**b).all(|(a, b)| a.1.is_identical(&b.1)),
                _ => true,
            }
    }

    /// The place of a number or date on the number line.
    pub fn ordinal(&self) -> Option<Decimal> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Temporal(temporal) => Some(temporal.amount),
            Self::Date(day) => Some(date::to_days(*day).into()),
            _ => None,
        }
    }

    pub fn clock(&self) -> Option<Clock> {
        if let Self::Temporal(temporal) = self { temporal.clock() } else { None }
    }

    /// The clock of each time in it, in order.
    pub fn clocks(&self) -> Vec<Clock> {
        match self {
            Self::List(items) => items.iter().flat_map(Self::clocks).collect(),
            Self::Object(fields) => fields.iter().flat_map(Self::clocks).collect(),
            Self::Variant(_, fields) => fields.iter().flat_map(Self::clocks).collect(),
            Self::Context(entries) => entries.iter().flat_map(|(_, value)| value.clocks()).collect(),
            _ => self.clock().into_iter().collect(),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// How many values it is made of.
    pub fn weight(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::weight).sum::<usize>(),
            Self::Object(fields) => 1 + fields.iter().map(Self::weight).sum::<usize>(),
            Self::Variant(_, fields) => 1 + fields.iter().map(Self::weight).sum::<usize>(),
            Self::Context(entries) => 1 + entries.iter().map(|(_, value)| value.weight()).sum::<usize>(),
            _ => 1,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Objects by position need their shape: see `Shape::write`.
    pub fn write_json(&self, out: &mut String) {
        match self {
            Self::Boolean(value) => out.push_str(if *value { "true" } else { "false" }),
            Self::Number(value) => number::write(*value, out),
            Self::String(text) => json::write_string(text, out),
            Self::Date(day) => json::write_date(*day, out),
            Self::List(items) => json::write_array(items.iter(), out, Self::write_json),
            Self::Temporal(temporal) => json::write_string(&temporal.to_string(), out),
            Self::Context(entries) => {
                json::write_object(entries.iter().map(|(name, value)| (name, value)), out, Self::write_json)
            }
            Self::Opaque(text) => out.push_str(text),
            Self::Null | Self::Object(_) | Self::Variant(..) => out.push_str("null"),
        }
    }
}

/// As FEEL writes it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Date(day) => write!(f, "date(\"{day}\")"),
            Self::Temporal(temporal) => write!(f, "@\"{temporal}\""),
            other => f.write_str(&json::written(|out| other.write_json(out))),
        }
    }
}

impl Value {
    /// As a person would type it: text, dates and times have no quotes.
    pub fn to_plain_text(&self) -> String {
        match self {
            Self::String(text) => text.to_string(),
            Self::Date(day) => day.to_string(),
            Self::Temporal(temporal) => temporal.to_string(),
            other => other.to_string(),
        }
    }
}

/// `name = value, name = value`.
pub fn describe<'a>(named: impl IntoIterator<Item = (&'a str, &'a Value)>) -> String {
    let pair = |(name, value): (&str, &Value)| format!("{name} = {}", crate::text::clip(&value.to_string()));
    named.into_iter().map(pair).collect::<Vec<_>>().join(", ")
}

macro_rules! conversions {
    ($($variant:ident($from:ty),)*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

conversions! { Boolean(bool), Number(Decimal), Number(i64), String(&str), String(String), Date(Date), Temporal(Temporal), }

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
