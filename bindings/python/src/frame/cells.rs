//! One way to read a cell, whichever of Arrow's types its column has.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrowPrimitiveType, BooleanArray, OffsetSizeTrait, StringArray, StringViewArray};
use arrow_array::{LargeStringArray, downcast_dictionary_array};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_schema::{DataType, Field};
use spine_core::error::{self, Fault};
use spine_core::{Date, Decimal, date, number};

use super::moments;
use crate::floats;

/// With more places than these, a decimal's zeros are taken off, so that arithmetic on it stays in one word.
const USUAL_PLACES: u32 = 4;

/// Marks a column of Python's objects, which `spine_dmn._frames` has written as JSON.
const WRITTEN: &str = "spine:written";

pub struct Column<'a> {
    nulls: Option<&'a NullBuffer>,
    pub data: Data<'a>,
}

type ByRow<'a, T> = Box<dyn Fn(usize) -> T + 'a>;

pub enum Data<'a> {
    Boolean(&'a BooleanArray),
    Float(&'a [f64]),
    Integer(&'a [i64]),
    Decimal(&'a [i128], i8),
    Text(&'a StringArray),
    LargeText(&'a LargeStringArray),
    TextView(&'a StringViewArray),
    /// A rarer type of single values.
    Other(ByRow<'a, Cell<'a>>),
    Dictionary(ByRow<'a, usize>, Box<Column<'a>>),
    List(ByRow<'a, Range<usize>>, Box<Column<'a>>),
    /// The keys, and the values.
    Map(ByRow<'a, Range<usize>>, Box<[Column<'a>; 2]>),
    Struct {
        members: Vec<(&'a str, Column<'a>)>,
        /// Columns that were joined by their names have no other way to say that.
        is_null_if_all_are: bool,
    },
}

pub enum Cell<'a> {
    Null,
    Boolean(bool),
    Number(Decimal),
    Text(&'a str),
    Date(Date),
    /// A list, a map or a struct, which is read from the column's data.
    Nested,
    Rare(Box<Rare>),
}

pub enum Rare {
    /// A JSON number that a decimal cannot hold.
    Digits(String),
    /// A time or a duration as text, and its day if it is a midnight with no zone.
    Moment(String, Option<Date>),
    /// One of Python's objects.
    Json(String),
    /// Why it can be no fact.
    Refused(Fault),
}

impl Cell<'_> {
    pub fn rare(rare: Rare) -> Self {
        Self::Rare(Box::new(rare))
    }

    pub fn refused(why: impl Into<String>) -> Self {
        Self::rare(Rare::Refused(error::fault("", why)))
    }

    #[cold]
    fn of_digits(digits: Result<String, String>) -> Self {
        match digits {
            Ok(digits) => number::parse(&digits).map_or_else(|_| Self::rare(Rare::Digits(digits)), Self::Number),
            Err(why) => Self::refused(why),
        }
    }

    #[inline]
    fn of_decimal(units: i128, scale: i8) -> Self {
        let decimal = u32::try_from(scale).ok().and_then(|scale| Decimal::try_from_i128_with_scale(units, scale).ok());
        match decimal {
            Some(decimal) if decimal.scale() > USUAL_PLACES => Self::Number(decimal.normalize()),
            Some(decimal) => Self::Number(decimal),
            None => Self::of_units(units, scale),
        }
    }

    fn of_units(units: impl std::fmt::Display, scale: i8) -> Self {
        Self::of_digits(Ok(format!("{units}e{}", -i32::from(scale))))
    }

    pub fn of_day(days: i64) -> Self {
        match date::from_days(days).filter(|day| day.year() >= 0) {
            Some(day) => Self::Date(day),
            None => Self::refused(moments::OUTSIDE_THE_CALENDAR),
        }
    }
}

impl<'a> Column<'a> {
    pub fn new(array: &'a dyn Array) -> Self {
        Self { nulls: array.nulls(), data: Data::new(array) }
    }

    /// A column of the frame itself.
    pub fn of_field(field: &Field, array: &'a dyn Array) -> Self {
        let written = array.as_struct_opt().filter(|_| field.metadata().contains_key(WRITTEN));
        let Some([json, path, fault]) = written.map(|written| written.columns()) else { return Self::new(array) };
        let [json, path, fault] = [json, path, fault].map(|part| part.as_string::<i64>());
        let cell = move |row: usize| match json.is_valid(row) {
            true => Rare::Json(json.value(row).to_owned()),
            false => Rare::Refused(error::fault(path.value(row), fault.value(row))),
        };
        Self { nulls: array.nulls(), data: Data::Other(Box::new(move |row| Cell::rare(cell(row)))) }
    }

    pub fn group(members: Vec<(&'a str, Self)>, is_null_if_all_are: bool) -> Self {
        Self { nulls: None, data: Data::Struct { members, is_null_if_all_are } }
    }

    #[inline(always)]
    pub fn cell(&self, row: usize) -> Cell<'a> {
        if self.nulls.is_some_and(|nulls| nulls.is_null(row)) {
            return Cell::Null;
        }
        match &self.data {
            Data::Boolean(array) => Cell::Boolean(array.value(row)),
            Data::Float(floats) => match floats::short(floats[row]) {
                Some(decimal) => Cell::Number(decimal),
                None => Cell::of_digits(floats::digits(floats[row])),
            },
            Data::Integer(integers) => Cell::Number(number::of_integer(integers[row])),
            Data::Decimal(units, scale) => Cell::of_decimal(units[row], *scale),
            Data::Text(array) => Cell::Text(array.value(row)),
            Data::LargeText(array) => Cell::Text(array.value(row)),
            Data::TextView(array) => Cell::Text(array.value(row)),
            _ => self.rarer_cell(row),
        }
    }

    pub fn has_nulls(&self) -> bool {
        self.nulls.is_some_and(|nulls| nulls.null_count() > 0)
    }

    /// The cell, if it is a string.
    #[inline(always)]
    pub fn text(&self, row: usize) -> Option<&'a str> {
        match &self.data {
            Data::Text(array) if self.nulls.is_none() => Some(array.value(row)),
            Data::LargeText(array) if self.nulls.is_none() => Some(array.value(row)),
            Data::TextView(array) if self.nulls.is_none() => Some(array.value(row)),
            _ => match self.cell(row) {
                Cell::Text(text) => Some(text),
                _ => None,
            },
        }
    }

    fn rarer_cell(&self, row: usize) -> Cell<'a> {
        let is_null = |(_, member): &(&str, Self)| matches!(member.cell(row), Cell::Null);
        match &self.data {
            Data::Other(cell) => cell(row),
            Data::Dictionary(key, values) => values.cell(key(row)),
            Data::Struct { members, is_null_if_all_are: true } if members.iter().all(is_null) => Cell::Null,
            _ => Cell::Nested,
        }
    }
}

impl<'a> Data<'a> {
    fn new(array: &'a dyn Array) -> Self {
        let boxed = |values: &'a dyn Array| Box::new(Column::new(values));
        match array.data_type() {
            DataType::Null => Self::Other(Box::new(|_| Cell::Null)),
            DataType::Boolean => Self::Boolean(array.as_boolean()),
            DataType::Float64 => Self::Float(array.as_primitive::<Float64Type>().values()),
            DataType::Float32 => each::<Float32Type>(array, |float| Cell::of_digits(floats::digits(float))),
            DataType::Int64 => Self::Integer(array.as_primitive::<Int64Type>().values()),
            DataType::Int32 => integers::<Int32Type>(array),
            DataType::Int16 => integers::<Int16Type>(array),
            DataType::Int8 => integers::<Int8Type>(array),
            DataType::UInt64 => integers::<UInt64Type>(array),
            DataType::UInt32 => integers::<UInt32Type>(array),
            DataType::UInt16 => integers::<UInt16Type>(array),
            DataType::UInt8 => integers::<UInt8Type>(array),
            &DataType::Decimal32(_, scale) => {
                each::<Decimal32Type>(array, move |units| Cell::of_decimal(units.into(), scale))
            }
            &DataType::Decimal64(_, scale) => {
                each::<Decimal64Type>(array, move |units| Cell::of_decimal(units.into(), scale))
            }
            &DataType::Decimal128(_, scale) => Self::Decimal(array.as_primitive::<Decimal128Type>().values(), scale),
            &DataType::Decimal256(_, scale) => each::<Decimal256Type>(array, move |units| Cell::of_units(units, scale)),
            DataType::Utf8 => Self::Text(array.as_string()),
            DataType::LargeUtf8 => Self::LargeText(array.as_string()),
            DataType::Utf8View => Self::TextView(array.as_string_view()),
            DataType::List(_) => {
                Self::List(between(array.as_list::<i32>().offsets()), boxed(array.as_list::<i32>().values()))
            }
            DataType::LargeList(_) => {
                Self::List(between(array.as_list::<i64>().offsets()), boxed(array.as_list::<i64>().values()))
            }
            DataType::ListView(_) => list_view::<i32>(array),
            DataType::LargeListView(_) => list_view::<i64>(array),
            DataType::FixedSizeList(_, length) => {
                let length = length.as_usize();
                Self::List(
                    Box::new(move |row| row * length..(row + 1) * length),
                    boxed(array.as_fixed_size_list().values()),
                )
            }
            DataType::Map(..) => {
                let map = array.as_map();
                Self::Map(between(map.offsets()), Box::new([Column::new(map.keys()), Column::new(map.values())]))
            }
            DataType::Struct(fields) => {
                let columns = array.as_struct().columns().iter().map(|column| Column::new(column));
                let members = fields.iter().map(|field| field.name().as_str()).zip(columns).collect();
                Self::Struct { members, is_null_if_all_are: false }
            }
            DataType::Dictionary(_, values) if !values.is_nested() => downcast_dictionary_array! {
                array => Self::Dictionary(Box::new(|row| array.keys().value(row).as_usize()), boxed(array.values())),
                _ => unreachable!("the array is a dictionary"),
            },
            other => moments::data(array).unwrap_or_else(|| {
                let why = move || format!("Arrow's type {other} is not read: cast it to a string or a number");
                Self::Other(Box::new(move |_| Cell::refused(why())))
            }),
        }
    }
}

pub fn each<'a, T: ArrowPrimitiveType>(array: &'a dyn Array, cell: impl Fn(T::Native) -> Cell<'a> + 'a) -> Data<'a> {
    let values = array.as_primitive::<T>().values();
    Data::Other(Box::new(move |row| cell(values[row])))
}

fn integers<T: ArrowPrimitiveType<Native: Into<Decimal>>>(array: &dyn Array) -> Data<'_> {
    each::<T>(array, |integer| Cell::Number(integer.into()))
}

fn between<O: OffsetSizeTrait>(offsets: &[O]) -> ByRow<'_, Range<usize>> {
    Box::new(|row| offsets[row].as_usize()..offsets[row + 1].as_usize())
}

fn list_view<O: OffsetSizeTrait>(array: &dyn Array) -> Data<'_> {
    let list = array.as_list_view::<O>();
    let items = |row: usize| {
        let start = list.value_offsets()[row].as_usize();
        start..start + list.value_sizes()[row].as_usize()
    };
    Data::List(Box::new(items), Box::new(Column::new(list.values())))
}
