//! Exact JSON for generated types.

use std::borrow::Cow;

use spine_core::json::{self, Json};
use spine_core::number;
use spine_core::read::{self, Faults};

use crate::__private::Schema;
use crate::{Date, Decimal, Error};

/// Reads a generated type from JSON text or bytes, and enforces its schema.
///
/// Numbers keep every digit. The bytes are UTF-8, or UTF-16 with a byte order mark.
///
/// # Errors
///
/// [`ErrorKind::InvalidFacts`](crate::ErrorKind::InvalidFacts), with each fault and its JSON
/// pointer in [`Error::faults`].
#[inline]
pub fn from_json<T: FromJson>(json: impl AsRef<[u8]>) -> Result<T, Error> {
    read::from_bytes(json.as_ref(), read_alone)
}

/// Writes a generated type or a verdict as JSON. Numbers have no exponent or trailing zeros.
#[inline]
#[must_use]
pub fn to_json<T: ToJson + ?Sized>(value: &T) -> String {
    let mut out = String::with_capacity(256);
    value.write(&mut out);
    out
}

/// A type that [`from_json`] can read. Generated code implements it; nothing else should.
pub trait FromJson: Sized {
    /// The subschema that governs the type where it is not part of a larger, validated value.
    #[doc(hidden)]
    const SCHEMA: Option<(&'static Schema, &'static str)> = None;

    #[doc(hidden)]
    fn read(json: Json<'_>, faults: &mut Faults) -> Option<Self>;
}

/// A type that [`to_json`] can write. Generated code implements it; nothing else should.
pub trait ToJson {
    #[doc(hidden)]
    fn write(&self, out: &mut String);
}

#[inline]
fn read_alone<T: FromJson>(json: Json<'_>, faults: &mut Faults) -> Option<T> {
    if let Some((schema, pointer)) = T::SCHEMA {
        schema.validate_at(pointer, json, faults)?;
    }
    T::read(json, faults)
}

/// JSON to which a schema gives no single type. Make one with [`from_json`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RawJson(String);

impl RawJson {
    /// The JSON, with sorted keys and no spaces.
    #[must_use]
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

crate::__private::serde_through_json!(RawJson);

macro_rules! scalars {
    ($($ty:ty: |$json:ident, $faults:ident| $read:expr, |$value:ident, $out:ident| $write:expr;)*) => {$(
        impl FromJson for $ty {
            #[inline]
            fn read($json: Json<'_>, $faults: &mut Faults) -> Option<Self> {
                $read
            }
        }

        impl ToJson for $ty {
            #[inline]
            fn write(&self, $out: &mut String) {
                let $value = self;
                $write;
            }
        }
    )*};
}

scalars! {
    bool: |json, faults| read::boolean(json, faults), |value, out| out.push_str(if *value { "true" } else { "false" });
    i64: |json, faults| read::integer(json, faults), |value, out| number::write_integer(*value, out);
    Decimal: |json, faults| read::number(json, faults), |value, out| number::write(*value, out);
    Date: |json, faults| read::date(json, faults), |value, out| json::write_date(*value, out);
    String: |json, faults| read::string(json, faults).map(Cow::into_owned), |value, out| json::write_string(value, out);
    Cow<'static, str>: |json, faults| String::read(json, faults).map(Cow::Owned), |value, out| json::write_string(value, out);
    RawJson: |json, _faults| Some(Self(json.canonical())), |value, out| out.push_str(&value.0);
}

impl<T: FromJson> FromJson for Option<T> {
    fn read(json: Json<'_>, faults: &mut Faults) -> Option<Self> {
        crate::__private::nullable(read_alone)(json, faults)
    }
}

impl<T: FromJson> FromJson for Vec<T> {
    fn read(json: Json<'_>, faults: &mut Faults) -> Option<Self> {
        read::list(json, faults, read_alone)
    }
}

impl<T: ToJson> ToJson for Option<T> {
    #[inline]
    fn write(&self, out: &mut String) {
        match self {
            Some(value) => value.write(out),
            None => out.push_str("null"),
        }
    }
}

impl<T: ToJson> ToJson for [T] {
    fn write(&self, out: &mut String) {
        json::write_array(self, out, T::write);
    }
}

impl<T: ToJson> ToJson for Vec<T> {
    fn write(&self, out: &mut String) {
        self.as_slice().write(out);
    }
}

impl ToJson for str {
    fn write(&self, out: &mut String) {
        json::write_string(self, out);
    }
}

impl<T: ToJson + ?Sized> ToJson for &T {
    #[inline]
    fn write(&self, out: &mut String) {
        T::write(self, out);
    }
}
