//! Reading the JSON Schema of an input or an output node.

use std::collections::BTreeSet;

use spine_core::json::{self, Json, Kind};
use spine_core::{limits, text};

use super::{Form, Shape};
use crate::Error;
use crate::gorules::notes::{Notes, Place};

/// Spine enforces these as ZEN does.
const KEPT: &[&str] = &[
    "title",
    "description",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "minItems",
    "maxItems",
    "uniqueItems",
];
/// These validate nothing. ZEN does not fill in a `default`, so Spine must not.
const PASSED_OVER: &[&str] = &[
    "$schema",
    "$id",
    "$comment",
    "$defs",
    "definitions",
    "default",
    "examples",
    "example",
    "deprecated",
    "readOnly",
    "writeOnly",
];

pub fn declared(schema: &str, place: &Place, notes: &mut Notes) -> Result<Shape, Error> {
    let Ok(tape) = json::parse(schema) else {
        notes.add(place, "its schema is not JSON, so ZEN passes over it, and so does the import");
        return Ok(Shape::default());
    };
    let mut reader = Reader { root: tape.root(), left_out: BTreeSet::new(), read: 0 };
    let shape = reader.shape(tape.root(), true, 0).map_err(|why| place.error(format!("its schema {why}")))?;
    if !reader.left_out.is_empty() {
        let keywords = text::list(reader.left_out.iter().map(|keyword| format!("`{keyword}`")));
        notes.add(place, format!("Spine accepts what ZEN refuses by these keywords of its schema: {keywords}"));
    }
    Ok(shape)
}

struct Reader<'a> {
    root: Json<'a>,
    left_out: BTreeSet<String>,
    read: usize,
}

impl<'a> Reader<'a> {
    fn shape(&mut self, schema: Json<'a>, is_given: bool, depth: usize) -> Result<Shape, String> {
        self.read += 1;
        if depth > limits::DEPTH || self.read > limits::SUBSCHEMAS {
            return Err("is recursive or too large; write out the parts that the graph reads".to_owned());
        }
        if schema.kind() != Kind::Object {
            return Ok(Shape::default());
        }
        if let Some(pointer) = schema.get("$ref").and_then(Json::as_str) {
            let unknown = || format!("refers to `{pointer}`, which is not within it; write that part out");
            let mut keys = pointer.strip_prefix('#').ok_or_else(unknown)?.split('/').skip(1);
            let target = keys.try_fold(self.root, |parent, key| parent.get(key)).ok_or_else(unknown)?;
            return self.shape(target, is_given, depth + 1);
        }
        if let Some(inner) = or_null(schema) {
            return Ok(Shape { is_required: false, refuses_null: false, ..self.shape(inner, is_given, depth + 1)? });
        }
        let mut types = words(schema.get("type"));
        let allows_null = types.remove("null");
        let values =
            schema.get("enum").map(|values| values.items().collect()).or(schema.get("const").map(|only| vec![only]));
        let form =
            match (types.len(), types.first().map(String::as_str), values.as_ref().and_then(|values| values.first())) {
                (1, Some("boolean"), _) => Form::Boolean,
                (1, Some("number"), _) => Form::Number,
                (1, Some("integer"), _) => Form::Integer,
                (1, Some("string"), _) => Form::Text,
                (1, Some("array"), _) => self.list(schema, depth)?,
                (1, Some("object"), _) => self.object(schema, depth)?,
                (0, _, Some(first)) if first.kind() == Kind::String => Form::Text,
                (0, _, Some(first)) if first.kind() == Kind::Number => Form::Number,
                (0, _, _) if schema.get("properties").is_some() => self.object(schema, depth)?,
                _ => Form::Unknown,
            };
        let is_declared = !matches!(form, Form::Unknown);
        let lists_null = values.iter().flatten().any(|value| value.is_null());
        let refuses_null = is_declared && !allows_null && !(types.is_empty() && lists_null);
        let mut shape =
            Shape { form, is_declared, refuses_null, is_required: is_given && refuses_null, ..Shape::default() };
        if let Some(values) = values.filter(|_| is_declared) {
            let values = || values.iter().filter(|value| !value.is_null());
            shape.words = values().map(|value| Some(value.as_str()?.into_owned())).collect();
            shape
                .keywords
                .push(("enum".to_owned(), values().map(|value| value.source()).collect::<Vec<_>>().join(", ")));
        }
        schema.members().for_each(|(keyword, value)| self.keyword(&keyword.string(), value, depth, &mut shape));
        Ok(shape)
    }

    fn keyword(&mut self, keyword: &str, value: Json<'_>, depth: usize, shape: &mut Shape) {
        let format = value.as_str().filter(|_| keyword == "format").unwrap_or_default();
        match keyword {
            _ if PASSED_OVER.contains(&keyword) || keyword.starts_with("x-") => {}
            "title" | "description" if !shape.is_declared => {}
            "type" | "enum" | "const" | "properties" | "required" | "items" if shape.is_declared => {}
            "additionalProperties" if value.as_bool() == Some(true) => {}
            "additionalProperties" if value.as_bool() == Some(false) && depth > 0 => shape.is_closed = true,
            _ if shape.is_declared && (KEPT.contains(&keyword) || matches!(&*format, "email" | "uuid" | "uri")) => {
                shape.keywords.push((keyword.to_owned(), value.source().to_owned()));
            }
            _ => {
                shape.is_date |= matches!(&*format, "date" | "date-time");
                self.left_out.insert(keyword.to_owned());
            }
        }
    }

    fn list(&mut self, schema: Json<'a>, depth: usize) -> Result<Form, String> {
        match schema.get("items") {
            Some(items) if items.kind() == Kind::Object => Ok(Form::List(self.shape(items, true, depth + 1)?.into())),
            Some(_) => {
                self.left_out.insert("items".to_owned());
                Ok(Form::list())
            }
            None => Ok(Form::list()),
        }
    }

    fn object(&mut self, schema: Json<'a>, depth: usize) -> Result<Form, String> {
        let mut required = words(schema.get("required"));
        let mut fields = Vec::new();
        let properties = schema.get("properties").filter(|properties| properties.kind() == Kind::Object);
        for (name, property) in properties.into_iter().flat_map(Json::members) {
            let name = name.string().into_owned();
            let is_given = required.contains(&name);
            let shape = self.shape(property, is_given, depth + 1)?;
            if shape.is_required {
                required.remove(&name);
            }
            fields.push((name, shape));
        }
        if !required.is_empty() {
            self.left_out.insert("required".to_owned());
        }
        Ok(Form::Object(fields))
    }
}

/// The schema, in `anyOf: [schema, {type: null}]`.
fn or_null(schema: Json<'_>) -> Option<Json<'_>> {
    let options = schema.get("anyOf").or(schema.get("oneOf")).filter(|options| options.kind() == Kind::Array)?;
    let is_null = |option: &Json<'_>| option.get("type").and_then(Json::as_str).as_deref() == Some("null");
    let (nulls, others): (Vec<_>, Vec<_>) = options.items().partition(is_null);
    if nulls.len() == 1 && others.len() == 1 { Some(others[0]) } else { None }
}

/// One string, or a list of them.
fn words(value: Option<Json<'_>>) -> BTreeSet<String> {
    let values = match value {
        Some(list) if list.kind() == Kind::Array => list.items().collect(),
        other => Vec::from_iter(other),
    };
    values.into_iter().filter_map(|value| Some(value.as_str()?.into_owned())).collect()
}
