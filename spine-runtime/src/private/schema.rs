//! A schema that generated code carries as text, and the values that have passed it.

use std::fmt;
use std::sync::OnceLock;

use spine_core::diagnostic::Diagnostics;
use spine_core::document::Node;
use spine_core::json::{self, Json};
use spine_core::read::{self, Faults};
use spine_core::schema;

use super::Reader;
use crate::{Error, ToJson};

/// It is parsed on first use, by the code that checked it at compile time.
pub struct Schema {
    text: &'static str,
    parsed: OnceLock<Option<schema::Schema>>,
}

impl Schema {
    pub const fn new(text: &'static str) -> Self {
        Self { text, parsed: OnceLock::new() }
    }

    fn get(&self, json: Json<'_>, faults: &mut Faults) -> Option<&schema::Schema> {
        let parse = || {
            schema::Schema::check(&Node::from_json(json::parse(self.text).ok()?.root(), 0), &mut Diagnostics::default())
        };
        self.parsed
            .get_or_init(parse)
            .as_ref()
            .or_else(|| faults.refuse(json, || "the compiled schema does not load, which is a bug in Spine".to_owned()))
    }

    pub(crate) fn validate_at(&self, pointer: &str, json: Json<'_>, faults: &mut Faults) -> Option<()> {
        self.get(json, faults)?.validate_at(pointer, json, faults)
    }

    pub fn read<T>(&self, json: Json<'_>, mut read: impl Reader<T>, faults: &mut Faults) -> Option<Validated<T>> {
        self.get(json, faults)?.validate(json, faults)?;
        Some(Validated { value: read(json, faults)?, source: json.source().into() })
    }

    /// The value is read back from its JSON, so that what is kept is what was validated.
    pub fn check<T: ToJson>(&self, value: &T, read: impl Reader<T>) -> Result<Validated<T>, Error> {
        read::from_bytes(crate::to_json(value).as_bytes(), |json, faults| self.read(json, read, faults))
    }
}

/// The JSON is kept, so that writing it again loses none of the keys that have no field.
#[derive(Clone)]
pub struct Validated<T> {
    value: T,
    source: Box<str>,
}

impl<T> Validated<T> {
    #[inline]
    pub fn get(&self) -> &T {
        &self.value
    }

    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T> ToJson for Validated<T> {
    fn write(&self, out: &mut String) {
        json::write_canonical_text(&self.source, out);
    }
}

impl<T: PartialEq> PartialEq for Validated<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for Validated<T> {}

impl<T: fmt::Debug> fmt::Debug for Validated<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
