//! An expression as it is evaluated: with its charges, and with what a loop need not repeat marked.
//!
//! The interpreter and generated code both run the plan, and proofs read the expression as written.
//!
//! Invariant: nothing moves. A part that is kept is computed where it is first reached, so a plan gives
//! the same value as its expression, and the same first error, unless the budget runs out.
//!
//! A list of facts is gone through where it lies if it is an operand with no mark, or with only a
//! charge for reading it. Anywhere else it is first copied into a value, and is charged for that.

mod charges;
mod items;
mod keeping;
mod weights;

use std::sync::Arc;

pub use weights::weight;

use super::expr::{Expr, Op};
use super::ops::Failure;
use crate::budget::{Budget, Charge};
use crate::language::Language;
use crate::value::Value;

/// What is done around the evaluation of a part.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    /// Afterwards, spends so many steps.
    Spend(u64),
    /// Afterwards, spends steps by the size of its value.
    Charge(Charge),
    /// Afterwards, spends what it takes to search its text.
    Search(Search),
    /// The part is a loop, and these slots are empty each time that it starts.
    Keeping(Vec<usize>),
    /// The part is computed only if this slot of a loop around it is empty.
    Kept(usize),
    /// The same, for a slot that all the items of a `for_each` share.
    Shared(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub pattern: Arc<str>,
    pub flags: Arc<str>,
    /// Whether every match is wanted, and not only whether there is one.
    pub finds_all: bool,
}

impl Mark {
    /// Spends what it charges for the value of its part, if anything.
    #[inline]
    pub(super) fn pay(&self, value: &Value, budget: &Budget) -> Result<(), Failure> {
        match self {
            Self::Spend(steps) => budget.spend(*steps),
            Self::Charge(charge) => budget.charge(*charge, value),
            Self::Search(Search { pattern, flags, finds_all }) => {
                super::pattern::charge(budget, value.as_str().ok_or(Failure::Mistyped)?, pattern, flags, *finds_all)
            }
            Self::Kept(_) | Self::Shared(_) | Self::Keeping(_) => Ok(()),
        }
    }
}

/// Plans the expressions of one table.
pub struct Planner<'a> {
    language: Language,
    /// The variables that are in scope, outermost first.
    binders: Vec<Binder>,
    /// How many slots loops have been given.
    slots: usize,
    for_each: Option<ForEach<'a>>,
}

struct Binder {
    number: usize,
    /// How often its value can change. A name in a context has the depth of its entry.
    depth: usize,
    is_loop: bool,
    /// For a loop, the parts that it keeps. It is `None` while a part is planned that the loop does not repeat.
    kept: Option<Vec<Slot>>,
}

struct Slot {
    number: usize,
    /// The part, if it means the same wherever else it is written.
    part: Option<Expr>,
}

struct ForEach<'a> {
    /// Whether a fact or a column can differ between the items.
    varies: &'a dyn Fn(&Expr) -> bool,
    shared: Vec<Slot>,
}

impl<'a> Planner<'a> {
    pub fn new(language: Language) -> Self {
        Self { language, binders: Vec::new(), slots: 0, for_each: None }
    }

    /// For a table that is evaluated for each item of a list.
    pub fn for_each(language: Language, varies: &'a dyn Fn(&Expr) -> bool) -> Self {
        Self { for_each: Some(ForEach { varies, shared: Vec::new() }), ..Self::new(language) }
    }

    pub fn plan(&mut self, expr: &Expr) -> Expr {
        self.kept(expr).unwrap_or_else(|| self.charged(expr))
    }
}

/// The plan of an expression on its own.
pub fn of(expr: &Expr, language: Language) -> Expr {
    Planner::new(language).plan(expr)
}

impl Expr {
    pub fn marked(self, mark: Mark) -> Self {
        Self { ty: self.ty.clone(), nullable: self.nullable, op: Op::Marked(mark, self.into()) }
    }

    pub fn has_marks(&self) -> bool {
        matches!(self.op, Op::Marked(..)) || self.children().into_iter().any(Self::has_marks)
    }

    pub fn has_loop(&self) -> bool {
        matches!(self.op, Op::Each(..)) || self.children().into_iter().any(Self::has_loop)
    }
}
