//! Reading a row's facts straight from its columns.
//!
//! Invariant: it gives the values that the row's JSON is read as, or it gives up. It checks no schema.

use std::collections::HashMap;
use std::ops::Range;

use spine_core::shape::{Field, Form, Object, Scalar, Shape};
use spine_core::short::Lookup;
use spine_core::value::Value;
use spine_core::{date, number};

use super::cells::{Cell, Column, Data, Rare};
use super::json::leaves_out_null;

/// Of each of an object's fields, in order.
pub struct FactReader<'r, 'a>(Option<Vec<Reader<'r, 'a>>>);

struct Reader<'r, 'a> {
    /// A field that has none is left out of every row.
    column: Option<&'r Column<'a>>,
    way: Way<'r, 'a>,
    if_null: Option<Value>,
}

enum Way<'r, 'a> {
    Boolean,
    Number,
    Integer,
    Date,
    Text,
    Word(Words<'r>),
    List(&'r (dyn Fn(usize) -> Range<usize> + 'a), Box<Reader<'r, 'a>>),
    Object(FactReader<'r, 'a>),
    ByJson,
}

/// Each task has its own copies, so that threads do not contend for their counts.
struct Words<'a> {
    values: Vec<Value>,
    lookup: Result<Lookup, HashMap<&'a str, usize>>,
}

impl<'r, 'a> FactReader<'r, 'a> {
    pub fn new(column: &'r Column<'a>, object: &'r Object) -> Self {
        let Data::Struct { members, .. } = &column.data else { return Self(None) };
        let member = |field: &Field| members.iter().find(|(name, _)| *name == field.name).map(|(_, member)| member);
        // A member with no field, or one that is repeated, is for the schema to judge.
        if object.fields.iter().filter_map(member).count() < members.len() {
            return Self(None);
        }
        let reader = |field: &'r Field| match member(field) {
            Some(column) if leaves_out_null(field) => {
                Reader { if_null: absent(field), ..Reader::new(column, &field.shape) }
            }
            Some(column) => Reader::new(column, &field.shape),
            None => Reader { column: None, way: Way::ByJson, if_null: absent(field) },
        };
        Self(Some(object.fields.iter().map(reader).collect()))
    }

    /// Says whether it could. It uses again whatever room the values have.
    #[inline]
    pub fn fill(&self, row: usize, values: &mut Vec<Value>) -> bool {
        let Some(readers) = &self.0 else { return false };
        if values.len() != readers.len() {
            values.resize(readers.len(), Value::Null);
        }
        readers.iter().zip(values).all(|(reader, value)| reader.fill(row, value))
    }
}

/// What a field is when its key is left out.
fn absent(field: &Field) -> Option<Value> {
    match &field.default {
        Some(default) => Some(default.value.clone()),
        None => (field.shape.nullable && !field.required).then_some(Value::Null),
    }
}

impl<'r, 'a> Reader<'r, 'a> {
    fn new(column: &'r Column<'a>, shape: &'r Shape) -> Self {
        let way = match (shape.inner(), &column.data) {
            (Form::Scalar(Scalar::Boolean, _), _) => Way::Boolean,
            (Form::Scalar(Scalar::Number | Scalar::NumberOrString | Scalar::Days, _), _) => Way::Number,
            (Form::Scalar(Scalar::Integer, _), _) => Way::Integer,
            (Form::Scalar(Scalar::Date, _), _) => Way::Date,
            (Form::Scalar(Scalar::String, _), _) => Way::Text,
            (Form::Scalar(Scalar::Enum(closed), _), _) => {
                Way::Word(Words::new(closed.words.iter().map(|word| &**word).collect()))
            }
            (Form::List(list), Data::List(rows, items)) => Way::List(rows, Box::new(Self::new(items, &list.item))),
            (Form::Object(object), _) => Way::Object(FactReader::new(column, object)),
            _ => Way::ByJson,
        };
        Self { column: Some(column), way, if_null: shape.may_be_null().then_some(Value::Null) }
    }

    #[inline(always)]
    fn fill(&self, row: usize, value: &mut Value) -> bool {
        let cell = match self.column {
            Some(column) => column.cell(row),
            None => Cell::Null,
        };
        match (&self.way, cell) {
            (Way::Number, Cell::Number(number)) => match value {
                Value::Number(last) => *last = number,
                _ => *value = Value::Number(number),
            },
            (Way::Boolean, Cell::Boolean(boolean)) => *value = Value::Boolean(boolean),
            (Way::Word(words), Cell::Text(text)) => match words.get(text) {
                Some(word) => value.clone_from(word),
                None => return false,
            },
            (_, cell) => return self.fill_rarer(row, cell, value),
        }
        true
    }

    fn fill_rarer(&self, row: usize, cell: Cell<'_>, value: &mut Value) -> bool {
        let read = match (&self.way, cell) {
            (_, Cell::Null) => self.if_null.clone(),
            (Way::Integer, Cell::Number(number)) => number::to_integer(number).map(Value::from),
            (Way::Text, Cell::Text(text)) => Some(text.into()),
            (Way::Date, Cell::Date(day)) => Some(day.into()),
            (Way::Date, Cell::Text(text)) => date::parse(text).map(Value::Date),
            (Way::Date, Cell::Rare(rare)) => match *rare {
                Rare::Moment(_, day) => day.map(Value::Date),
                _ => None,
            },
            (Way::Object(reader), Cell::Nested) => {
                if let Value::Object(fields) = value {
                    return reader.fill(row, fields);
                }
                let mut fields = Vec::new();
                reader.fill(row, &mut fields).then_some(Value::Object(fields))
            }
            (Way::List(rows, item), Cell::Nested) => return item.fill_list(rows(row), value),
            _ => None,
        };
        read.map(|read| *value = read).is_some()
    }

    fn fill_list(&self, rows: Range<usize>, value: &mut Value) -> bool {
        let mut list = match std::mem::replace(value, Value::Null) {
            Value::List(list) => list,
            _ => Default::default(),
        };
        let items = list.make_mut();
        items.resize(rows.len(), Value::Null);
        let is_read = rows.zip(items).all(|(row, item)| self.fill(row, item));
        *value = Value::List(list);
        is_read
    }
}

impl<'a> Words<'a> {
    fn new(words: Vec<&'a str>) -> Self {
        let lookup = Lookup::new(&words).ok_or_else(|| words.iter().copied().zip(0..).collect());
        Self { values: words.into_iter().map(Value::from).collect(), lookup }
    }

    #[inline]
    fn get(&self, text: &str) -> Option<&Value> {
        match &self.lookup {
            Ok(few) => self.values.get(few.place(text)),
            Err(many) => self.values.get(*many.get(text)?),
        }
    }
}
