//! What goes into a statement, and what comes out.

use crate::problem::{Problem, Result};

/// A null has a type too, because PostgreSQL asks for it.
#[derive(Clone, Copy, Debug)]
pub enum Param<'a> {
    Integer(Option<i64>),
    Text(Option<&'a str>),
}

macro_rules! params {
    ($($value:expr),* $(,)?) => {
        &[$($crate::store::ToParam::to_param(&$value)),*]
    };
}
pub(crate) use params;

pub trait ToParam {
    const NULL: Param<'static>;
    fn to_param(&self) -> Param<'_>;
}

impl ToParam for i64 {
    const NULL: Param<'static> = Param::Integer(None);
    fn to_param(&self) -> Param<'_> {
        Param::Integer(Some(*self))
    }
}

impl ToParam for bool {
    const NULL: Param<'static> = Param::Integer(None);
    fn to_param(&self) -> Param<'_> {
        Param::Integer(Some((*self).into()))
    }
}

impl ToParam for str {
    const NULL: Param<'static> = Param::Text(None);
    fn to_param(&self) -> Param<'_> {
        Param::Text(Some(self))
    }
}

impl ToParam for String {
    const NULL: Param<'static> = Param::Text(None);
    fn to_param(&self) -> Param<'_> {
        Param::Text(Some(self))
    }
}

impl<T: ToParam + ?Sized> ToParam for &T {
    const NULL: Param<'static> = T::NULL;
    fn to_param(&self) -> Param<'_> {
        T::to_param(self)
    }
}

impl<T: ToParam> ToParam for Option<T> {
    const NULL: Param<'static> = T::NULL;
    fn to_param(&self) -> Param<'_> {
        self.as_ref().map_or(T::NULL, T::to_param)
    }
}

#[derive(Debug)]
pub enum Cell {
    Null,
    Integer(i64),
    Text(String),
}

#[derive(Debug)]
pub struct Row(pub(super) Vec<Cell>);

impl Row {
    pub fn get<T: FromCell>(&self, column: usize) -> Result<T> {
        self.0.get(column).and_then(T::from_cell).ok_or_else(|| {
            Problem::internal(format_args!("column {column} does not hold a {}", std::any::type_name::<T>()))
        })
    }
}

pub trait FromCell: Sized {
    fn from_cell(cell: &Cell) -> Option<Self>;
}

impl FromCell for i64 {
    fn from_cell(cell: &Cell) -> Option<Self> {
        if let Cell::Integer(value) = cell { Some(*value) } else { None }
    }
}

impl FromCell for bool {
    fn from_cell(cell: &Cell) -> Option<Self> {
        i64::from_cell(cell).map(|value| value != 0)
    }
}

impl FromCell for String {
    fn from_cell(cell: &Cell) -> Option<Self> {
        if let Cell::Text(text) = cell { Some(text.clone()) } else { None }
    }
}

impl<T: FromCell> FromCell for Option<T> {
    fn from_cell(cell: &Cell) -> Option<Self> {
        if let Cell::Null = cell { Some(None) } else { T::from_cell(cell).map(Some) }
    }
}

/// An enum that is stored, and shown in JSON, as a word.
macro_rules! words {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            pub const WORDS: &[&str] = &[$($word),*];

            pub fn as_str(self) -> &'static str {
                Self::WORDS[self as usize]
            }

            /// The error says what to write instead.
            pub fn parse(word: &str) -> Result<Self, String> {
                match word {
                    $($word => Ok(Self::$variant),)*
                    _ => Err(format!(
                        "`{}` is not known: {}",
                        spine_core::text::clip(word),
                        spine_core::text::suggest(word, Self::WORDS.iter().copied()),
                    )),
                }
            }
        }

        impl $crate::store::ToParam for $name {
            const NULL: $crate::store::Param<'static> = $crate::store::Param::Text(None);
            fn to_param(&self) -> $crate::store::Param<'_> {
                $crate::store::Param::Text(Some(self.as_str()))
            }
        }

        impl $crate::store::FromCell for $name {
            fn from_cell(cell: &$crate::store::Cell) -> Option<Self> {
                if let $crate::store::Cell::Text(word) = cell { Self::parse(word).ok() } else { None }
            }
        }
    };
}
pub(crate) use words;
