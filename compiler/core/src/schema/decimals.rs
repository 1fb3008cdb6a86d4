//! `anyOf: [number, string]`, which Pydantic writes for `Decimal` and for `float | str` alike.
//!
//! Where nothing else tells them apart, use does. Each is typed as a decimal, and [noted](Usage) if a policy reads it.
//! The rest then have their branches reversed, which no decimal's are, and the policy is checked again. So the choice
//! is in the schema's text, where snapshots and generated code find it.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::shapes::with_json;
use super::{Id, JsonType, Schema, SchemaFile};
use crate::document::{Content, Entry, Node};
use crate::language::Meaning;
use crate::shape::{Form, Object, Shape};
use crate::{json, number};

/// Whether a policy reads a decimal that might have been meant as `float | str`.
#[derive(Clone, Debug, Default)]
pub struct Usage(Arc<AtomicBool>);

impl Usage {
    fn note(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn is_noted(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Schema {
    pub(super) fn find_decimals(&mut self) {
        for index in 0..self.subschemas.len() {
            let Some((number, text)) = self.decimal_branches(Id(index)) else { continue };
            let is_bounded = self[number].constrains_numbers() || self[Id(index)].constrains_numbers();
            let is_certain = self[text].pattern.is_some() || (is_bounded && self[text].length.is_any());
            self.subschemas[index].decimal = Some(number);
            self.subschemas[index].usage = (!is_certain).then(Usage::default);
        }
    }

    /// The number branch and the string branch. The union may also allow null.
    fn decimal_branches(&self, id: Id) -> Option<(Id, Id)> {
        let is = |id: Id, ty: JsonType| self[id].types.as_deref() == Some(&[ty]);
        let branches: Vec<Id> = self[id].any_of.iter().copied().filter(|&branch| !is(branch, JsonType::Null)).collect();
        let [number, text] = branches[..] else { return None };
        let is_plain = is(text, JsonType::String) && self[text].allowed.is_empty() && !self[text].has_format;
        let default =
            self[id].default.as_ref().and_then(|(json, _)| with_json(json, |it| it.as_str().map(String::from)));
        let is_words = default.is_some_and(|default| number::parse(&default).is_err())
            || self[text].pattern.as_ref().is_some_and(|pattern| !pattern.may_be_of_numbers());
        let is_ruled_out = is_words && self.language.has(Meaning::LibraryTypes);
        (is(number, JsonType::Number) && is_plain && !is_ruled_out).then_some((number, text))
    }

    /// Those of a value and of its items. Its properties have their own.
    pub(super) fn usages(&self, id: Id) -> Vec<Usage> {
        let mut found = Vec::new();
        for part in self.parts(id) {
            found.extend(self[part].usage.clone());
            for &item in self[part].prefix.iter().chain(&self[part].items) {
                found.extend(self.usages(item));
            }
        }
        found
    }
}

impl SchemaFile {
    /// Notes that a policy uses the whole of the subschema at a pointer.
    pub fn note_read(&self, pointer: &str) {
        if let Some(&id) = self.schema.by_pointer.get(pointer) {
            self.schema.usages(id).iter().for_each(Usage::note);
        }
        if let Some(shape) = self.shape_at(pointer) {
            shape.note_read();
        }
    }

    /// The file's document with any text allowed in each doubtful decimal that no policy has read, if there is one.
    pub fn with_unread_as_text(&self, document: &Node) -> Option<Node> {
        let unread = self.schema.subschemas.iter().filter(|own| own.usage.as_ref().is_some_and(|it| !it.is_noted()));
        let unions: HashSet<String> = unread.map(|own| format!("{}/anyOf", own.pointer)).collect();
        (!unions.is_empty()).then(|| reversed(document, "", &unions))
    }
}

fn reversed(node: &Node, pointer: &str, lists: &HashSet<String>) -> Node {
    let content = match &node.content {
        Content::List(items) if lists.contains(pointer) => Content::List(items.iter().rev().cloned().collect()),
        Content::List(items) => {
            let item = |(index, item)| reversed(item, &format!("{pointer}/{index}"), lists);
            Content::List(items.iter().enumerate().map(item).collect())
        }
        Content::Map(entries) => {
            let entry = |entry: &Entry| {
                let value = reversed(&entry.value, &format!("{pointer}{}", json::pointer_step(&entry.key)), lists);
                Entry { value, ..entry.clone() }
            };
            Content::Map(entries.iter().map(entry).collect())
        }
        Content::Scalar { .. } => return node.clone(),
    };
    Node { span: node.span, content }
}

impl Shape {
    /// Notes that a policy reads the value, and so all that is in it.
    pub(crate) fn note_read(&self) {
        if let Form::Checked(file) = &self.form {
            return file.note_read("");
        }
        if let Form::List(list) = &self.form {
            return list.item.note_read();
        }
        for object in self.objects() {
            object.usages.iter().for_each(|(_, usage)| usage.note());
            object.fields.iter().for_each(|field| field.shape.note_read());
        }
    }

    /// Notes that a policy reads a field of the value, or of its items.
    pub(crate) fn note_field_read(&self, name: &str) {
        for object in self.objects() {
            let of_field = object.usages.iter().filter(|(place, _)| object.fields[*place].name == name);
            of_field.for_each(|(_, usage)| usage.note());
        }
    }

    fn objects(&self) -> &[Arc<Object>] {
        match self.inner() {
            Form::Object(object) => std::slice::from_ref(object),
            Form::Union(union) => &union.variants,
            Form::List(list) => list.item.objects(),
            _ => &[],
        }
    }
}
