//! Exact JSON for generated types.

use std::borrow::Cow;

use spine_core::json::{self, Cursor, Json};
use spine_core::read::{self, Faults};
use spine_core::scaled::Number;
use spine_core::{date, number};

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
    let json = json.as_ref();
    let scanned = if T::IS_PART { None } else { Cursor::whole(json, T::scan) };
    scanned.map_or_else(|| by_tape(json), Ok)
}

#[inline(never)]
fn by_tape<T: FromJson>(json: &[u8]) -> Result<T, Error> {
    read::from_bytes(json, read_alone)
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

    /// Whether it is, or holds, a part of a schema's value. Only the whole has a generated test.
    #[doc(hidden)]
    const IS_PART: bool = Self::SCHEMA.is_some();

    #[doc(hidden)]
    fn read(json: Json<'_>, faults: &mut Faults) -> Option<Self>;

    /// What `read` would give, or `None` to leave the text to it.
    #[doc(hidden)]
    #[inline]
    fn scan(_cursor: &mut Cursor<'_>) -> Option<Self> {
        None
    }

    /// Gives each field that was left as `None` its default.
    #[doc(hidden)]
    #[inline]
    fn fill(&mut self) {}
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
    ($($ty:ty {
        read: |$json:ident, $faults:ident| $read:expr,
        scan: |$cursor:ident| $scan:expr,
        write: |$value:ident, $out:ident| $write:expr,
    })*) => {$(
        impl FromJson for $ty {
            #[inline]
            fn read($json: Json<'_>, $faults: &mut Faults) -> Option<Self> {
                $read
            }

            #[inline]
            fn scan($cursor: &mut Cursor<'_>) -> Option<Self> {
                $scan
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
    bool {
        read: |json, faults| read::boolean(json, faults),
        scan: |cursor| cursor.boolean(),
        write: |value, out| out.push_str(if *value { "true" } else { "false" }),
    }
    i64 {
        read: |json, faults| read::integer(json, faults),
        scan: |cursor| Number::of(cursor.number()?).to_integer(),
        write: |value, out| number::write_integer(*value, out),
    }
    Decimal {
        read: |json, faults| read::number(json, faults),
        scan: |cursor| cursor.number(),
        write: |value, out| number::write(*value, out),
    }
    Date {
        read: |json, faults| read::date(json, faults),
        scan: |cursor| date::parse_bytes(cursor.plain_bytes()?),
        write: |value, out| json::write_date(*value, out),
    }
    String {
        read: |json, faults| read::string(json, faults).map(Cow::into_owned),
        scan: |cursor| cursor.string().map(Cow::into_owned),
        write: |value, out| json::write_string(value, out),
    }
    Cow<'static, str> {
        read: |json, faults| String::read(json, faults).map(Cow::Owned),
        scan: |cursor| String::scan(cursor).map(Cow::Owned),
        write: |value, out| json::write_string(value, out),
    }
    RawJson {
        read: |json, _faults| Some(Self(json.canonical())),
        scan: |_cursor| None,
        write: |value, out| out.push_str(&value.0),
    }
}

impl<T: FromJson> FromJson for Option<T> {
    const IS_PART: bool = T::IS_PART;

    fn read(json: Json<'_>, faults: &mut Faults) -> Option<Self> {
        crate::__private::nullable(read_alone)(json, faults)
    }

    #[inline]
    fn scan(cursor: &mut Cursor<'_>) -> Option<Self> {
        if cursor.null() { Some(None) } else { T::scan(cursor).map(Some) }
    }

    #[inline]
    fn fill(&mut self) {
        self.iter_mut().for_each(T::fill);
    }
}

impl<T: FromJson> FromJson for Vec<T> {
    const IS_PART: bool = T::IS_PART;

    fn read(json: Json<'_>, faults: &mut Faults) -> Option<Self> {
        read::list(json, faults, read_alone)
    }

    fn scan(cursor: &mut Cursor<'_>) -> Option<Self> {
        let mut items = Vec::new();
        let mut has_more = cursor.open(b'[', b']')?;
        while has_more {
            items.push(T::scan(cursor)?);
            has_more = cursor.more(b']')?;
        }
        Some(read::without_spare_room(items))
    }

    #[inline]
    fn fill(&mut self) {
        self.iter_mut().for_each(T::fill);
    }
}

impl ToJson for Number {
    fn write(&self, out: &mut String) {
        number::write(self.decimal(), out);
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
