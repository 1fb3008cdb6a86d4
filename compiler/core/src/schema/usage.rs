//! Values that are typed only if a policy reads them, since the type takes less than the schema does.
//!
//! One is a decimal that may be `float | str`. The other is zod's duration, which may count months. Each is typed at
//! first, and [noted](Usage) if a policy reads it. The rest are then respelt as text, and the policy is checked again.
//! So the choice is in the schema's text, where snapshots and generated code find it.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Id, Schema, SchemaFile};
use crate::document::{Content, Entry, Node};
use crate::json;
use crate::shape::{Form, Object, Shape};

/// Whether a policy reads the value.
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

    /// The file's document with each such value that no policy has read left as text, if there is one.
    pub fn with_unread_as_text(&self, document: &Node) -> Option<Node> {
        let unread = self.schema.subschemas.iter().filter(|own| own.usage.as_ref().is_some_and(|it| !it.is_noted()));
        let keywords: HashSet<String> = unread
            .map(|own| format!("{}/{}", own.pointer, if own.decimal.is_some() { "anyOf" } else { "format" }))
            .collect();
        if keywords.is_empty() { None } else { respelt(document, "", &keywords) }
    }
}

/// An `anyOf` is reversed, which no decimal's is. A `format` is dropped, since zod's pattern says as much.
fn respelt(node: &Node, pointer: &str, keywords: &HashSet<String>) -> Option<Node> {
    let content = match &node.content {
        Content::List(items) if keywords.contains(pointer) => Content::List(items.iter().rev().cloned().collect()),
        Content::List(items) => {
            let item = |(index, item)| respelt(item, &format!("{pointer}/{index}"), keywords);
            Content::List(items.iter().enumerate().filter_map(item).collect())
        }
        Content::Map(entries) => {
            let entry = |entry: &Entry| {
                let value = respelt(&entry.value, &format!("{pointer}{}", json::pointer_step(&entry.key)), keywords)?;
                Some(Entry { value, ..entry.clone() })
            };
            Content::Map(entries.iter().filter_map(entry).collect())
        }
        Content::Scalar { .. } => return (!keywords.contains(pointer)).then(|| node.clone()),
    };
    Some(Node { span: node.span, content })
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
