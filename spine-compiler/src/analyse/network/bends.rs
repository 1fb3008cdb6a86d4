//! Where a computed value changes course: at a cap, a floor, or the threshold of an `if`.
//!
//! Two calculations that differ only in such a constant agree everywhere but near it.

use spine_core::feel::expr::{Expr, Op};
use spine_core::feel::syntax::Test;
use spine_core::value::Value;

use crate::analyse::witness;

const MOST_AIMS: usize = 48;

/// Part of an expression, and a value to give it.
pub type Aim = (Expr, Value);

pub fn bends(exprs: &[Expr]) -> Vec<Aim> {
    let mut aims = Vec::new();
    exprs.iter().for_each(|expr| gather(expr, &mut aims));
    aims
}

fn gather(expr: &Expr, aims: &mut Vec<Aim>) {
    let compared: Vec<&Expr> = match &expr.op {
        Op::Call(function, list) if matches!(function.rust, "min" | "max") => list[0].children(),
        Op::Passes(value, tests) => tests.iter().flat_map(Test::ends).map(|(_, end)| end).chain([&**value]).collect(),
        _ => Vec::new(),
    };
    for part in compared.iter().filter(|part| part.as_literal().is_none()) {
        let constants = compared.iter().filter_map(|other| other.as_literal());
        for value in constants.flat_map(|constant| witness::near(Some(constant.clone()), part)) {
            if aims.len() < MOST_AIMS && !aims.iter().any(|(known, at)| known == *part && *at == value) {
                aims.push(((*part).clone(), value));
            }
        }
    }
    expr.children().into_iter().for_each(|child| gather(child, aims));
}
