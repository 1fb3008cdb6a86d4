//! Typed expressions. Whatever the checker accepts can be evaluated and compiled.

use std::fmt;

use super::functions::Function;
use super::path::Path;
use super::syntax::Test;
use crate::shape::{Form, Scalar, Shape};
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Of the literal `null`.
    Null,
    Boolean,
    Number,
    String,
    Date,
    /// A duration in days. It can stand wherever a number can.
    Days,
    Months,
    List(Box<Type>),
    /// An object, or an item that may be null: it can be counted, or tested for null.
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub ty: Type,
    pub nullable: bool,
    pub op: Op,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Literal(Value),
    Fact(Path),
    Column(usize),
    List(Vec<Expr>),
    Call(&'static Function, Vec<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    IsNull(Box<Expr>),
    /// Whether the value passes any test. They run in order, and stop once that is known.
    Passes(Box<Expr>, Vec<Test<Expr>>),
    Count(Box<Expr>),
    /// Whether a list holds a value.
    Holds(Box<Expr>, Box<Expr>),
}

impl Type {
    pub fn of_scalar(scalar: &Scalar) -> Self {
        match scalar {
            Scalar::Boolean => Self::Boolean,
            Scalar::Number | Scalar::NumberOrString | Scalar::Integer => Self::Number,
            Scalar::Days => Self::Days,
            Scalar::Date => Self::Date,
            Scalar::String | Scalar::Enum(_) => Self::String,
        }
    }

    pub fn of_shape(shape: &Shape) -> Self {
        match shape.inner() {
            Form::Scalar(scalar, _) => Self::of_scalar(scalar),
            Form::List(list) => Self::list_of(&list.item, list.item.may_be_null()),
            _ => Self::Other,
        }
    }

    pub fn list_of(item: &Shape, may_be_null: bool) -> Self {
        let item = Some(Self::of_shape(item)).filter(|item| item.is_scalar() && !may_be_null);
        Self::List(Box::new(item.unwrap_or(Self::Other)))
    }

    pub fn of_literal(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Boolean(_) => Self::Boolean,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::String,
            Value::Date(_) => Self::Date,
            _ => Self::Other,
        }
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::List(_) | Self::Other)
    }

    /// The type that values of both have, if they can be compared.
    pub fn unify(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Null, any) | (any, Self::Null) => Some(any.clone()),
            (Self::Days, Self::Number) | (Self::Number, Self::Days) => Some(Self::Days),
            _ => (self == other && self.is_scalar()).then(|| self.clone()),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Date => "a date",
            Self::Days => "a duration in days",
            Self::Months => "a duration in months",
            Self::List(item) if **item == Self::Other => "a list of objects or optional values",
            Self::List(item) => return write!(f, "a list in which each item is {item}"),
            Self::Other => "an object or untyped JSON",
        })
    }
}

impl Expr {
    pub fn new(ty: Type, op: Op) -> Self {
        Self { nullable: ty == Type::Null, ty, op }
    }

    pub fn children(&self) -> Vec<&Self> {
        match &self.op {
            Op::Literal(_) | Op::Fact(_) | Op::Column(_) => Vec::new(),
            Op::List(items) | Op::Call(_, items) => items.iter().collect(),
            Op::IsNull(only) | Op::Count(only) => vec![only],
            Op::And(a, b) | Op::Or(a, b) | Op::Holds(a, b) => vec![a, b],
            Op::If(condition, then, otherwise) => vec![condition, then, otherwise],
            Op::Passes(value, tests) => {
                std::iter::once(&**value).chain(tests.iter().flat_map(Test::ends).map(|(_, end)| end)).collect()
            }
        }
    }

    /// The literals, facts and columns in the expression, from left to right.
    pub fn leaves(&self) -> Vec<&Self> {
        let children = self.children();
        if children.is_empty() { vec![self] } else { children.into_iter().flat_map(Self::leaves).collect() }
    }

    /// The facts that the expression reads directly.
    pub fn paths(&self) -> Vec<&Path> {
        self.leaves().into_iter().filter_map(Self::as_path).collect()
    }

    pub fn as_path(&self) -> Option<&Path> {
        match &self.op {
            Op::Fact(path) => Some(path),
            _ => None,
        }
    }

    /// Whether it is a fact that may be any string by its type, even if few strings really occur.
    pub fn is_open_string(&self) -> bool {
        self.as_path().is_some_and(|path| matches!(path.leaf().shape.inner(), Form::Scalar(Scalar::String, _)))
    }

    pub fn as_literal(&self) -> Option<&Value> {
        match &self.op {
            Op::Literal(value) => Some(value),
            _ => None,
        }
    }
}
