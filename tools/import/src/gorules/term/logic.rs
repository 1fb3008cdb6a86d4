//! Conditions, and choices between terms.

use std::cmp::Ordering;

use super::{Kind, Op, Term, Type};

impl Term {
    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self::connected(Op::And, true, conditions)
    }

    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self::connected(Op::Or, false, conditions)
    }

    /// The order is kept, since one condition may guard the next.
    fn connected(op: Op, neutral: bool, conditions: impl IntoIterator<Item = Self>) -> Self {
        // Alternatives can be many, and only near ones are likely to repeat.
        const COMPARED: usize = 32;
        let mut parts: Vec<Self> = Vec::new();
        for condition in conditions {
            let own = if *condition.op() == op { condition.parts() } else { std::slice::from_ref(&condition) };
            for part in own {
                match part.as_boolean() {
                    Some(value) if value != neutral => return part.clone(),
                    None if !parts.iter().rev().take(COMPARED).any(|earlier| earlier == part) => {
                        parts.push(part.clone())
                    }
                    _ => {}
                }
            }
        }
        let ty = Type::of(Kind::Boolean).or_null(parts.iter().any(|part| part.ty.nullable));
        if parts.len() > 1 { Self::new(op, parts, ty) } else { parts.pop().unwrap_or(Self::boolean(neutral)) }
    }

    pub fn negated(self) -> Self {
        match (self.as_boolean(), self.op()) {
            (Some(value), _) => Self::boolean(!value),
            (_, Op::Not) => self.parts()[0].clone(),
            (_, Op::Infix("=")) => Self::new(Op::Infix("!="), self.parts().to_vec(), self.ty),
            (_, Op::Infix("!=")) => Self::new(Op::Infix("="), self.parts().to_vec(), self.ty),
            _ => Self::new(Op::Not, vec![self], Type::of(Kind::Boolean)),
        }
    }

    /// With `=`, or with an ordering of values that are not null.
    pub fn compare(self, sign: &'static str, other: Self) -> Self {
        if let (Some(ours), Some(theirs), "=") = (self.as_literal(), other.as_literal(), sign) {
            return Self::boolean(ours == theirs);
        }
        if let (Some(ours), Some(theirs)) = (self.as_number(), other.as_number()) {
            return Self::boolean(sign.contains(match ours.cmp(&theirs) {
                Ordering::Less => '<',
                Ordering::Equal => '=',
                Ordering::Greater => '>',
            }));
        }
        Self::new(Op::Infix(sign), vec![self, other], Type::of(Kind::Boolean))
    }

    pub fn among(self, mut constants: Vec<Self>) -> Self {
        if constants.len() < 2 {
            return constants.pop().map_or(Self::boolean(false), |only| self.compare("=", only));
        }
        constants.insert(0, self);
        Self::new(Op::Among, constants, Type::of(Kind::Boolean))
    }

    pub fn is_present(&self) -> Self {
        match (self.op(), self.parts()) {
            _ if self.ty.kind.is_null() => Self::boolean(false),
            _ if !self.ty.nullable => Self::boolean(true),
            (Op::Object(_), [exists]) => exists.clone(),
            (Op::If, [condition, then, otherwise]) if then.ty.kind.is_null() => {
                Self::all([condition.clone().negated(), otherwise.is_present()])
            }
            (Op::If, [condition, then, otherwise]) if otherwise.ty.kind.is_null() => {
                Self::all([condition.clone(), then.is_present()])
            }
            _ => Self::new(Op::Infix("!="), vec![self.clone(), Self::null()], Type::of(Kind::Boolean)),
        }
    }

    /// What the condition says is not null, if that is all that it says.
    pub fn as_tested_for_presence(&self) -> Option<&Self> {
        match (self.op(), self.parts()) {
            (Op::Infix("!="), [value, null]) if null.ty.kind.is_null() => Some(value),
            _ => None,
        }
    }

    /// The conditions that `and` joins.
    pub fn conjuncts(&self) -> &[Self] {
        if *self.op() == Op::And { self.parts() } else { std::slice::from_ref(self) }
    }

    /// The condition must not be null.
    pub fn choose(condition: Self, then: Self, otherwise: Self) -> Self {
        if let Some(holds) = condition.as_boolean() {
            return if holds { then } else { otherwise };
        }
        let ty = then.ty.join(&otherwise.ty);
        if ty.kind.is_null() {
            return Self::null();
        }
        if then == otherwise {
            return Self { ty, ..then };
        }
        if let Some(object) = Self::choose_by_entry(&condition, &then, &otherwise) {
            return object;
        }
        if condition.as_tested_for_presence() == Some(&then) {
            return then.or_else(otherwise);
        }
        let is_logical = matches!(ty.kind, Kind::Boolean) && !ty.nullable;
        match (then.as_boolean(), otherwise.as_boolean()) {
            (Some(true), _) if is_logical => Self::any([condition, otherwise]),
            (_, Some(false)) if is_logical => Self::all([condition, then]),
            _ => Self::new(Op::If, vec![condition, then, otherwise], ty),
        }
    }

    /// The same value, once a check that may stop the run has been computed.
    pub fn after(self, check: Self) -> Self {
        if check.as_boolean().is_some() {
            return self;
        }
        let ty = self.ty.clone();
        Self::new(Op::If, vec![check, self.clone(), self], ty)
    }

    /// The other, in place of null.
    pub fn or_else(mut self, other: Self) -> Self {
        if self.ty.kind.is_null() {
            return other;
        }
        if other.ty.kind.is_null() || self == other {
            self.ty.nullable |= other.ty.nullable;
            return self;
        }
        self.ty.nullable = true;
        if let Some(object) = Self::choose_by_entry(&self.is_present(), &self.clone().present(), &other) {
            return object;
        }
        let ty = Type { nullable: other.ty.nullable, ..self.ty.join(&other.ty) };
        Self::new(Op::Call("get or else"), vec![self, other], ty)
    }
}
