//! Gathering values into Arrow's arrays. No number is ever rounded.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Decimal128Array, Int64Array, ListArray, StringArray, StructArray,
};
use arrow_buffer::{NullBufferBuilder, OffsetBuffer};
use arrow_schema::{DataType, Field};
use spine_core::domain::Set;
use spine_core::shape::{Form, Scalar, Shape};
use spine_core::value::Value;
use spine_core::{Decimal, date, number};

/// The digits of Arrow's `decimal128`, which is the widest that Polars and Spark have.
const PRECISION: u32 = 38;

/// What a column holds.
pub enum Kind {
    Boolean,
    Integer,
    Number {
        places: u32,
        /// Whether it has fewer places if its largest value needs the room.
        may_narrow: bool,
    },
    Date,
    /// Times too: Arrow's have one zone for a whole column, and fewer places.
    Text,
    /// What has no one type, as its JSON.
    Json(Shape),
    List(Box<Kind>),
    Struct(Vec<(String, Kind)>),
}

#[derive(Clone, Copy)]
pub struct Places {
    /// The most that the output's rules give, if that is known.
    pub of_rules: Option<u32>,
    /// What the caller has asked for where nothing is known.
    pub scale: Option<u32>,
}

impl Kind {
    pub fn of(shape: &Shape, places: Places) -> Self {
        match shape.inner() {
            Form::Scalar(Scalar::Boolean, _) => Self::Boolean,
            Form::Scalar(Scalar::Integer, _) => Self::Integer,
            Form::Scalar(Scalar::Date, _) => Self::Date,
            Form::Scalar(Scalar::String | Scalar::Enum(_) | Scalar::Temporal(_), _) => Self::Text,
            Form::Scalar(Scalar::Number | Scalar::NumberOrString | Scalar::Days, set) => {
                let declared = if let Set::Ordered(numbers) = set { numbers.places() } else { None };
                let known = declared.or(places.of_rules).or(places.scale);
                Self::Number { places: known.unwrap_or(Decimal::MAX_SCALE), may_narrow: places.scale.is_none() }
            }
            Form::List(list) => Self::List(Box::new(Self::of(&list.item, places))),
            Form::Object(object) if !object.fields.is_empty() => {
                let fields = object.fields.iter().map(|field| (field.name.clone(), Self::of(&field.shape, places)));
                Self::Struct(fields.collect())
            }
            _ => Self::Json(shape.clone()),
        }
    }

    /// `parts` are all that has been gathered for the column.
    pub fn data_type(&self, parts: &[&Builder]) -> DataType {
        let inner = |place: usize| -> Vec<&Builder> { parts.iter().map(|part| &part.inner[place]).collect() };
        match self {
            Self::Boolean => DataType::Boolean,
            Self::Integer => DataType::Int64,
            Self::Number { places, may_narrow } => {
                let widest = parts.iter().filter(|_| *may_narrow).map(|part| part.whole_digits()).max();
                DataType::Decimal128(PRECISION as u8, (*places).min(PRECISION - widest.unwrap_or(0)) as i8)
            }
            Self::Date => DataType::Date32,
            Self::Text | Self::Json(_) => DataType::Utf8,
            Self::List(item) => DataType::new_list(item.data_type(&inner(0)), true),
            Self::Struct(fields) => {
                let field = |(place, (name, kind)): (usize, &(String, Self))| {
                    Field::new(name, kind.data_type(&inner(place)), true)
                };
                DataType::Struct(fields.iter().enumerate().map(field).collect())
            }
        }
    }
}

pub struct Builder {
    nulls: NullBufferBuilder,
    data: Data,
    /// That of a list's items, or one for each of a struct's fields.
    inner: Vec<Builder>,
}

enum Data {
    Boolean(Vec<bool>),
    Integer(Vec<i64>),
    /// Each is [`packed`] until the column's scale is known, and is then converted where it lies.
    Number(Vec<i128>),
    Date(Vec<i32>),
    /// All the values joined, and their offsets. With a shape, they are JSON.
    Text(String, Vec<i32>, Option<Shape>),
    /// The offsets.
    List(Vec<i32>),
    Struct,
}

impl Builder {
    pub fn new(kind: &Kind) -> Self {
        let mut inner = Vec::new();
        let data = match kind {
            Kind::Boolean => Data::Boolean(Vec::new()),
            Kind::Integer => Data::Integer(Vec::new()),
            Kind::Number { .. } => Data::Number(Vec::new()),
            Kind::Date => Data::Date(Vec::new()),
            Kind::Text => Data::Text(String::new(), vec![0], None),
            Kind::Json(shape) => Data::Text(String::new(), vec![0], Some(shape.clone())),
            Kind::List(item) => {
                inner.push(Self::new(item));
                Data::List(vec![0])
            }
            Kind::Struct(fields) => {
                inner.extend(fields.iter().map(|(_, kind)| Self::new(kind)));
                Data::Struct
            }
        };
        Self { nulls: NullBufferBuilder::new(0), data, inner }
    }

    pub fn len(&self) -> usize {
        self.nulls.len()
    }

    /// The value must have the shape that the kind was made from.
    #[inline]
    pub fn add(&mut self, value: &Value) {
        match (&mut self.data, value) {
            (_, Value::Null) => return self.add_null(),
            (Data::Boolean(all), Value::Boolean(value)) => all.push(*value),
            (Data::Integer(all), Value::Number(value)) => {
                all.push(number::to_integer(*value).expect("an integer fits"))
            }
            (Data::Number(all), Value::Number(value)) => all.push(packed(*value)),
            (Data::Date(all), Value::Date(day)) => all.push(date::to_days(*day) as i32),
            (Data::Text(_, _, None), Value::String(text)) => return self.add_text(text),
            _ => return self.add_rarer(value),
        }
        self.nulls.append_non_null();
    }

