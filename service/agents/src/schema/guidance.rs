//! A schema that no dialect can hold, kept as close to its text as servers allow.
//!
//! llama.cpp builds a grammar even from a schema that is not strict. A keyword that would break the
//! grammar gets an `x-` before its name, which a model still reads.

use spine_core::json::{self, Json, Kind, ObjectWriter};

use super::dialect::{Dialect, Treatment};

/// `moved_to` is the pointer at which the schema will stand, which its references must follow.
pub fn write(schema: Json<'_>, moved_to: &str, out: &mut String) {
    let write = |schema: Json<'_>, out: &mut String| write(schema, moved_to, out);
    match schema.kind() {
        Kind::Object => {}
        Kind::Array => return json::write_array(schema.items(), out, write),
        _ => return out.push_str(schema.source()),
    }
    let mut object = ObjectWriter::new(out);
    for (key, value) in schema.members().map(|(key, value)| (key.string(), value)) {
        match &*key {
            "$ref" => match value.as_str().as_deref().and_then(|target| target.strip_prefix('#')) {
                Some(pointer) => object.string(&key, &format!("#{moved_to}{pointer}")),
                None => object.raw(&key, value.source()),
            },
            "properties" | "patternProperties" | "$defs" | "definitions" => {
                let named = value.members().map(|(name, schema)| (name.string(), schema));
                json::write_object(named, object.key(&key), write);
            }
            "enum" | "const" | "default" | "examples" => object.raw(&key, value.source()),
            "pattern" | "minLength" | "maxLength" | "minItems" | "maxItems" => {
                match Dialect::OLLAMA.treatment(&key, value) {
                    Some(Treatment::Send(value)) => object.raw(&key, &value),
                    _ => object.raw(&format!("x-{key}"), value.source()),
                }
            }
            _ => write(value, object.key(&key)),
        }
    }
    object.end();
}
