//! The traits of generated types, so that generated code need only declare the types.

/// Implements serde's traits with the type's own JSON, so that they validate and stay exact.
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_through_json {
    ($name:ident) => {
        impl $crate::__private::serde::Serialize for $name {
            fn serialize<__S: $crate::__private::serde::Serializer>(
                &self,
                serializer: __S,
            ) -> ::core::result::Result<__S::Ok, __S::Error> {
                $crate::__private::serialize(self, serializer)
            }
        }

        impl<'de> $crate::__private::serde::Deserialize<'de> for $name {
            fn deserialize<__D: $crate::__private::serde::Deserializer<'de>>(
                deserializer: __D,
            ) -> ::core::result::Result<Self, __D::Error> {
                $crate::__private::deserialize(deserializer)
            }
        }
    };
}

/// The traits of a struct, in a module that has `rt`.
///
/// Its fields are listed twice. As declared, each has a method of `Members` and perhaps a default and a reader.
/// Sorted by key, each has a method of `Fields`. `facts` are also read with a cursor, which `outputs` are not.
#[doc(hidden)]
#[macro_export]
macro_rules! __object {
    (
        $of:ident $name:ident $(in $schema:ident at $pointer:literal)?,
        [$($field:ident = $kind:ident($key:literal $(, $default:literal)?) $(by $reader:expr)?),*],
        [$($sorted:ident = $written:ident($sorted_key:literal)),*]
    ) => {
        #[allow(unused_mut, unused_variables)]
        impl rt::FromJson for $name {
            $(const SCHEMA: Option<(&'static rt::Schema, &'static str)> = Some((&$schema, $pointer));)?

            fn read(json: rt::Json<'_>, faults: &mut rt::Faults) -> Option<Self> {
                let mut members = rt::Members::new(json, &[$($key),*], faults)?;
                $(let $field = members.$kind($($default,)? rt::object!(@reader $($reader)?), faults);)*
                Some(Self { $($field: $field?),* })
            }

            rt::object!(@scan $of $($field = $kind($key $(, $default)?)),*);
        }

        impl rt::ToJson for $name {
            #[inline]
            fn write(&self, out: &mut String) {
                rt::Fields::new(out) $(.$written($sorted_key, &self.$sorted))* .end();
            }
        }

        impl rt::ToValue for $name {
            fn to_value(&self) -> rt::Value {
                rt::Entries::default() $(.$written($sorted_key, &self.$sorted))* .end()
            }

            #[inline]
            fn steps(&self, charge: rt::Charge) -> u64 {
                rt::Cost::new(charge) $(.$written($sorted_key, &self.$sorted))* .steps
            }
        }

        rt::serde_through_json!($name);
    };
    (@reader) => { rt::FromJson::read };
    (@reader $reader:expr) => { $reader };
    (@scan outputs $($fields:tt)*) => {};
    (@scan facts $($field:ident = $kind:ident($key:literal $(, $default:literal)?)),*) => {
        #[inline]
        fn scan(cursor: &mut rt::Cursor<'_>) -> Option<Self> {
            $(let mut $field = None;)*
            // Keys that come as they are declared take one round.
            let mut has_more = cursor.open(b'{', b'}')?;
            while has_more {
                let mut is_stuck = true;
                $(if has_more && rt::scan_member($key, &mut $field, cursor)? {
                    (has_more, is_stuck) = (cursor.more(b'}')?, false);
                })*
                if is_stuck {
                    return None;
                }
            }
            Some(Self { $($field: rt::scanned::$kind($($default,)? $field, cursor)?),* })
        }

        #[inline]
        fn fill(&mut self) {
            $(rt::FromJson::fill(&mut self.$field); rt::object!(@fill $kind self.$field $(, $default)?);)*
        }
    };
    (@fill or_default $place:expr, $default:literal) => { rt::fill(&mut $place, $default) };
    (@fill $($other:tt)*) => {};
}

/// The traits of a tagged union, in a module that has `rt`.
#[doc(hidden)]
#[macro_export]
macro_rules! __union {
    ($name:ident $(in $schema:ident at $pointer:literal)?, $tag:literal: $tags:ty, [$($variant:ident),*]) => {
        impl rt::FromJson for $name {
            $(const SCHEMA: Option<(&'static rt::Schema, &'static str)> = Some((&$schema, $pointer));)?

            fn read(json: rt::Json<'_>, faults: &mut rt::Faults) -> Option<Self> {
                match rt::tag(json, $tag, faults)? {
                    $(<$tags>::$variant => rt::FromJson::read(json, faults).map(Self::$variant)),*
                }
            }
        }

        impl rt::ToJson for $name {
            fn write(&self, out: &mut String) {
                match self { $(Self::$variant(inner) => rt::ToJson::write(inner, out)),* }
            }
        }

        impl rt::ToValue for $name {
            fn to_value(&self) -> rt::Value {
                match self { $(Self::$variant(inner) => rt::ToValue::to_value(inner)),* }
            }

            fn steps(&self, charge: rt::Charge) -> u64 {
                match self { $(Self::$variant(inner) => rt::ToValue::steps(inner, charge)),* }
            }
        }

        rt::serde_through_json!($name);
    };
}

