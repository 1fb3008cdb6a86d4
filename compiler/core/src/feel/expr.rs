//! Typed expressions. Whatever the checker accepts can be evaluated and compiled.

use std::sync::Arc;

use super::functions::Function;
use super::lists::ListFunction;
use super::path::Path;
use super::plan::Mark;
pub use super::syntax::Each;
use super::syntax::Test;
pub use super::types::Type;
use crate::shape::{Form, Scalar};
use crate::value::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub ty: Type,
    pub nullable: bool,
    pub op: Op,
}

#[derive(Clone, Debug)]
pub enum Op {
    Literal(Value),
    Fact(Path),
    Column(usize),
    /// The value that the innermost `Let` or `Each` with this number binds.
    Local(usize),
    Let(usize, Box<Expr>, Box<Expr>),
    /// A value that must not be null.
    Required(Box<Expr>),
    List(Vec<Expr>),
    /// Sorted by name.
    Context(Vec<(Arc<str>, Expr)>),
    Field(Box<Expr>, Arc<str>),
    /// A list, and what is computed for each of its items.
    Each(Each, usize, Box<Expr>, Box<Expr>),
    ListCall(&'static ListFunction, Vec<Expr>),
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
    /// Only in [a plan](super::plan).
    Marked(Mark, Box<Expr>),
}

/// Equal ones can stand for each other, which equal instants with different offsets cannot.
impl PartialEq for Op {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Literal(a), Self::Literal(b)) => a.is_identical(b),
            (Self::Fact(a), Self::Fact(b)) => a == b,
            (Self::Column(a), Self::Column(b)) | (Self::Local(a), Self::Local(b)) => a == b,
            (Self::Let(m, a, b), Self::Let(n, c, d)) => (m, a, b) == (n, c, d),
            (Self::Required(a), Self::Required(b))
            | (Self::IsNull(a), Self::IsNull(b))
            | (Self::Count(a), Self::Count(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Context(a), Self::Context(b)) => a == b,
            (Self::Field(a, m), Self::Field(b, n)) => (m, a) == (n, b),
            (Self::Each(k, m, a, b), Self::Each(l, n, c, d)) => (k, m, a, b) == (l, n, c, d),
            (Self::ListCall(f, a), Self::ListCall(g, b)) => (f, a) == (g, b),
            (Self::Call(f, a), Self::Call(g, b)) => (f, a) == (g, b),
            (Self::And(a, b), Self::And(c, d))
            | (Self::Or(a, b), Self::Or(c, d))
            | (Self::Holds(a, b), Self::Holds(c, d)) => (a, b) == (c, d),
            (Self::If(a, b, c), Self::If(d, e, f)) => (a, b, c) == (d, e, f),
            (Self::Passes(a, s), Self::Passes(b, t)) => (a, s) == (b, t),
            (Self::Marked(m, a), Self::Marked(n, b)) => (m, a) == (n, b),
            _ => false,
        }
    }
}

impl Expr {
    pub fn new(ty: Type, op: Op) -> Self {
        Self { nullable: ty == Type::Null, ty, op }
    }

    /// `slot` may be `Optional`.
    pub fn of(slot: &Type, op: Op) -> Self {
        let (ty, nullable) = slot.split();
        Self { ty: ty.clone(), nullable: nullable || *ty == Type::Null, op }
    }

    pub fn literal(value: Value) -> Self {
        Self::new(Type::of_literal(&value), Op::Literal(value))
    }

    pub fn with_local(number: usize, value: Self, body: Self) -> Self {
        Self { ty: body.ty.clone(), nullable: body.nullable, op: Op::Let(number, value.into(), body.into()) }
    }

    /// Its type as an item or a field.
    pub fn slot(&self) -> Type {
        self.ty.or_null(self.nullable)
    }

    pub fn required(self) -> Self {
        if self.nullable { Self { ty: self.ty.clone(), nullable: false, op: Op::Required(self.into()) } } else { self }
    }

    pub fn children(&self) -> Vec<&Self> {
        match &self.op {
            Op::Literal(_) | Op::Fact(_) | Op::Column(_) | Op::Local(_) => Vec::new(),
            Op::Context(entries) => entries.iter().map(|(_, value)| value).collect(),
            Op::List(items) | Op::Call(_, items) | Op::ListCall(_, items) => items.iter().collect(),
            Op::IsNull(only) | Op::Count(only) | Op::Required(only) | Op::Field(only, _) | Op::Marked(_, only) => {
                vec![only]
            }
            Op::And(a, b) | Op::Or(a, b) | Op::Holds(a, b) | Op::Let(_, a, b) | Op::Each(_, _, a, b) => vec![a, b],
            Op::If(condition, then, otherwise) => vec![condition, then, otherwise],
            Op::Passes(value, tests) => {
                std::iter::once(&**value).chain(tests.iter().flat_map(Test::ends).map(|(_, end)| end)).collect()
            }
        }
    }

    /// The literals, facts and columns in the expression, from left to right.
    pub fn leaves(&self) -> Vec<&Self> {
        let (mut leaves, mut pending) = (Vec::new(), vec![self]);
        while let Some(part) = pending.pop() {
            match part.children() {
                children if children.is_empty() => leaves.push(part),
                children => pending.extend(children.into_iter().rev()),
            }
        }
        leaves
    }

    pub fn reads_facts(&self) -> bool {
        self.as_path().is_some() || self.children().into_iter().any(Self::reads_facts)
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

    /// Whether it is an optional fact that a condition has shown to be there.
    pub fn is_narrowed(&self) -> bool {
        !self.nullable && self.as_path().is_some_and(|path| path.nullable_prefix().is_some())
    }

    /// Whether it reads a place that a tuple always has, as `size[2]` does of a pair.
    pub fn is_place_of_tuple(&self) -> bool {
        let Op::ListCall(function, arguments) = &self.op else { return false };
        let [list, Self { op: Op::Literal(Value::Number(position)), .. }] = &arguments[..] else { return false };
        let has_place = !list.nullable && list.as_path().is_some_and(|path| path.has_place(*position));
        function.operation == super::functions::ListOperation::ItemAt && has_place
    }

    /// How many operators, names and values it has.
    pub fn size(&self) -> usize {
        1 + self.children().into_iter().map(Self::size).sum::<usize>()
    }

    pub fn height(&self) -> usize {
        1 + self.children().into_iter().map(Self::height).max().unwrap_or(0)
    }

    pub fn as_literal(&self) -> Option<&Value> {
        match &self.op {
            Op::Literal(value) => Some(value),
            _ => None,
        }
    }
}
