//! serde's traits for generated types, by way of their JSON text.
//!
//! serde_json hands over the text itself, so no digit is lost. Any other format is written out as
//! JSON first, and is as exact as its own numbers are.

use std::fmt::{self, Write as _};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};
use serde_json::value::RawValue;
use spine_core::json::{self, Json, Kind};
use spine_core::limits;

use crate::{FromJson, ToJson};

/// The name by which `RawValue` asks serde_json for text. Tests fail if it ever changes.
const RAW_VALUE: &str = "$serde_json::private::RawValue";

pub fn serialize<T: ToJson, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    let text = crate::to_json(value);
    let tape = json::parse_to_depth(&text, 4 * limits::DEPTH).map_err(|error| ser::Error::custom(error.message))?;
    Replayed(tape.root()).serialize(serializer)
}

pub fn deserialize<'de, T: FromJson, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let mut text = String::new();
    deserializer.deserialize_newtype_struct(RAW_VALUE, Transcriber { out: &mut text, depth: 0 })?;
    crate::from_json(text).map_err(de::Error::custom)
}

struct Replayed<'a>(Json<'a>);

impl Serialize for Replayed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (json, source) = (self.0, self.0.source());
        match json.kind() {
            Kind::Null => serializer.serialize_none(),
            Kind::Boolean => serializer.serialize_bool(source == "true"),
            Kind::String => serializer.serialize_str(&json.string()),
            Kind::Array => serializer.collect_seq(json.items().map(Replayed).collect::<Vec<_>>()),
            Kind::Object => serializer
                .collect_map(json.members().map(|(key, value)| (key.string(), Replayed(value))).collect::<Vec<_>>()),
            Kind::Number => match (source.parse::<i64>(), source.parse::<f64>()) {
                (Ok(integer), _) => serializer.serialize_i64(integer),
                // Every format can take a float, and this one prints as the same digits.
                (_, Ok(float)) if float.to_string() == source && (1e-5..1e15).contains(&float.abs()) => {
                    serializer.serialize_f64(float)
                }
                _ => RawValue::from_string(source.to_owned()).map_err(ser::Error::custom)?.serialize(serializer),
            },
        }
    }
}

/// Writes whatever it visits as JSON.
struct Transcriber<'a> {
    out: &'a mut String,
    depth: usize,
}

impl Transcriber<'_> {
    fn inner(&mut self) -> Transcriber<'_> {
        Transcriber { out: self.out, depth: self.depth + 1 }
    }

    fn display<E>(self, value: impl fmt::Display) -> Result<(), E> {
        _ = write!(self.out, "{value}");
        Ok(())
    }

    fn close<E>(self, bracket: char) -> Result<(), E> {
        if self.out.ends_with(',') {
            self.out.pop();
        }
        self.display(bracket)
    }
}

impl<'de> DeserializeSeed<'de> for Transcriber<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.depth > limits::DEPTH {
            return Err(de::Error::custom(format_args!("the value is nested more than {} levels deep", limits::DEPTH)));
        }
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_displayed {
    ($($method:ident($ty:ty))*) => {$(
        fn $method<E>(self, value: $ty) -> Result<(), E> {
            self.display(value)
        }
    )*};
}

impl<'de> Visitor<'de> for Transcriber<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    visit_displayed!(visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_i128(i128) visit_u128(u128) visit_f32(f32) visit_f64(f64));

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        json::write_string(value, self.out);
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.display("null")
    }

    fn visit_none<E>(self) -> Result<(), E> {
        self.display("null")
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        self.out.push('[');
        while items.next_element_seed(self.inner())?.is_some() {
            self.out.push(',');
        }
        self.close(']')
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let mut key = members.next_key::<String>()?;
        if key.as_deref() == Some(RAW_VALUE) && self.depth == 0 {
            return self.display(members.next_value::<String>()?);
        }
        // With `arbitrary_precision`, serde_json hands over a number in the same way.
        if key.as_deref() == Some("$serde_json::private::Number") {
            let digits = Some(members.next_value::<String>()?).filter(|digits| spine_core::number::is_json(digits));
            return self.display(digits.ok_or_else(|| de::Error::custom("expected a number"))?);
        }
        self.out.push('{');
        while let Some(name) = key {
            json::write_string(&name, self.out);
            self.out.push(':');
            members.next_value_seed(self.inner())?;
            self.out.push(',');
            key = members.next_key()?;
        }
        self.close('}')
    }
}
