//! The schema that a provider is sent. The gate still enforces the original.
//!
//! A rewritten schema may allow more than the gate does, and then says the rest in words. It never
//! forces an answer that the gate refuses, and never shuts out a value that the gate describes.
//! Where that cannot be done, the schema is sent for guidance only.

mod dialect;
mod guidance;
mod keywords;
mod letter_case;
mod pattern;
mod rewrite;

pub use dialect::Dialect;
pub use letter_case::restore as restore_letter_case;
use spine_core::json::{self, Json};

/// The one property of the object that stands in for a schema of something else.
const WRAPPER: &str = "answer";

pub struct Adapted {
    pub json: String,
    /// Whether the provider's constrained decoding takes it.
    pub is_strict: bool,
    is_wrapped: bool,
}

impl Adapted {
    pub fn new(schema: Json<'_>, dialect: &Dialect) -> Self {
        let rewritten = rewrite::rewrite(schema, dialect);
        let is_strict = rewritten.is_some();
        let guidance = |moved_to: &str| json::written(|out| guidance::write(schema, moved_to, out));
        let json = rewritten.unwrap_or_else(|| guidance(""));
        let is_wrapped = dialect.needs_object_at_root && !is_object(&json);
        if !is_wrapped {
            return Self { json, is_strict, is_wrapped };
        }
        let inner = if is_strict { json } else { guidance(&format!("/properties/{WRAPPER}")) };
        let json = format!(
            r#"{{"type":"object","properties":{{"{WRAPPER}":{inner}}},"required":["{WRAPPER}"],"additionalProperties":false}}"#
        );
        Self { json, is_strict, is_wrapped }
    }

    /// The answer to the original schema. Text of any other shape is left for the gate to refuse.
    pub fn answer(&self, text: String) -> String {
        let unwrapped = || {
            let tape = json::parse(&text).ok()?;
            let only = tape.root().get(WRAPPER).filter(|_| tape.root().members().count() == 1)?;
            Some(only.source().to_owned())
        };
        self.is_wrapped.then(unwrapped).flatten().unwrap_or(text)
    }
}

fn is_object(schema: &str) -> bool {
    json::parse_to_depth(schema, rewrite::DEEPEST * 4).is_ok_and(|tape| {
        let root = tape.root();
        root.get("type").and_then(Json::as_str).as_deref() == Some("object")
            && ["anyOf", "oneOf", "allOf", "enum"].iter().all(|keyword| root.get(keyword).is_none())
    })
}