/// The traits of a wrapper whose only ways in validate: a reader, and perhaps a scanner.
#[doc(hidden)]
#[macro_export]
macro_rules! __sealed {
    ($name:ident, $inner:ty, $reader:expr $(, $scanner:expr)?) => {
        impl ::core::ops::Deref for $name {
            type Target = $inner;

            #[inline]
            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl rt::FromJson for $name {
            fn read(json: rt::Json<'_>, faults: &mut rt::Faults) -> Option<Self> {
                $reader(json, faults).map(Self)
            }

            $(#[inline]
            fn scan(cursor: &mut rt::Cursor<'_>) -> Option<Self> {
                $scanner(cursor).map(Self)
            })?
        }

        impl rt::ToValue for $name {
            fn to_value(&self) -> rt::Value {
                rt::ToValue::to_value(&**self)
            }

            #[inline]
            fn steps(&self, charge: rt::Charge) -> u64 {
                rt::ToValue::steps(&**self, charge)
            }
        }

        impl rt::ToJson for $name {
            fn write(&self, out: &mut String) {
                rt::ToJson::write(&self.0, out);
            }
        }

        rt::serde_through_json!($name);
    };
}

/// The methods and traits of an enum, given each variant's word, in a module that has `rt`.
#[doc(hidden)]
#[macro_export]
macro_rules! __closed_set {
    ($name:ident, $count:literal, [$($variant:ident = $word:literal),*]) => {
        impl $name {
            /// Every value, in the order of their declaration.
            pub const ALL: [Self; $count] = [$(Self::$variant),*];

            /// The value as tables and JSON write it.
            #[inline]
            #[must_use]
            pub const fn as_str(self) -> &'static str {
                <Self as rt::ClosedSet>::NAMES[self as usize]
            }
        }

        impl rt::ClosedSet for $name {
            const VALUES: &'static [Self] = &Self::ALL;
            const NAMES: &'static [&'static str] = &[$($word),*];

            fn named(word: &[u8]) -> Option<Self> {
                $(if word == $word.as_bytes() {
                    return Some(Self::$variant);
                })*
                None
            }
        }

        impl rt::Operand for $name {
            type As<'a> = &'static str;

            #[inline]
            fn operand(&self) -> &'static str {
                self.as_str()
            }
        }

        impl rt::FromOperand<&str> for $name {
            #[inline]
            fn from_operand(word: &str) -> Result<Self, rt::Failure> {
                rt::present(rt::ClosedSet::named(word.as_bytes()))
            }
        }

        impl rt::FromJson for $name {
            fn read(json: rt::Json<'_>, faults: &mut rt::Faults) -> Option<Self> {
                rt::word(json, <Self as rt::ClosedSet>::NAMES, faults).map(|place| Self::ALL[place])
            }

            #[inline]
            fn scan(cursor: &mut rt::Cursor<'_>) -> Option<Self> {
                rt::ClosedSet::named(cursor.plain_bytes()?)
            }
        }

        impl rt::ToValue for $name {
            fn to_value(&self) -> rt::Value {
                self.as_str().into()
            }

            #[inline]
            fn steps(&self, charge: rt::Charge) -> u64 {
                charge.of_text(self.as_str())
            }
        }

        impl rt::ToJson for $name {
            fn write(&self, out: &mut String) {
                rt::write_string(self.as_str(), out);
            }
        }

        impl ::core::fmt::Display for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl ::core::str::FromStr for $name {
            type Err = rt::Error;

            fn from_str(word: &str) -> Result<Self, rt::Error> {
                rt::parse_word(word)
            }
        }

        rt::serde_through_json!($name);
    };
}

/// A `Decimal`, with the digits that are written.
#[doc(hidden)]
#[macro_export]
macro_rules! __decimal {
    ($($digits:tt)+) => {
        const { $crate::__private::literal(::core::stringify!($($digits)+)) }
    };
}

/// The same as an operand.
#[doc(hidden)]
#[macro_export]
macro_rules! __number {
    ($($digits:tt)+) => {
        const { $crate::__private::Number::of($crate::__private::literal(::core::stringify!($($digits)+))) }
    };
}

/// The methods of `Graph` that are the same for every compiled workflow.
#[doc(hidden)]
#[macro_export]
macro_rules! __compiled_graph {
    ($plan:ident) => {
        #[inline]
        fn plan(&self) -> &rt::Plan {
            &$plan
        }

        fn read_facts(&self, json: rt::Json<'_>, faults: &mut rt::Faults) -> Option<Self::Facts> {
            rt::FromJson::read(json, faults)
        }

        fn write_facts(&self, facts: &Self::Facts, out: &mut String) {
            rt::ToJson::write(facts, out);
        }
    };
}
