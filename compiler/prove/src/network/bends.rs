//! Where a computed value changes course: at a cap, a floor, a rounding, or the threshold of an `if`.
//!
//! Two calculations that differ only in such a constant agree everywhere but near it.

use spine_core::Decimal;
use spine_core::feel::expr::{Expr, Op};
use spine_core::feel::functions::Operation;
use spine_core::feel::syntax::Test;
use spine_core::value::Value;

use crate::witness;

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
        Op::Call(function, list) if matches!(function.operation, Operation::Min | Operation::Max) => list[0].children(),
        Op::Passes(value, tests) => tests.iter().flat_map(Test::ends).map(|(_, end)| end).chain([&**value]).collect(),
        _ => Vec::new(),
    };
    let near = compared.iter().filter(|part| part.as_literal().is_none()).flat_map(|part| {
        let constants = compared.iter().filter_map(|other| other.as_literal());
        constants.flat_map(|constant| witness::near(Some(constant.clone()), part)).map(|value| (*part, value))
    });
    for (part, value) in near.chain(between_roundings(expr).into_iter().flatten()) {
        if aims.len() < MOST_AIMS && !aims.iter().any(|(known, at)| known == part && *at == value) {
            aims.push((part.clone(), value));
        }
    }
    expr.children().into_iter().for_each(|child| gather(child, aims));
}

/// Values that each way of rounding treats differently from some other.
fn between_roundings(expr: &Expr) -> Option<[(&Expr, Value); 3]> {
    let Op::Call(function, arguments) = &expr.op else { return None };
    let places = match &arguments[..] {
        [_] if matches!(function.operation, Operation::Floor | Operation::Ceiling) => 0,
        [_, places] if function.operation.is_rounding() => u32::try_from(places.as_literal()?.ordinal()?).ok()?.min(20),
        _ => return None,
    };
    Some([1_025, 1_021, 1_035].map(|tenths| (&arguments[0], Decimal::new(tenths, places + 1).into())))
}
