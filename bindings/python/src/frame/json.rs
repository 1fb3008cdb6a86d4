//! A row as JSON.

use std::borrow::Cow;

use spine_core::error::{self, Error, Fault};
use spine_core::json::{self, Json, Kind, ObjectWriter};
use spine_core::shape::{Field, Form, Object, Scalar, Shape};
use spine_core::{limits, number};
use spine_project::Given;

use super::cells::{Cell, Column, Data, Rare};
use crate::to_python::field_of;

type Written = Result<(), Fault>;

/// A struct has every key in every row, so a null stands for a key that is left out, unless its field can be null.
pub fn leaves_out_null(field: &Field) -> bool {
    field.is_optional() && !field.takes_null
}

/// `shapes` are those of a row in each version of the policy that will read it.
pub fn of_row(rows: &Column<'_>, row: usize, shapes: &[&Object], given: Given) -> Result<String, Error> {
    // A null in a decision must never set an output to null.
    let is_shaped = |name: &str| given == Given::Facts || name != "answers";
    let field = |name: &str| shapes.iter().find_map(|object| field_of(object, name)).filter(|_| is_shaped(name));
    let mut out = String::new();
    let written = write_members(&members_of(rows, row).unwrap_or_default(), field, &mut out);
    written.map(|()| out).map_err(|fault| error::rejected(vec![fault]))
}

/// A key, and where its value is.
type Member<'c, 'a> = (Cow<'a, str>, &'c Column<'a>, usize);

fn members_of<'c, 'a>(column: &'c Column<'a>, row: usize) -> Option<Vec<Member<'c, 'a>>> {
    match &column.data {
        Data::Struct { members, .. } => {
            Some(members.iter().map(|(name, member)| ((*name).into(), member, row)).collect())
        }
        Data::Map(entries, columns) => {
            let [keys, values] = &**columns;
            let key = |entry: usize| match keys.cell(entry) {
                Cell::Text(text) => Some(text.into()),
                Cell::Number(number) => Some(json::written(|out| number::write(number, out)).into()),
                _ => None,
            };
            entries(row).map(|entry| Some((key(entry)?, values, entry))).collect()
        }
        _ => None,
    }
}

/// Of a union, the variant that its tag names.
fn object_of<'a, 't>(form: Option<&'a Form>, tag: impl Fn(&str) -> Option<Cow<'t, str>>) -> Option<&'a Object> {
    match form? {
        Form::Object(object) => Some(object),
        Form::Union(union) => {
            let tag = tag(&union.tag)?;
            Some(&union.variants[union.tags.words.iter().position(|word| **word == *tag)?])
        }
        _ => None,
    }
}

/// pandas holds structs as dicts, with `None` for each key that is left out, so its nulls mean what a struct's do.
fn write_object_cell(value: Json<'_>, form: Option<&Form>, out: &mut String) {
    match value.kind() {
        Kind::Array => {
            let item_form = if let Some(Form::List(list)) = form { Some(list.item.inner()) } else { None };
            json::write_array(value.items(), out, |item, out| write_object_cell(item, item_form, out));
        }
        Kind::Object => {
            let object = object_of(form, |key| value.get(key)?.as_str());
            let mut written = ObjectWriter::new(out);
            for (key, member) in value.members() {
                let key = key.string();
                let field = object.and_then(|object| field_of(object, &key));
                if !(member.is_null() && field.is_none_or(leaves_out_null)) {
                    write_object_cell(member, field.map(|field| field.shape.inner()), written.key(&key));
                }
            }
            written.end();
        }
        _ => out.push_str(value.source()),
    }
}

fn inside(step: &str, fault: Fault) -> Fault {
    error::fault(json::pointer_step(step) + &fault.pointer, fault.message)
}

fn write_value(column: &Column<'_>, row: usize, shape: Option<&Shape>, out: &mut String) -> Written {
    // Views can repeat one long value many times, so the length is watched as it grows.
    if out.len() > limits::BYTES {
        return Err(error::fault("", format!("the row is larger than {} MiB as JSON", limits::BYTES >> 20)));
    }
    let form = shape.map(Shape::inner);
    match column.cell(row) {
        Cell::Null => out.push_str("null"),
        Cell::Boolean(value) => out.push_str(if value { "true" } else { "false" }),
        Cell::Number(value) => number::write(value, out),
        Cell::Text(text) => json::write_string(text, out),
        Cell::Date(day) => json::write_date(day, out),
        Cell::Nested => return write_nested(column, row, form, out),
        Cell::Rare(rare) => match (*rare, form) {
            (Rare::Digits(digits), _) => out.push_str(&digits),
            // pandas keeps dates as midnights.
            (Rare::Moment(_, Some(day)), Some(Form::Scalar(Scalar::Date, _))) => json::write_date(day, out),
            (Rare::Moment(text, _), _) => json::write_string(&text, out),
            (Rare::Json(text), _) => match json::parse(&text) {
                Ok(tape) => write_object_cell(tape.root(), form, out),
                // The reader will say what is wrong with it.
                Err(_) => out.push_str(&text),
            },
            (Rare::Refused(fault), _) => return Err(fault),
        },
    }
    Ok(())
}

fn write_nested(column: &Column<'_>, row: usize, form: Option<&Form>, out: &mut String) -> Written {
    if let Data::List(rows, items) = &column.data {
        let shape = if let Some(Form::List(list)) = form { Some(&list.item) } else { None };
        out.push('[');
        for (place, item) in rows(row).enumerate() {
            if place > 0 {
                out.push(',');
            }
            write_value(items, item, shape, out).map_err(|fault| inside(&place.to_string(), fault))?;
        }
        out.push(']');
        return Ok(());
    }
    let members = members_of(column, row).ok_or_else(|| error::fault("", "a map's keys must be strings or numbers"))?;
    let tag = |key: &str| {
        let (_, tags, row) = members.iter().find(|(name, ..)| name == key)?;
        match tags.cell(*row) {
            Cell::Text(tag) => Some(tag.into()),
            _ => None,
        }
    };
    let object = object_of(form, tag);
    write_members(&members, |name| field_of(object?, name), out)
}

fn write_members<'f>(
    members: &[Member<'_, '_>],
    field: impl Fn(&str) -> Option<&'f Field>,
    out: &mut String,
) -> Written {
    let mut object = ObjectWriter::new(out);
    for (name, column, row) in members {
        let field = field(name);
        if matches!(column.cell(*row), Cell::Null) && field.is_none_or(leaves_out_null) {
            continue;
        }
        let shape = field.map(|field| &field.shape);
        write_value(column, *row, shape, object.key(name)).map_err(|fault| inside(name, fault))?;
    }
    object.end();
    Ok(())
}
