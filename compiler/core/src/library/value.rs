//! The value of a constant, from its YAML and back to JSON.

use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic};
use crate::document::{Content, Entry, Node};
use crate::feel::check::temporal_literal;
use crate::feel::expr::Type;
use crate::feel::functions::Builtin;
use crate::json;
use crate::language::Language;
use crate::number::{self, ParseError};
use crate::table::refuse_split_number;
use crate::value::Value;
use crate::zone::{self, Zones};

/// JSON has no dates, times or durations. As in FEEL, this marks the text of one.
pub(super) const TEMPORAL: &str = "@";

/// With its type as an item or a field, which is optional for a null.
pub(super) fn read(node: &Node) -> Result<(Value, Type), Diagnostic> {
    match &node.content {
        _ if node.is_null() => Ok((Value::Null, Type::Null.or_null(true))),
        Content::Scalar { text, quoted: true, .. } => Ok(((**text).into(), Type::String)),
        Content::Scalar { text, .. } => plain(text, node),
        Content::List(items) => list(items),
        Content::Map(entries) => match &entries[..] {
            [only] if &*only.key == TEMPORAL => {
                let read = |language| temporal(only.value.text()?, &only.value, language);
                read(Language::First).or_else(|_| read(Language::CURRENT))
            }
            _ => context(entries),
        },
    }
}

fn plain(text: &str, node: &Node) -> Result<(Value, Type), Diagnostic> {
    if let Ok(truth) = node.boolean() {
        return Ok((truth.into(), Type::Boolean));
    }
    match number::parse(text) {
        Ok(number) => return Ok((number.normalize().into(), Type::Number)),
        Err(ParseError::DoesNotFit) => return Err(node.expected("a number", number::FITS)),
        Err(ParseError::Malformed) => {}
    }
    // Text that only FEEL reads as a time, such as one with a zone, is a time only under `@`.
    if let Ok(temporal) = temporal(text, node, Language::First) {
        return Ok(temporal);
    }
    // `1,000`, `20%` and `2027-02-30` are slips, and would otherwise pass for text.
    if text.contains(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic) {
        let help = "write a number as 1000.50 and a date as YYYY-MM-DD, or put text in quotes";
        return Err(node.expected("a number, a date or text", help));
    }
    Ok((text.into(), Type::String))
}

fn temporal(text: &str, node: &Node, language: Language) -> Result<(Value, Type), Diagnostic> {
    let literal =
        temporal_literal(Builtin::At, text, &(0..text.len()), language).map_err(|problem| problem.within(node))?;
    Ok((literal.as_literal().cloned().unwrap_or(Value::Null), literal.ty))
}

fn list(nodes: &[Node]) -> Result<(Value, Type), Diagnostic> {
    refuse_split_number(nodes)?;
    let (mut items, mut ty) = (Vec::new(), Type::Null);
    for node in nodes {
        let (item, own) = read(node)?;
        ty = alike(&ty, &own, node, "the items before it are")?;
        items.push(item);
    }
    Ok((Value::list(items), Type::List(ty.into())))
}

fn context(entries: &[Entry]) -> Result<(Value, Type), Diagnostic> {
    let field = |entry: &Entry| Ok((entry.key.clone(), read(&entry.value)?));
    let mut fields: Vec<(Arc<str>, (Value, Type))> = entries.iter().map(field).collect::<Result<_, Diagnostic>>()?;
    fields.sort_by(|a, b| a.0.cmp(&b.0));
    let ty = Type::context(fields.iter().map(|(name, (_, ty))| (&**name, ty.clone())));
    Ok((Value::Context(fields.into_iter().map(|(name, (value, _))| (name, value)).collect()), ty))
}

/// The type of both. `others` says what has the first, as in "its other values are".
pub(super) fn alike(so_far: &Type, own: &Type, node: &Node, others: &str) -> Result<Type, Diagnostic> {
    so_far.join(own).ok_or_else(|| {
        let help = "give them one type; a code such as 007 or a date that is only text needs quotes";
        Diagnostic::new(Code::TypeMismatch, node.span, format!("this is {own}, and {others} {so_far}"), help)
    })
}

/// Of the text that `write` gave, for a value in these zones.
pub fn value_from_json(text: &str, zones: Zones) -> Option<Value> {
    let node = Node::from_json(json::parse(text).ok()?.root(), 0);
    let (read, _) = zone::gather(Some(zones), || read(&node));
    read.ok().map(|(value, _)| value)
}

/// What `read` gives the same value and type for.
pub fn write(value: &Value, slot: &Type, out: &mut String) {
    let ty = slot.split().0;
    match value {
        Value::List(items) => {
            json::write_array(items.iter(), out, |item, out| write(item, ty.item().unwrap_or(ty), out));
        }
        Value::Context(fields) => {
            let typed = fields.iter().map(|(name, field)| (name, (field, ty.field(name).unwrap_or(ty))));
            json::write_object(typed, out, |(field, ty), out| write(field, ty, out));
        }
        Value::Number(days) if *ty == Type::Days => {
            let sign = if days.is_sign_negative() { "-" } else { "" };
            let text = format!("{sign}P{}D", days.abs().normalize());
            json::write_object([(TEMPORAL, text.as_str())], out, json::write_string);
        }
        Value::Temporal(duration) if *ty == Type::Duration && !duration.to_string().contains('T') => {
            // Whole days would be read back as that type.
            let text = format!("{duration}T0S");
            json::write_object([(TEMPORAL, text.as_str())], out, json::write_string);
        }
        Value::Date(_) | Value::Temporal(_) => json::write_object([(TEMPORAL, value)], out, Value::write_json),
        _ => value.write_json(out),
    }
}
