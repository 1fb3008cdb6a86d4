//! A user's schema file, rewritten to stand inside the OpenAPI document.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use spine_core::json::{self, Json, Kind, ObjectWriter};
use spine_core::schema::SchemaFile;

const IN_FRAGMENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'$').remove(b'~').remove(b'-').remove(b'_').remove(b'.');

/// Each `$ref` then starts from `base`, which is where the file will stand.
pub fn file(file: &SchemaFile, base: &str) -> String {
    // Its depth was limited when the file was read.
    let tape = json::parse_to_depth(&file.text, usize::MAX).expect("a checked schema is JSON");
    json::written(|out| subschema(tape.root(), base, out))
}

/// It goes by keyword, since a `$ref` that is a property's name, or is inside a `default`, is only data.
fn subschema(schema: Json<'_>, base: &str, out: &mut String) {
    if schema.kind() != Kind::Object {
        return out.push_str(schema.source());
    }
    let inner = |schema: Json<'_>, out: &mut String| subschema(schema, base, out);
    let mut object = ObjectWriter::new(out);
    for (key, value) in schema.members() {
        let key = key.string();
        match &*key {
            // They would change what a `$ref` starts from, and the dialect.
            "$id" | "$schema" => {}
            // Spine neither checks nor enforces these, so they may point anywhere.
            "discriminator" | "contentSchema" => {}
            "$ref" => object.string(&key, &rebased(&value.string(), base)),
            // A tuple in draft 7, as OpenAPI's draft has it.
            "items" if value.kind() == Kind::Array => {
                json::write_array(value.items(), object.key("prefixItems"), inner)
            }
            "additionalItems" => inner(value, object.key("items")),
            "items" | "additionalProperties" | "propertyNames" => inner(value, object.key(&key)),
            "allOf" | "anyOf" | "oneOf" | "prefixItems" => json::write_array(value.items(), object.key(&key), inner),
            "properties" | "patternProperties" | "$defs" | "definitions" => {
                let named = value.members().map(|(name, schema)| (name.string(), schema));
                json::write_object(named, object.key(&key), inner);
            }
            // Spine takes a bare null for the type's name.
            "type" => object.raw(&key, &value.source().replace("\"null\"", "null").replace("null", "\"null\"")),
            _ => object.raw(&key, value.source()),
        }
    }
    object.end();
}

/// Spine takes a pointer with or without its percent escapes, and other readers need them.
fn rebased(reference: &str, base: &str) -> String {
    let pointer: Vec<u8> = percent_decode_str(reference.trim_start_matches('#')).collect();
    format!("{base}{}", percent_encode(&pointer, IN_FRAGMENT))
}
