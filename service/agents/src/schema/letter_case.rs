//! Restoring the letter case of `enum` and `const` strings, which Anthropic does not guarantee.
//!
//! A string is replaced only where exactly one value fits. Every other byte stays, and the gate judges the result.

use std::collections::BTreeMap;

use spine_core::json::{self, Json, Kind};

use super::keywords::follow;

/// These two end a schema that refers to itself, or whose unions multiply.
const DEEPEST: usize = 256;
const MOST_STEPS: usize = 4_000_000;

/// The right spelling, by where the wrong one starts and ends in the answer.
type Edits = BTreeMap<(usize, usize), String>;

pub fn restore(mut answer: String, schema: Json<'_>) -> String {
    let mut matcher = Matcher { root: schema, depth: 0, steps: 0, has_given_up: false };
    let edits = json::parse(&answer).ok().and_then(|tape| matcher.edits(schema, tape.root()));
    let Some(edits) = edits.filter(|_| !matcher.has_given_up) else { return answer };
    let mut restored = String::with_capacity(answer.len());
    let mut copied = 0;
    for ((start, end), spelling) in edits {
        restored += &answer[copied..start];
        restored += &spelling;
        copied = end;
    }
    answer.replace_range(..copied, &restored);
    answer
}

struct Matcher<'a> {
    root: Json<'a>,
    depth: usize,
    steps: usize,
    has_given_up: bool,
}

impl<'a> Matcher<'a> {
    /// `None` if the value has another shape, whatever its letter case. Bounds and patterns are not looked at.
    fn edits(&mut self, schema: Json<'a>, value: Json<'_>) -> Option<Edits> {
        self.steps += 1;
        self.has_given_up |= self.depth >= DEEPEST || self.steps > MOST_STEPS;
        if self.has_given_up || schema.as_bool() == Some(false) {
            return None;
        }
        self.depth += 1;
        let edits = self.keywords(schema, value);
        self.depth -= 1;
        edits
    }

    fn keywords(&mut self, schema: Json<'a>, value: Json<'_>) -> Option<Edits> {
        let mut edits = self.children(schema, value)?;
        for (keyword, argument) in schema.members() {
            match &*keyword.string() {
                "type" if !has_type(value, argument) => return None,
                "required" if lacks_any(value, argument) => return None,
                "const" => edits.extend(literal(&[argument], value)?),
                "enum" => edits.extend(literal(&argument.items().collect::<Vec<_>>(), value)?),
                "$ref" => edits.extend(self.edits(follow(&argument.as_str()?, self.root)?, value)?),
                "anyOf" | "oneOf" => edits.extend(self.union(argument, value)?),
                "allOf" => {
                    for part in argument.items() {
                        edits.extend(self.edits(part, value)?);
                    }
                }
                _ => {}
            }
        }
        Some(edits)
    }

    fn children(&mut self, schema: Json<'a>, value: Json<'_>) -> Option<Edits> {
        let mut edits = Edits::new();
        for (name, member) in value.members() {
            let described = schema.get("properties").and_then(|properties| properties.get(&name.string()));
            if let Some(schema) = described.or(schema.get("additionalProperties")) {
                edits.extend(self.edits(schema, member)?);
            }
        }
        let mut prefix = schema.get("prefixItems").into_iter().flat_map(Json::items);
        for item in value.items() {
            if let Some(schema) = prefix.next().or(schema.get("items")) {
                edits.extend(self.edits(schema, item)?);
            }
        }
        Some(edits)
    }

    /// Branches that fit in different ways leave the value as it is.
    fn union(&mut self, branches: Json<'a>, value: Json<'_>) -> Option<Edits> {
        let mut fitting: Vec<_> = branches.items().filter_map(|branch| self.edits(branch, value)).collect();
        let last = fitting.pop()?;
        Some(if fitting.iter().all(|other| *other == last) { last } else { Edits::new() })
    }
}

fn literal(allowed: &[Json<'_>], value: Json<'_>) -> Option<Edits> {
    let written = value.canonical();
    if allowed.iter().any(|literal| literal.canonical() == written) {
        return Some(Edits::new());
    }
    let lowered = value.as_str()?.to_lowercase();
    let words = allowed.iter().filter_map(|literal| literal.as_str());
    let mut fitting = words.filter(|word| word.to_lowercase() == lowered);
    let first = fitting.next()?;
    if fitting.any(|other| other != first) {
        return Some(Edits::new());
    }
    let place = value.range();
    Some(Edits::from([((place.start, place.end), json::quoted(&first))]))
}

fn has_type(value: Json<'_>, declared: Json<'_>) -> bool {
    let names: &[&str] = match value.kind() {
        Kind::Null => &["null"],
        Kind::Boolean => &["boolean"],
        Kind::Number => &["number", "integer"],
        Kind::String => &["string"],
        Kind::Array => &["array"],
        Kind::Object => &["object"],
    };
    // YAML's unquoted `null` names that type too.
    let is_named = |ty: Json<'_>| ty.as_str().map_or(ty.is_null() && value.is_null(), |ty| names.contains(&&*ty));
    is_named(declared) || declared.items().any(is_named)
}

fn lacks_any(value: Json<'_>, required: Json<'_>) -> bool {
    let mut names = required.items().filter_map(Json::as_str);
    value.kind() == Kind::Object && names.any(|name| value.get(&name).is_none())
}
