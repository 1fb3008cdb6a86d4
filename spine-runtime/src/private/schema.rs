//! The values that have passed a schema, and what generated code tests them with.
//!
//! Generated tests accept a value or pass it on. The schema's text then decides, and finds the faults.

use std::fmt;
use std::sync::OnceLock;

use spine_core::budget::Charge;
use spine_core::diagnostic::Diagnostics;
use spine_core::document::Node;
use spine_core::json::{self, Cursor, Json};
use spine_core::read::{self, Faults};
use spine_core::schema;

use super::{Reader, ToValue};
use crate::{Error, FromJson, ToJson};

/// Longer lists are left to the validator, which hashes their items.
const MOST_COMPARED: usize = 32;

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

    pub fn reader<T>(&self, mut read: impl Reader<T>) -> impl Reader<Validated<T>> {
        move |json: Json<'_>, faults: &mut Faults| {
            self.get(json, faults)?.validate(json, faults)?;
            Some(Validated { value: read(json, faults)?, source: Some(json.source().into()) })
        }
    }
}

/// The type of a schema file, with its generated test.
pub trait Tested<T> {
    /// Whether the value is certain to be valid.
    fn is_valid(value: &T) -> bool;
}

/// A value that was built by hand.
#[inline]
pub fn validated<S: Tested<T> + FromJson, T: ToJson>(value: T, seal: fn(Validated<T>) -> S) -> Result<S, Error> {
    if S::is_valid(&value) { Ok(seal(Validated { value, source: None })) } else { by_its_json(value) }
}

/// It is read back from its JSON, so that what is kept is what was validated.
#[cold]
#[inline(never)]
fn by_its_json<S: FromJson>(value: impl ToJson) -> Result<S, Error> {
    read::from_bytes(crate::to_json(&value).as_bytes(), S::read)
}

#[inline]
pub fn scan_valid<S: Tested<T>, T: FromJson>(cursor: &mut Cursor<'_>) -> Option<Validated<T>> {
    let (value, source) = cursor.with_source(T::scan)?;
    S::is_valid(&value).then(|| Validated { value, source: source.map(Box::from) })
}

#[inline]
pub fn is_within_limits(value: &impl ToValue, most_steps: u64) -> bool {
    value.steps(Charge::Whole) <= most_steps
}

#[inline]
pub fn are_distinct<T: PartialEq>(items: &[T]) -> bool {
    items.len() <= MOST_COMPARED && (1..items.len()).all(|at| !items[..at].contains(&items[at]))
}

/// A schema's `pattern`. It is compiled on first use.
pub struct SchemaPattern(&'static str, OnceLock<Option<schema::Regex>>);

impl SchemaPattern {
    pub const fn new(source: &'static str) -> Self {
        Self(source, OnceLock::new())
    }

    pub fn matches(&self, text: &str) -> bool {
        let regex = self.1.get_or_init(|| schema::regex(self.0).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(text).unwrap_or(false))
    }
}

#[derive(Clone)]
pub struct Validated<T> {
    value: T,
    /// The JSON that it came from, if that may hold more, such as keys that have no field.
    source: Option<Box<str>>,
}

impl<T> Validated<T> {
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T> std::ops::Deref for Validated<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: ToJson> ToJson for Validated<T> {
    fn write(&self, out: &mut String) {
        match &self.source {
            Some(source) => json::write_canonical_text(source, out),
            None => self.value.write(out),
        }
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
