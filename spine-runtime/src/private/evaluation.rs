//! What a generated `evaluate` calls.

use std::borrow::Cow;

use spine_core::error::Site;
use spine_core::feel::ops::Failure;
use spine_core::value::Value;

use crate::{Date, Decimal, Error, ErrorKind, ToJson, Verdict};

/// Ties an `Outputs` struct to its table.
pub trait TableOutputs: ToJson {
    const ID: &'static str;
    const VERSION: &'static str;
    /// The JSON of a verdict, up to its outputs.
    const HEADING: &'static str;
    /// Sorted by rule.
    const ANNOTATIONS: &'static [(u32, &'static str)];
}

#[inline]
pub fn verdict<O>(outputs: O, rule: u32) -> Verdict<O> {
    Verdict { outputs, rule }
}

#[inline]
pub fn total<T>(result: Result<T, Error>) -> T {
    result
        .unwrap_or_else(|error| unreachable!("a table that was proved total failed, which is a bug in Spine: {error}"))
}

#[inline]
pub const fn decimal(mantissa: i128, scale: u32) -> Decimal {
    let magnitude = mantissa.unsigned_abs();
    Decimal::from_parts(magnitude as u32, (magnitude >> 32) as u32, (magnitude >> 64) as u32, mantissa < 0, scale)
}

/// A computed number without the trailing zeros that arithmetic leaves.
#[inline]
pub fn trimmed(value: Decimal) -> Decimal {
    value.normalize()
}

#[inline]
pub fn trimmed_option(value: Option<Decimal>) -> Option<Decimal> {
    value.map(trimmed)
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

/// The two types differ at most in their lifetimes.
pub fn holds<T: PartialEq<U>, U>(items: impl IntoIterator<Item = T>, wanted: Option<U>) -> bool {
    wanted.is_some_and(|wanted| items.into_iter().any(|item| item == wanted))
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

/// A field as expressions handle it: every number is a `Decimal`, and every string a `&str`.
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
    Decimal => Decimal, |value| *value;
    i64 => Decimal, |value| (*value).into();
    String => &'a str, |value| value;
    Cow<'static, str> => &'a str, |value| value;
}

/// The same for a column that is held as an integer or an enum.
pub trait CopiedOperand {
    type As;

    fn copied_operand(self) -> Self::As;
}

#[inline]
pub fn copied_operand<T: CopiedOperand>(column: T) -> T::As {
    column.copied_operand()
}

impl CopiedOperand for i64 {
    type As = Decimal;

    #[inline]
    fn copied_operand(self) -> Decimal {
        self.into()
    }
}

impl<T: CopiedOperand> CopiedOperand for Option<T> {
    type As = Option<T::As>;

    #[inline]
    fn copied_operand(self) -> Self::As {
        self.map(T::copied_operand)
    }
}

/// From a computed value, already held to its domain, to the type of its output.
pub trait FromOperand<T>: Sized {
    fn from_operand(operand: T) -> Result<Self, Failure>;
}

impl FromOperand<Decimal> for i64 {
    #[inline]
    fn from_operand(operand: Decimal) -> Result<Self, Failure> {
        present(spine_core::number::to_integer(operand))
    }
}

impl FromOperand<&str> for Cow<'static, str> {
    fn from_operand(operand: &str) -> Result<Self, Failure> {
        Ok(Cow::Owned(operand.to_owned()))
    }
}

impl<T, U: FromOperand<T>> FromOperand<Option<T>> for Option<U> {
    #[inline]
    fn from_operand(operand: Option<T>) -> Result<Self, Failure> {
        operand.map(U::from_operand).transpose()
    }
}