    fn add_rarer(&mut self, value: &Value) {
        match (&self.data, value) {
            (Data::Text(_, _, Some(shape)), _) => {
                self.add_text(&spine_core::json::written(|out| shape.write(value, out)))
            }
            (Data::Text(..), Value::Temporal(value)) => self.add_text(&value.to_string()),
            (Data::List(_), Value::List(items)) => self.add_list(items.iter()),
            (Data::Struct, Value::Object(fields)) => {
                self.inner.iter_mut().zip(fields).for_each(|(builder, field)| builder.add(field));
                self.nulls.append_non_null();
            }
            _ => unreachable!("an output has its declared type"),
        }
    }

    pub fn add_text(&mut self, text: &str) {
        let Data::Text(joined, offsets, _) = &mut self.data else { unreachable!("the column holds text") };
        joined.push_str(text);
        add_offset(offsets, text.len());
        self.nulls.append_non_null();
    }

    pub fn add_list<'a>(&mut self, items: impl ExactSizeIterator<Item = &'a Value>) {
        let Data::List(offsets) = &mut self.data else { unreachable!("the column holds lists") };
        add_offset(offsets, items.len());
        items.for_each(|item| self.inner[0].add(item));
        self.nulls.append_non_null();
    }

    pub fn add_null(&mut self) {
        match &mut self.data {
            Data::Boolean(all) => all.push(false),
            Data::Integer(all) => all.push(0),
            Data::Number(all) => all.push(0),
            Data::Date(all) => all.push(0),
            Data::Text(_, offsets, _) | Data::List(offsets) => add_offset(offsets, 0),
            Data::Struct => self.inner.iter_mut().for_each(Self::add_null),
        }
        self.nulls.append_null();
    }

    /// Gives back the room that growing left over.
    pub fn shrink(&mut self) {
        match &mut self.data {
            Data::Boolean(all) => all.shrink_to_fit(),
            Data::Integer(all) => all.shrink_to_fit(),
            Data::Number(all) => all.shrink_to_fit(),
            Data::Date(all) => all.shrink_to_fit(),
            Data::Text(joined, offsets, _) => {
                joined.shrink_to_fit();
                offsets.shrink_to_fit();
            }
            Data::List(offsets) => offsets.shrink_to_fit(),
            Data::Struct => {}
        }
        self.inner.iter_mut().for_each(Self::shrink);
    }

    /// The most digits that any of its numbers has before the point.
    fn whole_digits(&self) -> u32 {
        let Data::Number(all) = &self.data else { return 0 };
        let digits = |number: Decimal| {
            let all_digits = number.mantissa().unsigned_abs().checked_ilog10().map_or(0, |log| log + 1);
            all_digits.saturating_sub(number.scale())
        };
        all.iter().copied().map(unpacked).map(digits).max().unwrap_or(0)
    }

    /// It fails for a number that the type cannot hold.
    pub fn finish(mut self, ty: &DataType) -> Result<ArrayRef, String> {
        let nulls = self.nulls.finish();
        Ok(match (self.data, ty) {
            (Data::Boolean(all), _) => Arc::new(BooleanArray::new(all.into(), nulls)),
            (Data::Integer(all), _) => Arc::new(Int64Array::new(all.into(), nulls)),
            (Data::Number(mut all), DataType::Decimal128(_, scale)) => {
                for units in &mut all {
                    let number = unpacked(*units);
                    *units = in_units(number, *scale as u32).ok_or_else(|| does_not_fit(number, *scale))?;
                }
                Arc::new(Decimal128Array::new(all.into(), nulls).with_data_type(ty.clone()))
            }
            (Data::Date(all), _) => Arc::new(Date32Array::new(all.into(), nulls)),
            (Data::Text(joined, offsets, _), _) => {
                Arc::new(StringArray::new(OffsetBuffer::new(offsets.into()), joined.into_bytes().into(), nulls))
            }
            (Data::List(offsets), DataType::List(item)) => {
                let items = self.inner.remove(0).finish(item.data_type())?;
                Arc::new(ListArray::new(item.clone(), OffsetBuffer::new(offsets.into()), items, nulls))
            }
            (Data::Struct, DataType::Struct(fields)) => {
                let arrays =
                    self.inner.into_iter().zip(fields).map(|(builder, field)| builder.finish(field.data_type()));
                Arc::new(StructArray::new(fields.clone(), arrays.collect::<Result<_, _>>()?, nulls))
            }
            _ => unreachable!("the builder and the type were made from one kind"),
        })
    }
}

fn add_offset(offsets: &mut Vec<i32>, length: usize) {
    let end = offsets.last().map_or(0, |start| *start as usize) + length;
    offsets.push(i32::try_from(end).expect("one task's results are less than 2 GiB in any column"));
}

/// The mantissa, and below it a byte for the scale.
fn packed(number: Decimal) -> i128 {
    number.mantissa() << 8 | i128::from(number.scale())
}

fn unpacked(packed: i128) -> Decimal {
    Decimal::from_i128_with_scale(packed >> 8, packed as u8 as u32)
}

fn in_units(number: Decimal, scale: u32) -> Option<i128> {
    let number = if number.scale() > scale { number.normalize() } else { number };
    let units = number.mantissa().checked_mul(10i128.pow(scale.checked_sub(number.scale())?))?;
    (units.unsigned_abs() < 10u128.pow(PRECISION)).then_some(units)
}

fn does_not_fit(number: Decimal, scale: i8) -> String {
    let help = "round the output and give it `decimals`, or pass another `scale`";
    format!("{} does not fit the column's type, decimal({PRECISION}, {scale}): {help}", number.normalize())
}
