//! The static types of expressions.

use std::fmt;
use std::sync::Arc;

use crate::shape::{Field, Form, List, Object, Scalar, Shape};
use crate::temporal::Unit;
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Of the literal `null`. A list of it is the empty list.
    Null,
    Boolean,
    Number,
    String,
    Date,
    /// A duration in days. It can stand wherever a number or a `Duration` can.
    Days,
    Time,
    DateTime,
    Duration,
    Months,
    List(Box<Type>),
    /// Sorted by name.
    Context(Arc<[(Arc<str>, Type)]>),
    /// An item or a field that may be null. A whole expression says so in `Expr::nullable`.
    Optional(Box<Type>),
    /// JSON with no static type: it can be counted, copied, or tested for null.
    Other,
}

const UNITS: [(Type, Unit); 4] = [
    (Type::Time, Unit::Time),
    (Type::DateTime, Unit::DateTime),
    (Type::Duration, Unit::Duration),
    (Type::Months, Unit::Months),
];

impl Type {
    pub fn of_unit(unit: Unit) -> Self {
        UNITS[unit as usize].0.clone()
    }

    pub fn unit(&self) -> Option<Unit> {
        UNITS.into_iter().find(|(ty, _)| ty == self).map(|(_, unit)| unit)
    }

    pub fn of_scalar(scalar: &Scalar) -> Self {
        match scalar {
            Scalar::Boolean => Self::Boolean,
            Scalar::Number | Scalar::NumberOrString | Scalar::Integer => Self::Number,
            Scalar::Days => Self::Days,
            Scalar::Date => Self::Date,
            Scalar::Temporal(unit) => Self::of_unit(*unit),
            Scalar::String | Scalar::Enum(_) => Self::String,
        }
    }

    pub fn of_shape(shape: &Shape) -> Self {
        let inner = |shape: &Shape| Self::of_shape(shape).or_null(shape.may_be_null());
        match shape.inner() {
            Form::Scalar(scalar, _) => Self::of_scalar(scalar),
            Form::List(list) => Self::List(inner(&list.item).into()),
            Form::Object(object) => {
                Self::context(object.fields.iter().map(|field| (field.name.as_str(), inner(&field.shape))))
            }
            Form::Union(union) => Self::context(
                union
                    .names()
                    .into_iter()
                    .map(|name| (name, union.field(name).map_or(Self::Other.or_null(true), |shape| inner(&shape)))),
            ),
            Form::Checked(_) | Form::Opaque => Self::Other,
        }
    }

    pub fn context<'a>(fields: impl Iterator<Item = (&'a str, Self)>) -> Self {
        let mut fields: Vec<(Arc<str>, Self)> = fields.map(|(name, ty)| (name.into(), ty)).collect();
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        Self::Context(fields.into())
    }

    pub fn of_literal(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Boolean(_) => Self::Boolean,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::String,
            Value::Date(_) => Self::Date,
            Value::Temporal(temporal) => Self::of_unit(temporal.unit),
            _ => Self::Other,
        }
    }

    /// The plainest shape that holds it. `name` is for the generated types of contexts.
    pub fn shape(&self, name: &str) -> Shape {
        Shape::scalar(match self {
            Self::Boolean => Scalar::Boolean,
            Self::Number => Scalar::Number,
            Self::String => Scalar::String,
            Self::Date => Scalar::Date,
            Self::Days => Scalar::Days,
            Self::Time | Self::DateTime | Self::Duration | Self::Months => {
                Scalar::Temporal(self.unit().unwrap_or(Unit::Time))
            }
            Self::List(item) => {
                return Shape::new(Form::List(Arc::new(List {
                    item: item.shape(&format!("{name} item")),
                    min: 0,
                    max: None,
                    is_tuple: false,
                })));
            }
            Self::Context(fields) => {
                let fields = fields.iter().map(|(key, ty)| Field {
                    required: true,
                    ..Field::new(&**key, ty.shape(&format!("{name} {key}")))
                });
                return Shape::new(Form::Object(Arc::new(Object::new(name, fields.collect()))));
            }
            Self::Optional(inner) => return Shape { nullable: true, ..inner.shape(name) },
            Self::Null | Self::Other => return Shape::new(Form::Opaque),
        })
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::List(_) | Self::Context(_) | Self::Optional(_) | Self::Other)
    }

    pub fn item(&self) -> Option<&Self> {
        if let Self::List(item) = self { Some(item) } else { None }
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::Context(fields) = self else { return None };
        fields.iter().find(|(key, _)| &**key == name).map(|(_, ty)| ty)
    }

    pub fn or_null(&self, nullable: bool) -> Self {
        if nullable && !self.split().1 { Self::Optional(self.clone().into()) } else { self.clone() }
    }

    /// The type without `Optional`, and whether it had it.
    pub fn split(&self) -> (&Self, bool) {
        if let Self::Optional(inner) = self { (inner, true) } else { (self, false) }
    }

    /// How many types it is made of.
    pub fn size(&self) -> usize {
        match self {
            Self::List(inner) | Self::Optional(inner) => 1 + inner.size(),
            Self::Context(fields) => 1 + fields.iter().map(|(_, ty)| ty.size()).sum::<usize>(),
            _ => 1,
        }
    }

    /// The type that values of both have as they are.
    pub fn join(&self, other: &Self) -> Option<Self> {
        let ((a, a_is_optional), (b, b_is_optional)) = (self.split(), other.split());
        let joined = match (a, b) {
            (Self::Null, any) | (any, Self::Null) => any.clone(),
            (Self::Days, Self::Number) | (Self::Number, Self::Days) => Self::Days,
            (Self::List(a), Self::List(b)) => Self::List(a.join(b)?.into()),
            (Self::Context(ours), Self::Context(theirs)) => {
                // A field that only one has is null in the other.
                let null = Self::Null.or_null(true);
                let names = ours
                    .iter()
                    .chain(theirs.iter().filter(|(name, _)| a.field(name).is_none()))
                    .map(|(name, _)| &**name);
                let fields = names
                    .map(|name| Some((name, a.field(name).unwrap_or(&null).join(b.field(name).unwrap_or(&null))?)));
                Self::context(fields.collect::<Option<Vec<_>>>()?.into_iter())
            }
            _ => (a == b).then(|| a.clone())?,
        };
        Some(joined.or_null(a_is_optional || b_is_optional))
    }

    /// The same, where days may first be converted to a duration.
    pub fn unify(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Days, Self::Duration) | (Self::Duration, Self::Days) => Some(Self::Duration),
            _ => self.join(other),
        }
    }
}

/// With `{:#}`, an object's fields have their types too.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Date => "a date",
            Self::Days => "a duration in days",
            Self::Time | Self::DateTime | Self::Duration | Self::Months => self.unit().map_or("", Unit::description),
            Self::List(item) => return f.write_str("a list in which each item is ").and_then(|()| item.fmt(f)),
            Self::Context(fields) => {
                let is_detailed = f.alternate();
                let field = |(name, ty): &(Arc<str>, Self)| {
                    if is_detailed { format!("`{name}` ({ty:#})") } else { format!("`{name}`") }
                };
                return write!(f, "an object with {}", crate::text::list(fields.iter().map(field)));
            }
            Self::Optional(inner) => return inner.fmt(f).and_then(|()| f.write_str(" or null")),
            Self::Other => "untyped JSON",
        })
    }
}
