//! Typed FEEL, over the facts and the outputs of Spine's nodes.
//!
//! ZEN hands one JSON value from node to node. The import hands on a term for it instead, so that each
//! path that a node reads becomes the fact or the output that it is. Constructors fold what is constant.

mod logic;
mod objects;
mod print;
mod types;

use std::collections::BTreeSet;
use std::rc::Rc;

use spine_core::Decimal;

use crate::draft::Literal;
pub use objects::Entry;
pub use print::Printer;
pub use types::{Field, Kind, Type};

/// Terms share their parts, so these bound the work of printing one.
const LARGEST: usize = 100_000;
const DEEPEST: usize = 256;

#[derive(Clone, Debug)]
pub struct Term {
    tree: Rc<Tree>,
    pub ty: Type,
}

#[derive(Debug)]
struct Tree {
    op: Op,
    parts: Vec<Term>,
    size: usize,
    depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Literal(Literal),
    Fact(String),
    Output {
        node: String,
        name: String,
    },
    /// A step, or the variable of a loop.
    Local(String),
    Field(String),
    /// Its one part is whether it exists. Where it does not, no entry is given.
    Object(Vec<Entry>),
    List,
    /// A list, and a position from 1.
    Index,
    If,
    And,
    Or,
    Not,
    Negative,
    Infix(&'static str),
    /// A value, and then the constants that it may be.
    Among,
    /// One of FEEL's functions, or of the library's.
    Call(&'static str),
    /// A list, and what is computed for each item under this name.
    Each(Each, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Each {
    For,
    Some,
    Every,
    Filter,
}

/// Types are left out, since a condition can narrow them.
impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.tree, &other.tree)
            || (self.tree.size == other.tree.size && self.op() == other.op() && self.parts() == other.parts())
    }
}

impl Term {
    pub fn new(op: Op, parts: Vec<Self>, ty: Type) -> Self {
        let mut tree = Tree { op, parts, size: 1, depth: 1 };
        let (mut size, mut depth) = (1_usize, 0);
        for child in tree.children() {
            size = size.saturating_add(child.tree.size);
            depth = depth.max(child.tree.depth);
        }
        tree.size = size;
        tree.depth += depth;
        Self { tree: tree.into(), ty }
    }

    pub fn null() -> Self {
        Self::new(Op::Literal(Literal::Null), Vec::new(), Type::of(Kind::Null))
    }

    pub fn boolean(value: bool) -> Self {
        Self::new(Op::Literal(Literal::Boolean(value)), Vec::new(), Type::of(Kind::Boolean))
    }

    pub fn number(value: impl Into<Decimal>) -> Self {
        Self::new(Op::Literal(Literal::Number(value.into())), Vec::new(), Type::of(Kind::Number))
    }

    pub fn text(text: &str) -> Self {
        let ty = Type { words: Some(BTreeSet::from([text.to_owned()]).into()), ..Type::of(Kind::Text) };
        Self::new(Op::Literal(Literal::Text(text.to_owned())), Vec::new(), ty)
    }

    pub fn local(name: &str, ty: Type) -> Self {
        Self::new(Op::Local(name.to_owned()), Vec::new(), ty)
    }

    /// It stands in for what cannot be translated in this pass, and is never written.
    pub fn unknown() -> Self {
        Self::local("unknown", Type::of(Kind::Unknown).or_null(true))
    }

    pub fn output(node: &str, name: &str, ty: Type) -> Self {
        Self::new(Op::Output { node: node.to_owned(), name: name.to_owned() }, Vec::new(), ty)
    }

    pub fn list(items: Vec<Self>) -> Self {
        let item = Type::common(items.iter().map(|item| &item.ty));
        Self::new(Op::List, items, Type::of(Kind::list(item)))
    }

    pub fn call(function: &'static str, arguments: impl Into<Vec<Self>>, kind: Kind) -> Self {
        Self::new(Op::Call(function), arguments.into(), Type::of(kind))
    }

    /// Arithmetic, or the joining of strings.
    pub fn apply(self, sign: &'static str, other: Self) -> Self {
        if let (Some(left), Some(right), "+") = (self.as_number(), other.as_number(), sign)
            && let Some(sum) = left.checked_add(right)
        {
            return Self::number(sum);
        }
        let ty = Type::of(self.ty.kind.clone());
        Self::new(Op::Infix(sign), vec![self, other], ty)
    }

