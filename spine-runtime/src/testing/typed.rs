//! From YAML to JSON by the type that will read it, so that an unquoted `1.10` can be text.
//!
//! A value that does not fit its type is passed on as it is, for the reader to refuse.

use spine_core::document::{Content, Entry, Node};
use spine_core::shape::{Form, Object, Scalar, Shape};
use spine_core::{json, number};

pub(super) fn facts(entries: &[Entry], facts: &Object) -> String {
    json::written(|out| write_object(entries, Some(facts), out))
}

pub(super) fn value(node: &Node, shape: Option<&Shape>) -> String {
    json::written(|out| write(node, shape, out))
}

/// A person's answer at a node that has these outputs.
pub(super) fn answer(node: &Node, outputs: &Object) -> String {
    let members = node.entries().unwrap_or_default().iter().map(|entry| (&*entry.key, entry));
    json::written(|out| {
        json::write_object(members, out, |Entry { key, value, .. }, out| match (&**key, value.entries()) {
            ("outputs", Ok(entries)) => write_object(entries, Some(outputs), out),
            ("accept", _) => write(value, Some(&Shape::scalar(Scalar::Boolean)), out),
            _ => write(value, Some(&Shape::scalar(Scalar::String)), out),
        });
    })
}

fn write(node: &Node, shape: Option<&Shape>, out: &mut String) {
    match (&node.content, shape.map(Shape::inner)) {
        (Content::Scalar { text, quoted: false, .. }, Some(Form::Scalar(scalar, _))) if !node.is_null() => {
            match (scalar, node.boolean(), number::parse(text)) {
                (scalar, ..) if scalar.is_text() => json::write_string(text, out),
                (Scalar::Boolean, Ok(value), _) => out.push_str(if value { "true" } else { "false" }),
                (.., Ok(value)) => number::write(value, out),
                _ => node.write_json(out),
            }
        }
        (Content::List(items), Some(Form::List(list))) => {
            json::write_array(items.iter(), out, |item, out| write(item, Some(&list.item), out));
        }
        (Content::Map(entries), Some(Form::Object(object))) => write_object(entries, Some(object), out),
        (Content::Map(entries), Some(Form::Union(union))) => {
            let tag = node.get(&union.tag).and_then(|tag| tag.text().ok());
            let variant = union.tags.words.iter().position(|word| Some(&**word) == tag);
            write_object(entries, variant.map(|variant| &*union.variants[variant]), out);
        }
        _ => node.write_json(out),
    }
}

fn write_object(entries: &[Entry], object: Option<&Object>, out: &mut String) {
    json::write_object(entries.iter().map(|entry| (&*entry.key, entry)), out, |entry, out| {
        let field = object.and_then(|object| Some(&object.fields[object.position(&entry.key)?]));
        write(&entry.value, field.map(|field| &field.shape), out);
    });
}
