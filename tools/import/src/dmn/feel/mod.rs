//! DMN's FEEL, read into a tree and printed again as Spine's.
//!
//! Spine's own parser reads it, with [`names`] to say which names there are.

pub mod builtins;
pub mod juel;
mod lower;
mod names;
mod print;
mod strings;
pub mod type_names;
pub mod words;

use std::collections::BTreeSet;
use std::rc::Rc;

pub use lower::{expression, unary_tests};
pub use names::Names;
pub use print::{Printer, is_plain_name};

use spine_core::feel::functions::Builtin;
use spine_core::table::Aggregation;

use super::model::Table;
use super::types::{Nulls, Type};
use super::xml::Place;
use crate::Error;
use crate::draft::Literal;

/// What a cell calls the value of its column.
pub const SUBJECT: &str = "?";
/// What Camunda calls it, unless the column says otherwise.
pub const CELL_INPUT: &str = "cellInput";
/// What a filter calls each item of its list.
pub const ITEM: &str = "item";

/// A FEEL expression, a unary test or one of DMN's boxed expressions.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Literal(Literal),
    /// `@"..."`.
    Temporal(String),
    Var(Var),
    Field(String),
    /// With the name of each argument, if they are named.
    Call(String, Vec<String>),
    /// A call of a function in the library, once it has been planned.
    Defined(String, Nulls),
    Negate,
    Binary(&'static str),
    If,
    /// A value, and then the tests of which it must pass one.
    In,
    List,
    /// An argument beyond the last key is the result.
    Context(Vec<Binder>),
    Filter,
    /// `for`, `some` or `every`, over a list and a body.
    Loop(&'static str, Binder),
    /// The two ends of what a `for` counts through.
    Span,
    /// The function that `sort` or `list replace` takes, once it has been planned.
    Lambda([Binder; 2]),
    /// A test as a value, which is a range.
    Interval,
    InstanceOf(Type),

    /// Tests, and whether `not(...)` surrounds them. A test that is a plain value means equality.
    Cell(bool),
    Compare(&'static str),
    /// Whether each end is included.
    Range([bool; 2]),
    /// A condition on `?`.
    Holds,

    // Planning removes the rest.
    /// A context whose entries do not see each other, as in a row of a relation.
    Record(Vec<String>),
    Function(Rc<[(String, Type)]>),
    /// A call of what the first argument gives, with the names of the others if they are named.
    Invoke(Vec<String>),
    /// Logic that cannot be read, which is a fault only if it is needed.
    Refused(Error),
    Table(Rc<Table>),
    Typed(Type),
    At(Place),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Var {
    /// As it was written. After planning it is `?`, `item` or a field of a filter's item.
    Free(String),
    Fact(usize),
    Node(usize),
    Local(usize),
}

/// A name that a context or a loop introduces. Planning gives it its number as a `Var::Local`.
#[derive(Clone, Debug, PartialEq)]
pub struct Binder {
    pub name: String,
    pub local: usize,
}

impl Binder {
    pub fn read(&self) -> Expr {
        Var::Local(self.local).into()
    }
}

impl From<String> for Binder {
    fn from(name: String) -> Self {
        Self { name, local: usize::MAX }
    }
}

impl From<Literal> for Expr {
    fn from(literal: Literal) -> Self {
        Op::Literal(literal).of([])
    }
}

impl From<Var> for Expr {
    fn from(var: Var) -> Self {
        Op::Var(var).of([])
    }
}

impl Op {
    pub fn of(self, args: impl IntoIterator<Item = Expr>) -> Expr {
        Expr { op: self, args: args.into_iter().collect() }
    }
}

impl Expr {
    pub fn null() -> Self {
        Literal::Null.into()
    }

    pub fn number(value: usize) -> Self {
        Literal::Number(value.into()).into()
    }

    pub fn call(builtin: Builtin, args: impl IntoIterator<Item = Self>) -> Self {
        Op::Call(builtin.name().to_owned(), Vec::new()).of(args)
    }

    /// What a table that aggregates gives for this list of hits.
    pub fn aggregated(self, aggregation: Aggregation) -> Self {
        match aggregation {
            Aggregation::Sum => Self::call(Builtin::Sum, [self]),
            Aggregation::Min => Self::call(Builtin::Min, [self]),
            Aggregation::Max => Self::call(Builtin::Max, [self]),
            Aggregation::Count => Self::call(Builtin::Count, [self]),
            Aggregation::CountDistinct => Self::call(Builtin::Count, [Self::call(Builtin::DistinctValues, [self])]),
        }
    }

    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self::chain("and", conditions.into_iter().collect())
    }

    /// Joins conditions by `and` or `or`. It is balanced, so that many do not make it deep.
    pub fn chain(word: &'static str, mut conditions: Vec<Self>) -> Self {
        if conditions.len() < 2 {
            return conditions.pop().unwrap_or_else(|| Literal::Boolean(word == "and").into());
        }
        let right = conditions.split_off(conditions.len().div_ceil(2));
        Op::Binary(word).of([Self::chain(word, conditions), Self::chain(word, right)])
    }

    pub fn replace(&mut self, leaf: &Op, by: &Self) {
        if self.op == *leaf {
            self.clone_from(by);
        } else {
            self.args.iter_mut().for_each(|arg| arg.replace(leaf, by));
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Literal::Text(text) = self.literal()? { Some(text) } else { None }
    }

    pub fn boolean(value: bool) -> Self {
        Literal::Boolean(value).into()
    }

    pub fn string(text: &str) -> Self {
        Literal::Text(text.to_owned()).into()
    }

    pub fn equals(self, other: Self) -> Self {
        Op::Binary("=").of([self, other])
    }

    /// Of a function as it is written.
    pub fn parameters(&self) -> &[(String, Type)] {
        if let Op::Function(parameters) = &self.bare().op { parameters } else { &[] }
    }

    /// The function of FEEL's that it calls, once it has been planned.
    pub fn builtin(&self) -> Option<Builtin> {
        if let Op::Call(name, _) = &self.op { Builtin::named(name) } else { None }
    }

    pub fn is_empty_list(&self) -> bool {
        self.op == Op::List && self.args.is_empty()
    }

    pub fn field(self, name: &str) -> Self {
        Op::Field(name.to_owned()).of([self])
    }

    pub fn typed(self, ty: Type) -> Self {
        if ty == Type::default() { self } else { Op::Typed(ty).of([self]) }
    }

    pub fn has_count(self, count: usize) -> Self {
        Op::Binary("=").of([Self::call(Builtin::Count, [self]), Self::number(count)])
    }

    /// The only item of a list, or else null.
    pub fn only_item(self) -> Self {
        Op::If.of([self.clone().has_count(1), Op::Filter.of([self, Self::number(1)]), Self::null()])
    }

    /// Without the place and the type that the model gives it.
    pub fn bare(&self) -> &Self {
        if matches!(self.op, Op::At(_) | Op::Typed(_)) { self.args[0].bare() } else { self }
    }

    pub fn literal(&self) -> Option<&Literal> {
        if let Op::Literal(literal) = &self.bare().op { Some(literal) } else { None }
    }

    pub fn is_null(&self) -> bool {
        self.literal() == Some(&Literal::Null)
    }

    /// Whether it costs nothing to repeat, and means the same anywhere.
    pub fn is_plain(&self) -> bool {
        match &self.op {
            Op::Var(var) => !matches!(var, Var::Free(_)),
            Op::Field(_) => self.args[0].is_plain(),
            op => matches!(op, Op::Literal(_) | Op::Temporal(_)) || self.is_empty_list(),
        }
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.any(test))
    }

    /// Visits each part, those of tables too.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        if let Op::Table(table) = &self.op {
            table.expressions().for_each(|expr| expr.visit(visit));
        }
        self.args.iter().for_each(|arg| arg.visit(visit));
    }

    /// Whether the name is written anywhere in it, before it has been planned.
    pub fn mentions(&self, name: &str) -> bool {
        self.any(&|part| match &part.op {
            Op::Var(Var::Free(own)) => own == name,
            Op::Table(table) => table.expressions().any(|expr| expr.mentions(name)),
            _ => false,
        })
    }

    /// The variables that it reads from outside itself, once it has been planned.
    pub fn reads(&self) -> BTreeSet<Var> {
        let mut reads: BTreeSet<Var> = self.args.iter().flat_map(Self::reads).collect();
        match &self.op {
            Op::Var(var) => _ = reads.insert(var.clone()),
            Op::Context(keys) => keys.iter().for_each(|key| _ = reads.remove(&Var::Local(key.local))),
            Op::Lambda(items) => items.iter().for_each(|item| _ = reads.remove(&Var::Local(item.local))),
            Op::Loop(_, item) => _ = reads.remove(&Var::Local(item.local)),
            _ => {}
        }
        reads
    }
}