    pub fn count(self) -> Self {
        match self.op() {
            Op::List if self.is_literal_data() => Self::number(self.parts().len()),
            _ => Self::call("count", [self], Kind::Number),
        }
    }

    /// The position must be within the list.
    pub fn item_at(self, position: Self) -> Self {
        let ty = self.ty.item();
        Self::new(Op::Index, vec![self, position], ty)
    }

    pub fn each(self, each: Each, variable: &str, body: Self) -> Self {
        let kind = match each {
            Each::For => Kind::list(body.ty.clone()),
            Each::Filter => self.ty.kind.clone(),
            Each::Some | Each::Every => Kind::Boolean,
        };
        Self::new(Op::Each(each, variable.to_owned()), vec![self, body], Type::of(kind))
    }

    /// The whole numbers from one to the other. There are none if `last` is the less, where FEEL would count down.
    pub fn counting(first: Self, last: Self, variable: &str, body: Self) -> Self {
        let is_empty = last.clone().compare("<", first.clone());
        Self::choose(is_empty, Self::list(Vec::new()), first.apply("..", last).each(Each::For, variable, body))
    }

    pub fn op(&self) -> &Op {
        &self.tree.op
    }

    pub fn parts(&self) -> &[Self] {
        &self.tree.parts
    }

    pub fn as_literal(&self) -> Option<&Literal> {
        if let Op::Literal(literal) = self.op() { Some(literal) } else { None }
    }

    pub fn as_boolean(&self) -> Option<bool> {
        if let Some(Literal::Boolean(value)) = self.as_literal() { Some(*value) } else { None }
    }

    pub fn as_number(&self) -> Option<Decimal> {
        if let Some(Literal::Number(value)) = self.as_literal() { Some(*value) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Some(Literal::Text(text)) = self.as_literal() { Some(text) } else { None }
    }

    /// The same term, where it is known not to be null.
    pub fn present(mut self) -> Self {
        self.ty.nullable = self.ty.kind.is_null();
        self
    }

    /// Whether it only names a value, so that computing it cannot fail.
    pub fn is_path(&self) -> bool {
        match self.op() {
            Op::Fact(_) | Op::Output { .. } | Op::Local(_) => true,
            Op::Field(_) => self.parts()[0].is_path(),
            _ => false,
        }
    }

    /// Whether it is a literal, or a list or an object of such.
    pub fn is_literal_data(&self) -> bool {
        matches!(self.op(), Op::Literal(_) | Op::List | Op::Object(_))
            && self.tree.children().all(Self::is_literal_data)
    }

    pub fn is_constant(&self) -> bool {
        !self.has(&|part| part.is_path())
    }

    pub fn is_too_large(&self) -> bool {
        self.tree.size > LARGEST || self.tree.depth > DEEPEST
    }

    /// Whether it, or any part of it, passes the test.
    pub fn has(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.tree.children().any(|child| child.has(test))
    }

    /// Whether it has the name of this fact, node, step or variable.
    pub fn reads(&self, name: &str) -> bool {
        self.has(
            &|part| matches!(part.op(), Op::Fact(own) | Op::Local(own) | Op::Output { node: own, .. } if own == name),
        )
    }

    /// Each replacement stands for the same value, and so takes the type of what it replaces.
    pub fn replaced(&self, replacement: &impl Fn(&Self) -> Option<Self>) -> Self {
        if let Some(other) = replacement(self) {
            return Self { tree: other.tree, ty: self.ty.clone() };
        }
        let op = match self.op() {
            Op::Object(entries) => {
                let replaced = |entry: &Entry| Entry {
                    value: entry.value.replaced(replacement),
                    is_given: entry.is_given.replaced(replacement),
                    ..entry.clone()
                };
                Op::Object(entries.iter().map(replaced).collect())
            }
            op => op.clone(),
        };
        Self::new(op, self.parts().iter().map(|part| part.replaced(replacement)).collect(), self.ty.clone())
    }
}

impl Tree {
    /// The terms that are printed with it.
    fn children(&self) -> impl Iterator<Item = &Term> {
        let entries = if let Op::Object(entries) = &self.op { &entries[..] } else { &[] };
        self.parts.iter().chain(entries.iter().map(|entry| &entry.value))
    }
}
