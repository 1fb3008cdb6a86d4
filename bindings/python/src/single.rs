//! Reading single values as facts, without their JSON. It is shared by dicts and frames.
//!
//! Invariant: it gives the value that the JSON is read as, or it gives up. It checks no schema.

use std::collections::HashMap;

use spine_core::shape::{Field, Scalar};
use spine_core::short::Lookup;
use spine_core::value::Value;
use spine_core::{Decimal, date, number};

pub enum SingleReader {
    Boolean,
    Number,
    Integer,
    Date,
    Text,
    Word(Words),
}

/// A closed set. The words are copies, so that threads with readers of their own do not contend for their counts.
pub struct Words {
    pub values: Vec<Value>,
    lookup: WordLookup,
}

enum WordLookup {
    Few(Lookup),
    Many(HashMap<String, usize>),
}

impl SingleReader {
    /// How a time may be spelt is for its schema to say.
    pub fn new(scalar: &Scalar) -> Option<Self> {
        Some(match scalar {
            Scalar::Boolean => Self::Boolean,
            Scalar::Number | Scalar::NumberOrString | Scalar::Days => Self::Number,
            Scalar::Integer => Self::Integer,
            Scalar::Date => Self::Date,
            Scalar::String => Self::Text,
            Scalar::Enum(closed) => Self::Word(Words::new(closed.words.iter().map(|word| &**word).collect())),
            Scalar::Temporal(_) => return None,
        })
    }

    #[inline]
    pub fn of_boolean(&self, boolean: bool) -> Option<Value> {
        matches!(self, Self::Boolean).then_some(Value::Boolean(boolean))
    }

    #[inline]
    pub fn of_number(&self, number: Decimal) -> Option<Value> {
        match self {
            Self::Number => Some(Value::Number(number)),
            Self::Integer => number::to_integer(number).map(Value::from),
            _ => None,
        }
    }

    #[inline]
    pub fn of_text(&self, text: &str) -> Option<Value> {
        match self {
            Self::Word(words) => Some(words.values[words.place(text)?].clone()),
            Self::Text => Some(text.into()),
            Self::Date => date::parse(text).map(Value::Date),
            _ => None,
        }
    }
}

impl Words {
    fn new(words: Vec<&str>) -> Self {
        let many = || WordLookup::Many(words.iter().map(|word| (*word).to_owned()).zip(0..).collect());
        let lookup = Lookup::new(&words).map_or_else(many, WordLookup::Few);
        Self { values: words.into_iter().map(Value::from).collect(), lookup }
    }

    #[inline(always)]
    pub fn place(&self, text: &str) -> Option<usize> {
        match &self.lookup {
            WordLookup::Few(few) => Some(few.place(text)).filter(|place| *place < self.values.len()),
            WordLookup::Many(many) => many.get(text).copied(),
        }
    }
}

/// What a field is when its key is left out, if it may be.
pub fn when_absent(field: &Field) -> Option<Value> {
    match &field.default {
        Some(default) => Some(default.value.clone()),
        None => (field.shape.nullable && !field.required).then_some(Value::Null),
    }
}
