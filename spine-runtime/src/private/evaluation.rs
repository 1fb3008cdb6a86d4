//! What a generated `evaluate` calls.

use std::borrow::Cow;

use spine_core::error::Site;
use spine_core::feel::ops::Failure;
use spine_core::index::keys::u32_at;
use spine_core::scaled::Number;
pub use spine_core::scaled::trimmed;
use spine_core::value::Value;

use crate::{Date, Decimal, Error, ErrorKind, ToJson, Verdict};

/// Ties an `Outputs` struct to its table.
pub trait TableOutputs: ToJson {
    const ID: &'static str;
    const VERSION: &'static str;
    /// The JSON of a verdict, up to its outputs.
    const HEADING: &'static str;
    const ANNOTATIONS: Annotations;
}

impl<O: TableOutputs> TableOutputs for &O {
    const ID: &'static str = O::ID;
    const VERSION: &'static str = O::VERSION;
    const HEADING: &'static str = O::HEADING;
    const ANNOTATIONS: Annotations = O::ANNOTATIONS;
}

/// They are one string, since rustc compiles that at once however many rules there are.
#[derive(Clone, Copy)]
pub struct Annotations {
    pub text: &'static str,
    /// Three `u32`s for each rule that has one, in order: the rule, and where its text starts and ends.
    pub places: &'static [u8],
}

impl Annotations {
    #[inline]
    pub fn of(self, rule: u32) -> Option<&'static str> {
        let places = self.places.as_chunks::<12>().0;
        let found = &places[places.binary_search_by_key(&(rule as usize), |place| u32_at(place, 0)).ok()?];
        self.text.get(u32_at(found, 1)..u32_at(found, 2))
    }
}

/// The rule is counted from 1, and is 0 for the default.
#[inline]
pub fn by_rule<O>(rule: u32, outputs: O) -> Verdict<O> {
    Verdict { outputs, rule }
}

#[inline]
pub fn total<T>(result: Result<T, Error>) -> T {
    result
        .unwrap_or_else(|error| unreachable!("a table that was proved total failed, which is a bug in Spine: {error}"))
}

#[inline]
pub const fn in_units(mantissa: i128, scale: u32) -> Decimal {
    let magnitude = mantissa.unsigned_abs();
    Decimal::from_parts(magnitude as u32, (magnitude >> 32) as u32, (magnitude >> 64) as u32, mantissa < 0, scale)
}

#[inline]
pub fn unless_failed<T>(compute: impl FnOnce() -> Result<T, Failure>) -> Option<T> {
    compute().ok()
}

/// Those that have a value, for an error to show.
pub fn named<const N: usize>(terms: [(&str, Option<Value>); N]) -> Vec<(&str, Value)> {
    terms.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// The start of a string that more will be added to.
#[inline]
pub fn with_room(start: &str) -> String {
    let mut text = String::with_capacity(start.len() + 64);
    text.push_str(start);
    text
}

/// Unwraps what the checker has shown to be there.
#[inline]
pub fn present<T>(value: Option<T>) -> Result<T, Failure> {
    value.ok_or(Failure::Mistyped)
}

#[inline]
pub fn inside<T: std::ops::Deref>(wrapper: &T) -> &T::Target {
    wrapper
}

/// Refuses a value outside its declared domain. Null has been dealt with by its type.
#[inline]
pub fn require<T: Copy + Into<Value>>(
    site: Site<'_>,
    kind: ErrorKind,
    value: Option<T>,
    domain: &str,
    is_in: impl FnOnce(T) -> bool,
) -> Result<(), Error> {
    match value {
        Some(value) if !is_in(value) => Err(site.outside(kind, &value.into(), domain)),
        _ => Ok(()),
    }
}

/// A field as expressions handle it: every number is a `Number`, and every string a `&str`.
pub trait Operand {
    type As<'a>
    where
        Self: 'a;

    fn operand(&self) -> Self::As<'_>;
}

#[inline]
pub fn operand<T: Operand>(field: &T) -> T::As<'_> {
    field.operand()
}

macro_rules! operands {
    ($($field:ty => $operand:ty, |$value:ident| $convert:expr;)*) => {$(
        impl Operand for $field {
            type As<'a> = $operand;

            #[inline]
            fn operand(&self) -> Self::As<'_> {
                let $value = self;
                $convert
            }
        }
    )*};
}

operands! {
    bool => bool, |value| *value;
    Date => Date, |value| *value;
    Decimal => Number, |value| (*value).into();
    i64 => Number, |value| (*value).into();
    String => &'a str, |value| value;
    Cow<'static, str> => &'a str, |value| value;
}

impl<T: Operand> Operand for Option<T> {
    type As<'a>
        = Option<T::As<'a>>
    where
        T: 'a;

    #[inline]
    fn operand(&self) -> Self::As<'_> {
        self.as_ref().map(T::operand)
    }
}

/// From a computed value, already held to its domain, to the type of its output.
pub trait FromOperand<T>: Sized {
    fn from_operand(operand: T) -> Result<Self, Failure>;
}

#[inline]
pub fn output<T, U: FromOperand<T>>(operand: T) -> Result<U, Failure> {
    U::from_operand(operand)
}

macro_rules! outputs {
    ($($operand:ty => $output:ty, |$value:ident| $convert:expr;)*) => {$(
        impl FromOperand<$operand> for $output {
            #[inline]
            fn from_operand($value: $operand) -> Result<Self, Failure> {
                $convert
            }
        }
    )*};
}

outputs! {
    bool => bool, |value| Ok(value);
    Date => Date, |value| Ok(value);
    Number => Decimal, |value| Ok(value.trimmed());
    Number => i64, |value| present(value.to_integer());
    &str => String, |value| Ok(value.to_owned());
    &str => Cow<'static, str>, |value| Ok(Cow::Owned(value.to_owned()));
}

impl<T, U: FromOperand<T>> FromOperand<Option<T>> for Option<U> {
    #[inline]
    fn from_operand(operand: Option<T>) -> Result<Self, Failure> {
        operand.map(U::from_operand).transpose()
    }
}
