//! Names for the operands of a function that the checker writes out in simpler terms.

use super::Checker;
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::syntax::{Comparison, Test};

/// Each operand is computed once and in order, however often it is then read.
pub(super) struct Lets {
    first: usize,
    values: Vec<Expr>,
}

impl Checker<'_> {
    pub(super) fn lets(&self) -> Lets {
        Lets { first: self.locals.len(), values: Vec::new() }
    }
}

impl Lets {
    /// The first number that no local has yet.
    pub fn next(&self) -> usize {
        self.first + self.values.len()
    }

    /// For use inside these, and inside so many more locals.
    pub fn after(&self, more: usize) -> Self {
        Self { first: self.next() + more, values: Vec::new() }
    }

    /// What reads the value. A single value that has a name keeps it, so that proofs know its bounds.
    pub fn name(&mut self, value: Expr) -> Expr {
        let is_named = matches!(value.op, Op::Literal(_) | Op::Fact(_) | Op::Column(_));
        if matches!(value.op, Op::Local(_)) || (is_named && value.ty.is_scalar()) {
            return value;
        }
        let local = Expr::of(&value.slot(), Op::Local(self.next()));
        self.values.push(value);
        local
    }

    pub fn around(self, body: Expr) -> Expr {
        let numbered = self.values.into_iter().enumerate();
        numbered.rfold(body, |body, (at, value)| Expr::with_local(self.first + at, value, body))
    }
}

/// The terms that such functions are written in. No condition here is ever null.
impl Expr {
    pub(super) fn compared(self, comparison: Comparison, other: Self) -> Self {
        Self::new(Type::Boolean, Op::Passes(self.into(), vec![Test::Compare(comparison, other)]))
    }

    pub(super) fn tested_for_null(self) -> Self {
        Self::new(Type::Boolean, Op::IsNull(self.into()))
    }

    /// `if self then ... else ...`, for branches whose types join.
    pub(super) fn choosing(self, then: Self, otherwise: Self) -> Self {
        let ty = then.ty.join(&otherwise.ty).unwrap_or(Type::Other);
        let nullable = then.nullable || otherwise.nullable;
        Self { ty, nullable, op: Op::If(self.into(), then.into(), otherwise.into()) }
    }

    /// It is balanced, so that many conditions do not make it deep.
    pub(super) fn all_hold(mut conditions: Vec<Self>) -> Self {
        if conditions.len() < 2 {
            return conditions.pop().unwrap_or_else(|| Self::literal(true.into()));
        }
        let right = Self::all_hold(conditions.split_off(conditions.len() / 2));
        Self::new(Type::Boolean, Op::And(Self::all_hold(conditions).into(), right.into()))
    }

    /// A field that its type has.
    pub(super) fn entry(&self, name: &str) -> Self {
        let slot = self.ty.field(name).unwrap_or(&Type::Other).or_null(self.nullable);
        Self::of(&slot, Op::Field(self.clone().into(), name.into()))
    }

    pub(super) fn context_of(entries: impl IntoIterator<Item = (std::sync::Arc<str>, Self)>) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let ty = Type::context(entries.iter().map(|(name, value)| (&**name, value.slot())));
        Self::new(ty, Op::Context(entries))
    }
}
