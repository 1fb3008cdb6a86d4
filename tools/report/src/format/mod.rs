//! How a value is written: the decimal places of its numbers, and the order of its fields.
//!
//! A record holds `2479.5` for 2479.50, and its keys are sorted. The policy knows better.

mod infer;

use std::borrow::Cow;
use std::rc::Rc;

pub use infer::{PolicyFormat, TableFormat};
use spine_core::Decimal;
use spine_core::domain::Set;
use spine_core::json::{Json, Kind};
use spine_core::library::Constant;
use spine_core::shape::{Form, Object, Scalar, Shape, Union};
use spine_core::value::Value;

/// No currency has more. A finer step is a limit on precision, and its zeros would be noise.
const MOST_PLACES: u32 = 4;

/// A list has the format of its items.
#[derive(Clone, Debug, Default)]
pub enum Format<'a> {
    /// Nothing is known.
    #[default]
    Plain,
    /// A number with at least this many decimal places. With none, it is whole.
    Places(u32),
    /// A number of days.
    Days,
    Object(&'a Object),
    Union(&'a Union),
    /// An object that a table computes.
    Fields(Rc<[(&'a str, Format<'a>)]>),
}

impl<'a> Format<'a> {
    pub fn of_shape(shape: &'a Shape) -> Self {
        match shape.inner() {
            Form::Scalar(Scalar::Integer, _) => Self::Places(0),
            Form::Scalar(Scalar::Number | Scalar::NumberOrString, set) => Self::of_set(set),
            Form::Scalar(Scalar::Days, _) => Self::Days,
            Form::List(list) => Self::of_shape(&list.item),
            Form::Object(object) => Self::Object(object),
            Form::Union(union) => Self::Union(union),
            Form::Scalar(..) | Form::Checked(_) | Form::Opaque => Self::Plain,
        }
    }

    /// A constant declares nothing. It is taken for money if it has cents at some date, and is never below 1 as a rate is.
    pub fn of_constant(constant: &Constant) -> Self {
        let values = constant.periods.iter().flat_map(|period| match &period.value {
            Value::List(items) => &items[..],
            one => std::slice::from_ref(one),
        });
        let numbers = values.filter_map(|value| if let Value::Number(number) = value { Some(number) } else { None });
        let has_cents = numbers.clone().map(|number| number.normalize().scale()).max() == Some(2);
        let is_rate = numbers.clone().any(|number| !number.is_zero() && number.abs() < Decimal::ONE);
        if has_cents && !is_rate { Self::Places(2) } else { Self::Plain }
    }

    fn of_set(set: &Set) -> Self {
        match set {
            Set::Ordered(numbers) => numbers.step.map_or(Self::Plain, |step| Self::places(step.normalize().scale())),
            _ => Self::Plain,
        }
    }

    fn places(places: u32) -> Self {
        if places <= MOST_PLACES { Self::Places(places) } else { Self::Plain }
    }

    pub fn field(&self, name: &str) -> Self {
        let of_object = |object: &'a Object| Some(Self::of_shape(&object.fields[object.position(name)?].shape));
        match self {
            Self::Object(object) => of_object(object),
            Self::Union(union) => union.variants.iter().filter_map(|variant| of_object(variant)).reduce(Self::join),
            Self::Fields(fields) => fields.iter().find(|(own, _)| *own == name).map(|(_, format)| format.clone()),
            Self::Plain | Self::Places(_) | Self::Days => None,
        }
        .unwrap_or_default()
    }

    /// Of a path as messages write it, such as `members[2].earned`. `root` gives the format of its first name.
    pub fn along(path: &str, root: &dyn Fn(&str) -> Self) -> Self {
        let mut names = path.split('.').map(|step| step.split_once('[').map_or(step, |(name, _)| name));
        let first = names.next().map(root).unwrap_or_default();
        names.fold(first, |format, name| format.field(name))
    }

    /// What names an object comes first, then the fields that the policy lists, and then any that it does not know.
    pub fn rank(&self, name: &str) -> usize {
        let place = match self {
            Self::Fields(fields) => fields.iter().position(|(own, _)| *own == name),
            Self::Union(union) if union.tag == name => return 0,
            _ if matches!(name, "id" | "name") => return 0,
            Self::Object(object) => object.position(name),
            _ => None,
        };
        place.map_or(usize::MAX, |place| place + 1)
    }

    /// For a value that is either of two, or their sum or product. An amount stays one, whatever it meets.
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Days, other) | (other, Self::Days) => other,
            (Self::Places(a), Self::Places(b)) => Self::Places(a.max(b)),
            (Self::Places(0), Self::Plain) | (Self::Plain, Self::Places(0)) => Self::Plain,
            (Self::Plain, known) | (known, _) => known,
        }
    }

    /// The same JSON text, but for the zeros that its numbers gain.
    pub fn pad_all(&self, value: Json<'_>) -> String {
        if value.kind() == Kind::Number {
            return self.pad(value.source()).into_owned();
        }
        let items = value.items().map(|item| (item, self.clone()));
        let members = value.members().map(|(name, member)| (member, self.field(&name.string())));
        let start = value.range().start;
        let mut text = String::new();
        let mut copied = 0;
        for (part, format) in items.chain(members) {
            text += &value.source()[copied..part.range().start - start];
            text += &format.pad_all(part);
            copied = part.range().end - start;
        }
        text + &value.source()[copied..]
    }

    /// Adds zeros, and never takes a digit away. What is not a plain decimal is left as it is.
    pub fn pad<'t>(&self, number: &'t str) -> Cow<'t, str> {
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let digits = whole.strip_prefix('-').unwrap_or(whole);
        let places = match self {
            Self::Places(places) => *places as usize,
            // It may be money, and a rate is below 1.
            Self::Plain if !fraction.is_empty() && digits != "0" => 2,
            _ => return number.into(),
        };
        if digits.is_empty() || !is_digits(digits) || !is_digits(fraction) || fraction.len() >= places {
            return number.into();
        }
        format!("{whole}.{fraction:0<places$}").into()
    }
}
