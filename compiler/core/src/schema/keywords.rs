//! Which keywords Spine enforces, which only annotate, and what to say of the rest.

use crate::diagnostic::{Code, Diagnostic};
use crate::document::Entry;
use crate::text;

pub const ENFORCED: [&str; 31] = [
    "type",
    "default",
    "enum",
    "const",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "items",
    "prefixItems",
    "minItems",
    "maxItems",
    "uniqueItems",
    "properties",
    "required",
    "additionalProperties",
    "patternProperties",
    "propertyNames",
    "minProperties",
    "maxProperties",
    "$ref",
    "$defs",
    "definitions",
    "allOf",
    "anyOf",
    "oneOf",
];

/// They are enforced on numbers only.
pub const PYDANTIC_BOUNDS: [&str; 5] = ["ge", "gt", "le", "lt", "multiple_of"];

const ANNOTATIONS: [&str; 13] = [
    "title",
    "description",
    "$comment",
    "examples",
    "example",
    "deprecated",
    "readOnly",
    "writeOnly",
    "discriminator",
    "contentMediaType",
    "contentEncoding",
    "contentSchema",
    "markdownDescription",
];

const DRAFTS: [&str; 3] =
    ["json-schema.org/draft/2020-12/schema", "json-schema.org/draft/2019-09/schema", "json-schema.org/draft-07/schema"];

pub fn is_annotation(key: &str) -> bool {
    ANNOTATIONS.contains(&key) || key.starts_with("x-")
}

pub fn is_known_draft(uri: &str) -> bool {
    uri.trim_end_matches('#').split_once("://").is_some_and(|(_, rest)| DRAFTS.contains(&rest))
}

pub fn refuse(entry: &Entry) -> Diagnostic {
    let key = &*entry.key;
    let help = match (key, text::nearest(key, ENFORCED.into_iter().chain(ANNOTATIONS))) {
        ("nullable", _) => "add \"null\" to `type`, as in [\"string\", \"null\"]".to_owned(),
        ("$id" | "$anchor" | "$dynamicAnchor" | "$dynamicRef", _) => {
            "refer to subschemas by JSON pointer, as in \"#/$defs/name\"".to_owned()
        }
        ("$schema", _) => "name draft 2020-12 or draft 7, once, at the top of the file".to_owned(),
        ("items" | "additionalItems", _) => {
            "list a tuple's places under `prefixItems`, and give `items` one schema for the rest".to_owned()
        }
        _ if PYDANTIC_BOUNDS.contains(&key) => {
            "it is enforced on numbers only: remove it, and give the column that reads the value a `range`".to_owned()
        }
        (_, Some(near)) => format!("did you mean `{near}`?"),
        _ => "remove it and decide the matter in a table, or start its name with `x-` if it is only a note".to_owned(),
    };
    Diagnostic::new(
        Code::UnsupportedKeyword,
        entry.key_span,
        format!("Spine does not enforce this use of `{key}`"),
        help,
    )
}
