//! JSON Schema: the subset that Spine enforces, and the static type that a schema implies.
//!
//! Invariant: a value that validates also reads as the schema's shape, within the shape's sets,
//! unless a number in it does not fit. Proofs rest on that.

mod absent;
mod bound;
mod compiled;
mod decimals;
mod defaults;
mod example;
mod format;
mod generator;
mod joins;
mod keywords;
mod maps;
mod parse;
mod pattern;
mod shapes;
mod spelling;
mod typed;
mod usage;
mod validate;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use crate::Decimal;
use crate::diagnostic::{Diagnostics, Span};
use crate::document::Node;
use crate::domain::Cut;
use crate::language::Language;
use crate::shape::{Form, Scalar, Shape};

pub use compiled::{Check, MOST_STEPS};
pub use fancy_regex::Regex;
pub use format::Format;
pub(crate) use format::moments::parse as parse_moment;
pub use keywords::is_annotation;
pub use pattern::regex;
pub use spelling::matching;
pub use typed::FactTests;
pub use usage::Usage;

/// The subschemas of one file. The root is first, and no `$ref` leads in a circle.
#[derive(Debug)]
pub struct Schema {
    subschemas: Vec<Subschema>,
    by_pointer: HashMap<String, Id>,
    language: Language,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Id(usize);

#[derive(Debug)]
pub struct SchemaFile {
    /// The file's name, without its folder and extension.
    pub name: String,
    /// The schema as JSON.
    pub text: String,
    pub schema: Schema,
    pub root: Shape,
    /// The shape of each subschema that has been typed, by JSON pointer.
    pub shapes: Vec<(String, Shape)>,
}

#[derive(Debug, Default)]
struct Subschema {
    pointer: String,
    title: Option<String>,
    description: Option<String>,
    /// `default` as JSON, and where it is written.
    default: Option<(String, Span)>,
    /// The schema `false`.
    rejects_all: bool,
    types: Option<Vec<JsonType>>,
    /// `enum` and `const`. A value must be in each.
    allowed: Vec<Allowed>,
    low: Option<Cut>,
    high: Option<Cut>,
    multiple_of: Option<Decimal>,
    length: Counts,
    pattern: Option<pattern::Pattern>,
    format: Option<Format>,
    /// Whether it names a `format`, even one that any string has.
    has_format: bool,
    /// A tuple's places.
    prefix: Vec<Id>,
    /// Of each item after those.
    items: Option<Id>,
    item_count: Counts,
    unique_items: bool,
    properties: Vec<(String, Id)>,
    room_if_absent: OnceLock<Vec<usize>>,
    required: Vec<String>,
    additional: Option<Id>,
    /// `patternProperties`.
    patterned: Vec<(pattern::Pattern, Id)>,
    /// `propertyNames`.
    keys: Option<Id>,
    /// Pydantic describes the keys of `dict[IntEnum, X]` as the numbers that they spell.
    has_numbers_for_keys: bool,
    property_count: Counts,
    /// `$ref` and `allOf`.
    also: Vec<Id>,
    /// Whether its `allOf` has several parts, so that no one of them gives its type.
    is_intersection: bool,
    any_of: Vec<Id>,
    one_of: Vec<Id>,
    /// For Pydantic's decimals: the number branch, whose bounds hold for the string form too.
    decimal: Option<Id>,
    /// If its type depends on whether a policy reads it.
    usage: Option<Usage>,
}

#[derive(Debug)]
struct Allowed {
    /// As canonical JSON.
    values: Vec<String>,
    /// The same, if they are too many to go through for each item of a long list.
    many: Option<HashSet<String>>,
}

impl Allowed {
    const FEW: usize = 16;

    fn new(values: Vec<String>) -> Self {
        let many = (values.len() > Self::FEW).then(|| values.iter().cloned().collect());
        Self { values, many }
    }

    #[inline]
    fn contains(&self, json: &str) -> bool {
        match &self.many {
            Some(many) => many.contains(json),
            None => self.values.iter().any(|value| value == json),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Counts {
    min: usize,
    max: Option<usize>,
}

impl Counts {
    fn is_any(self) -> bool {
        self.min == 0 && self.max.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum JsonType {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

impl JsonType {
    const ALL: [Self; 7] =
        [Self::Null, Self::Boolean, Self::Integer, Self::Number, Self::String, Self::Array, Self::Object];

    fn name(self) -> &'static str {
        ["null", "boolean", "integer", "number", "string", "array", "object"][self as usize]
    }

    fn description(self) -> &'static str {
        ["null", "true or false", "an integer", "a number", "a string", "a list", "an object"][self as usize]
    }
}

impl std::ops::Index<Id> for Schema {
    type Output = Subschema;

    fn index(&self, id: Id) -> &Subschema {
        &self.subschemas[id.0]
    }
}

impl SchemaFile {
    pub fn check(name: &str, document: &Node, report: &mut Diagnostics) -> Option<Arc<Self>> {
        Self::check_in(Language::CURRENT, name, document, report)
    }

    pub fn check_in(language: Language, name: &str, document: &Node, report: &mut Diagnostics) -> Option<Arc<Self>> {
        let schema = Schema::check_in(language, document, report)?;
        let (root, shapes) = shapes::of(&schema, name, language, report)?;
        Some(Arc::new(Self { name: name.to_owned(), text: document.to_json(), schema, root, shapes }))
    }

    /// Whether reading the root's shape is all the validation that the file needs.
    pub fn is_just_an_enum(&self) -> bool {
        !self.root.nullable && matches!(self.root.form, Form::Scalar(Scalar::Enum(_), _))
    }

    pub fn shape_at(&self, pointer: &str) -> Option<&Shape> {
        self.shapes.iter().find(|(known, _)| known == pointer).map(|(_, shape)| shape)
    }
}
