//! The part of JSON Schema that each provider's constrained decoding takes.

use spine_core::json::{self, Json};

use super::pattern::{self, MOST_REPETITIONS};

pub struct Dialect {
    /// Whether bounds, counts and simple patterns are taken.
    takes_bounds: bool,
    formats: &'static [&'static str],
    pub needs_object_at_root: bool,
    pub requires_every_property: bool,
    /// OpenAI refuses an `enum` with no `type`, and Anthropic's SDK sends it with none.
    pub types_its_enums: bool,
    most: Size,
}

/// What the providers count in a schema.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub properties: usize,
    pub optional_properties: usize,
    pub unions: usize,
    pub enum_values: usize,
    pub nesting: usize,
}

const UNLIMITED: Size = Size {
    properties: usize::MAX,
    optional_properties: usize::MAX,
    unions: usize::MAX,
    enum_values: usize::MAX,
    nesting: usize::MAX,
};

impl Dialect {
    pub const ANTHROPIC: Self = Self {
        takes_bounds: false,
        formats: &["date", "date-time", "time", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"],
        needs_object_at_root: true,
        requires_every_property: false,
        types_its_enums: false,
        most: Size { optional_properties: 24, unions: 16, ..UNLIMITED },
    };
    pub const OPENAI: Self = Self {
        takes_bounds: true,
        formats: &["date", "date-time", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"],
        needs_object_at_root: true,
        requires_every_property: true,
        types_its_enums: true,
        most: Size { properties: 5000, enum_values: 1000, nesting: 10, ..UNLIMITED },
    };
    pub const OPENAI_FINE_TUNED: Self = Self { takes_bounds: false, formats: &[], ..Self::OPENAI };
    pub const AZURE: Self =
        Self { most: Size { properties: 100, enum_values: 500, nesting: 5, ..UNLIMITED }, ..Self::OPENAI_FINE_TUNED };
    pub const OLLAMA: Self = Self {
        takes_bounds: true,
        formats: &["date", "date-time", "time", "uuid"],
        needs_object_at_root: false,
        requires_every_property: false,
        types_its_enums: true,
        most: UNLIMITED,
    };

    pub fn fits(&self, size: Size) -> bool {
        size.properties <= self.most.properties
            && size.optional_properties <= self.most.optional_properties
            && size.unions <= self.most.unions
            && size.enum_values <= self.most.enum_values
            && size.nesting <= self.most.nesting
    }

    /// What to do with a keyword that only narrows a value, or `None` if it is no such keyword.
    pub fn treatment(&self, keyword: &str, value: Json<'_>) -> Option<Treatment> {
        let is_taken = match keyword {
            "format" => value.as_str().is_some_and(|format| self.formats.contains(&&*format)),
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => self.takes_bounds,
            "minLength" | "maxLength" | "minItems" | "maxItems" => {
                self.takes_bounds && value.as_number().is_some_and(|count| count <= MOST_REPETITIONS.into())
            }
            "pattern" => {
                let pattern = pattern::portable(&value.as_str()?).filter(|_| self.takes_bounds);
                return Some(pattern.map_or(Treatment::Describe, |pattern| Treatment::Send(json::quoted(&pattern))));
            }
            "uniqueItems" | "default" | "examples" | "example" => false,
            _ => return None,
        };
        Some(if is_taken { Treatment::Send(value.source().to_owned()) } else { Treatment::Describe })
    }
}

pub enum Treatment {
    /// With this JSON as its value.
    Send(String),
    Describe,
}
