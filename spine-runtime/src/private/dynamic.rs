//! What generated code calls to compute strings, lists and contexts, and to go through several hits.

use std::borrow::Cow;
use std::cell::OnceCell;

use spine_core::error::Site;
use spine_core::feel::functions::Argument;
use spine_core::feel::ops::Failure;
use spine_core::index::bits::Policy;
use spine_core::table::{Aggregation, Total};
use spine_core::temporal::{Temporal, Unit};
use spine_core::value::Value;

use super::TableOutputs;
use crate::{Date, Decimal, Error, RawJson};

/// Keeps computed values alive until the evaluation ends. It allocates only when it is first used.
#[derive(Default)]
pub struct Arena(OnceCell<typed_arena::Arena<Value>>);

impl Arena {
    pub fn keep(&self, value: Value) -> &Value {
        self.0.get_or_init(typed_arena::Arena::new).alloc(value)
    }

    #[inline]
    pub fn text<'a>(&'a self, text: impl Into<Cow<'a, str>>) -> &'a str {
        match text.into() {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.keep(text.into()).as_str().unwrap_or_default(),
        }
    }
}

/// What a loop computes in the first turn that needs it.
#[derive(Default)]
pub struct Kept(OnceCell<Value>);

impl Kept {
    #[inline]
    pub fn get(&self) -> Option<Value> {
        self.0.get().cloned()
    }

    /// Gives the value back.
    pub fn keep(&self, value: Value) -> Value {
        self.0.get_or_init(|| value).clone()
    }
}

pub fn take<'a, T: Argument<'a>>(value: &'a Value) -> Result<T, Failure> {
    T::take(value).ok_or(Failure::Mistyped)
}

#[inline]
pub fn required<T>(value: Option<T>) -> Result<T, Failure> {
    value.ok_or(Failure::Null)
}

pub const fn temporal(unit: Unit, amount: Decimal, offset: Option<i32>) -> Temporal {
    Temporal { unit, amount, offset }
}

/// The entries are sorted by name. One that is `None` is left out.
pub fn context<const N: usize>(entries: [(&str, Option<Value>); N]) -> Value {
    Value::Context(entries.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect())
}

/// The entry of an optional field.
pub fn unless_null(field: &impl ToValue) -> Option<Value> {
    Some(field.to_value()).filter(|value| !value.is_null())
}

/// A generated type as expressions handle it whole.
pub trait ToValue {
    fn to_value(&self) -> Value;
}

macro_rules! values {
    ($($ty:ty: |$value:ident| $convert:expr;)*) => {$(
        impl ToValue for $ty {
            fn to_value(&self) -> Value {
                let $value = self;
                $convert
            }
        }
    )*};
}

values! {
    bool: |value| (*value).into();
    i64: |value| (*value).into();
    Decimal: |value| (*value).into();
    Date: |value| (*value).into();
    String: |value| value.as_str().into();
    Cow<'static, str>: |value| (&**value).into();
    RawJson: |value| Value::Opaque(value.as_str().into());
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::to_value)
    }
}

impl<T: ToValue> ToValue for Vec<T> {
    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }
}

impl<O: TableOutputs> TableOutputs for &O {
    const ID: &'static str = O::ID;
    const VERSION: &'static str = O::VERSION;
    const HEADING: &'static str = O::HEADING;
    const ANNOTATIONS: &'static [(u32, &'static str)] = O::ANNOTATIONS;
}

pub(crate) const AS_WRITTEN: Policy<&[u8]> = Policy { is_unique: false, precedence: &[] };

/// For a table in which no column tells the rules apart.
pub fn every_rule<const WORDS: usize>(rules: usize) -> [u64; WORDS] {
    std::array::from_fn(|word| u64::MAX >> (64 * (word + 1)).saturating_sub(rules))
}

/// The rules whose bits are set, counted from 1.
#[inline]
pub fn rules<'a>(matched: &'a [u64], policy: &Policy<&'static [u8]>) -> impl Iterator<Item = u32> + Clone + use<'a> {
    let (policy, mut word, mut bits) = (*policy, 0, matched.first().copied().unwrap_or(0));
    std::iter::from_fn(move || {
        while bits == 0 {
            word += 1;
            bits = *matched.get(word)?;
        }
        let bit = word * 64 + bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(policy.rule(bit))
    })
}

#[inline]
pub fn total_of(
    matched: &[u64],
    has_default: bool,
    by: Aggregation,
    is_integer: bool,
    site: Site<'_>,
    value: impl Fn(u32) -> Result<Value, Error>,
) -> Result<Value, Error> {
    let (mut total, is_default) =
        (Total::new(by, spine_core::language::Language::CURRENT), has_default && matched.iter().all(|&word| word == 0));
    for rule in rules(matched, &AS_WRITTEN).chain(is_default.then_some(0)) {
        site.computed(total.add(value(rule)?))?;
    }
    site.computed(total.finish(is_integer))
}

/// A list or a context from a library. It is read on first use.
pub struct Constant(&'static str, std::sync::OnceLock<Value>);

impl Constant {
    pub const fn new(json: &'static str) -> Self {
        Self(json, std::sync::OnceLock::new())
    }

    #[inline]
    pub fn get(&self) -> Value {
        let read = || spine_core::library::value_from_json(self.0).expect("the compiler wrote it");
        self.1.get_or_init(read).clone()
    }
}
