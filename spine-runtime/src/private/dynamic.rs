//! What generated code calls to compute strings, and lists and contexts whose items it does not keep as they are.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::sync::{Arc, OnceLock};

use spine_core::feel::functions::Argument;
use spine_core::feel::ops::Failure;
use spine_core::feel::pattern;
use spine_core::temporal::{Temporal, Unit};
use spine_core::value::Value;
use spine_core::zone::{self, Zone, Zones};

use super::{Faults, Json, Reader};
use crate::Decimal;

/// Keeps computed values alive until the evaluation ends. It allocates only when it is first used.
#[derive(Default)]
pub struct Arena {
    values: OnceCell<typed_arena::Arena<Value>>,
    /// Most evaluations compute no more than one string, which needs no room but its own.
    first_text: OnceCell<String>,
}

impl Arena {
    pub fn keep(&self, value: Value) -> &Value {
        self.values.get_or_init(typed_arena::Arena::new).alloc(value)
    }

    #[inline]
    pub fn text<'a>(&'a self, text: impl Into<Cow<'a, str>>) -> &'a str {
        match text.into() {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) if self.first_text.get().is_none() => self.first_text.get_or_init(|| text),
            Cow::Owned(text) => self.keep(text.into()).as_str().unwrap_or_default(),
        }
    }
}

/// What a loop computes in the first turn that needs it.
#[derive(Default)]
pub struct Kept {
    value: OnceCell<Value>,
    is_paid: Cell<bool>,
}

impl Kept {
    /// For a list of facts, which some turns read where it lies: whether this is the first to read it.
    #[inline]
    pub fn is_first(&self) -> bool {
        !self.is_paid.replace(true)
    }

    #[inline]
    pub fn get(&self) -> Option<Value> {
        self.value.get().cloned()
    }

    /// Gives the value back.
    pub fn keep(&self, value: Value) -> Value {
        self.value.get_or_init(|| value).clone()
    }
}

#[inline]
pub fn take<'a, T: Argument<'a>>(value: &'a Value) -> Result<T, Failure> {
    T::take(value).ok_or(Failure::Mistyped)
}

#[inline]
pub fn required<T>(value: Option<T>) -> Result<T, Failure> {
    value.ok_or(Failure::Null)
}

pub const fn temporal(unit: Unit, amount: Decimal, offset: Option<i32>) -> Temporal {
    Temporal { unit, amount, offset, zone: None }
}

/// A time zone's name and rules. They are read on first use.
pub struct EmbeddedZone(&'static str, &'static str, OnceLock<Zone>);

impl EmbeddedZone {
    pub const fn new(name: &'static str, rules: &'static str) -> Self {
        Self(name, rules, OnceLock::new())
    }

    #[inline]
    pub fn get(&self) -> Zone {
        *self.2.get_or_init(|| Zone::with_rules(self.0, self.1).expect("the compiler wrote it"))
    }
}

/// The reader of an output whose times may be in these zones.
pub fn in_zones<T, const N: usize>(zones: [Zone; N], mut read: impl Reader<T>) -> impl Reader<T> {
    move |json: Json<'_>, faults: &mut Faults| zone::reading(Zones::from_iter(zones), || read(json, faults))
}

/// A list or a context from a library. It is read on first use.
pub struct Constant(&'static str, OnceLock<Value>);

impl Constant {
    pub const fn new(json: &'static str) -> Self {
        Self(json, OnceLock::new())
    }

    #[inline]
    pub fn get(&self) -> Value {
        self.get_in(&[])
    }

    #[inline]
    pub fn get_in(&self, zones: &[Zone]) -> Value {
        let zones = || zones.iter().copied().collect();
        let read = || spine_core::library::value_from_json(self.0, zones()).expect("the compiler wrote it");
        self.1.get_or_init(read).clone()
    }
}

/// The pattern of a `matches` or a `replace`, with its flags. It is compiled on first use.
pub struct Pattern(&'static str, &'static str, OnceLock<Option<Arc<pattern::Pattern>>>);

impl Pattern {
    pub const fn new(pattern: &'static str, flags: &'static str) -> Self {
        Self(pattern, flags, OnceLock::new())
    }

    #[inline]
    pub fn get(&self) -> Result<&pattern::Pattern, Failure> {
        self.2.get_or_init(|| pattern::compiled(self.0, self.1).ok()).as_deref().ok_or(Failure::Mistyped)
    }
}
