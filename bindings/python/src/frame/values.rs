//! Reading a row's facts straight from its columns.
//!
//! Invariant: it gives the values that the row's JSON is read as, or it gives up. It checks no schema.

use std::ops::Range;

use spine_core::shape::{Field, Form, Object, Shape};
use spine_core::value::Value;

use super::cells::{Cell, Column, Data, Rare};
use super::json::leaves_out_null;
use crate::single::{SingleReader, when_absent};

/// Of each of an object's fields, in order. It has none if only the JSON can be read.
pub struct FactReader<'r, 'a>(pub Option<Vec<Reader<'r, 'a>>>);

pub struct Reader<'r, 'a> {
    /// A field that has none is left out of every row.
    pub column: Option<&'r Column<'a>>,
    pub way: Way<'r, 'a>,
    if_null: Option<Value>,
}

pub enum Way<'r, 'a> {
    Single(SingleReader),
    List(&'r (dyn Fn(usize) -> Range<usize> + 'a), Box<Reader<'r, 'a>>),
    Object(FactReader<'r, 'a>),
    ByJson,
}

impl<'r, 'a> FactReader<'r, 'a> {
    pub fn new(column: &'r Column<'a>, object: &Object) -> Self {
        let Data::Struct { members, .. } = &column.data else { return Self(None) };
        let member = |field: &Field| members.iter().find(|(name, _)| *name == field.name).map(|(_, member)| member);
        // A member with no field, or one that is repeated, is for the schema to judge.
        if object.fields.iter().filter_map(member).count() < members.len() {
            return Self(None);
        }
        let reader = |field: &Field| match member(field) {
            Some(column) if leaves_out_null(field) => {
                Reader { if_null: when_absent(field), ..Reader::new(column, &field.shape) }
            }
            Some(column) => Reader::new(column, &field.shape),
            None => Reader { column: None, way: Way::ByJson, if_null: when_absent(field) },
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

impl<'r, 'a> Reader<'r, 'a> {
    fn new(column: &'r Column<'a>, shape: &Shape) -> Self {
        let way = match (shape.inner(), &column.data) {
            (Form::Scalar(scalar, _), _) => SingleReader::new(scalar).map_or(Way::ByJson, Way::Single),
            (Form::List(list), Data::List(rows, items)) => Way::List(rows, Box::new(Self::new(items, &list.item))),
            (Form::Object(object), _) => Way::Object(FactReader::new(column, object)),
            _ => Way::ByJson,
        };
        Self { column: Some(column), way, if_null: shape.may_be_null().then_some(Value::Null) }
    }

    #[inline(always)]
    pub fn fill(&self, row: usize, value: &mut Value) -> bool {
        let cell = match self.column {
            Some(column) => column.cell(row),
            None => Cell::Null,
        };
        // Most values are written over one of their own type, which then has nothing to drop.
        match (&self.way, cell, &mut *value) {
            (Way::Single(SingleReader::Number), Cell::Number(number), Value::Number(last)) => *last = number,
            (Way::Single(SingleReader::Boolean), Cell::Boolean(boolean), Value::Boolean(last)) => *last = boolean,
            (Way::Single(SingleReader::Date), Cell::Date(day), Value::Date(last)) => *last = day,
            (Way::Single(_), Cell::Text(text), Value::String(last)) if spine_core::short::are_equal(text, &**last) => {}
            (_, cell, _) => return self.fill_anew(row, cell, value),
        }
        true
    }

    fn fill_anew(&self, row: usize, cell: Cell<'_>, value: &mut Value) -> bool {
        let read = match (&self.way, cell) {
            (_, Cell::Null) => self.if_null.clone(),
            (Way::Single(reader), Cell::Boolean(boolean)) => reader.of_boolean(boolean),
            (Way::Single(reader), Cell::Number(number)) => reader.of_number(number),
            (Way::Single(reader), Cell::Text(text)) => reader.of_text(text),
            (Way::Single(SingleReader::Date), Cell::Date(day)) => Some(day.into()),
            (Way::Single(SingleReader::Date), Cell::Rare(rare)) => match *rare {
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
