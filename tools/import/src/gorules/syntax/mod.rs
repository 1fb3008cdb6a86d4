//! ZEN's expression language, as it is written.
//!
//! ZEN passes over a cell that it cannot parse, so this must accept exactly what ZEN does, and no more.

mod parser;
mod tokens;
mod unary;

use spine_core::Decimal;

pub use parser::{cell, expression};

#[derive(Clone, Debug, PartialEq)]
pub enum Ast {
    Null,
    Boolean(bool),
    Number(Decimal),
    Text(String),
    Template(Vec<Ast>),
    /// `$`, `$root`, `$nodes` and `#` are names too.
    Name(String),
    Member(Box<Ast>, Box<Ast>),
    Slice {
        of: Box<Ast>,
        from: Option<Box<Ast>>,
        to: Option<Box<Ast>>,
    },
    List(Vec<Ast>),
    Object(Vec<(Ast, Ast)>),
    Interval(Box<Interval>),
    Not(Box<Ast>),
    Negative(Box<Ast>),
    Binary(Operator, Box<Ast>, Box<Ast>),
    /// Joined by `and`.
    All(Vec<Ast>),
    /// Joined by `or`, or by a cell's commas.
    Any(Vec<Ast>),
    Conditional(Box<[Ast; 3]>),
    Call(String, Vec<Ast>),
    Method(Box<Ast>, String, Vec<Ast>),
    /// A function such as `filter`, whose body is computed for each item.
    Closure {
        function: String,
        list: Box<Ast>,
        alias: Option<String>,
        body: Box<Ast>,
    },
    /// `a = 1; b.c = 2; a + b.c`. Without a result, it is the object of what was assigned.
    Assignments(Vec<(String, Ast)>, Option<Box<Ast>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Interval {
    pub opening: &'static str,
    pub from: Ast,
    pub to: Ast,
    pub closing: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    /// `<`, `<=`, `>` or `>=`, which FEEL spells the same.
    Order(&'static str),
    In,
    NotIn,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    /// `??`
    OrElse,
}

#[derive(Debug)]
pub enum SyntaxError {
    /// ZEN cannot read it either.
    Invalid(String),
    TooDeep,
}

impl Operator {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual | Self::Order(_) | Self::In | Self::NotIn)
    }
}

impl Ast {
    /// `$`, which in a cell is the column's value.
    pub fn subject() -> Self {
        Self::Name("$".to_owned())
    }

    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, left.into(), right.into())
    }

    /// Whether it is made of literals alone.
    pub fn is_literal(&self) -> bool {
        match self {
            Self::Null | Self::Boolean(_) | Self::Number(_) | Self::Text(_) => true,
            Self::Negative(inner) => inner.is_literal(),
            Self::List(items) => items.iter().all(Self::is_literal),
            Self::Interval(interval) => interval.from.is_literal() && interval.to.is_literal(),
            _ => false,
        }
    }

    fn and(self, other: Self) -> Self {
        match self {
            Self::All(mut parts) => {
                parts.push(other);
                Self::All(parts)
            }
            first => Self::All(vec![first, other]),
        }
    }

    fn or(self, other: Self) -> Self {
        match self {
            Self::Any(mut parts) => {
                parts.push(other);
                Self::Any(parts)
            }
            first => Self::Any(vec![first, other]),
        }
    }
}
