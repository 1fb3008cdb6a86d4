//! `is(a, b)`, which is `=` but for two things: any two types can be compared, and a time's offset and zone count.

use std::ops::Range;

use super::calls::{applied, list_call};
use super::lets::Lets;
use super::{Checked, converted};
use crate::feel::expr::{Each, Expr, Op, Type};
use crate::feel::functions::Builtin;
use crate::feel::syntax::Comparison;

pub(super) fn are_identical(a: Expr, b: Expr, mut lets: Lets, at: &Range<usize>) -> Checked {
    // Days stand for a number in a comparison, but are not one.
    let (a, b) = (converted(a, &Type::Duration), converted(b, &Type::Duration));
    let joined = a.ty.join(&b.ty).filter(|_| a.ty != Type::Null && b.ty != Type::Null);
    if joined.as_ref().is_some_and(|ty| !ty.holds_times()) {
        return Ok(a.compared(Comparison::Equal, b));
    }
    let (a, b) = (lets.name(a), lets.name(b));
    let mut same = match joined {
        Some(ty) => with_times(&ty, [&a, &b].map(|value| value.clone().required()), lets.after(0), at)?,
        None => Expr::literal(false.into()),
    };
    if b.nullable {
        same = is_null(&b).choosing(Expr::literal(false.into()), same);
    }
    if a.nullable {
        same = is_null(&a).choosing(is_null(&b), same);
    }
    Ok(lets.around(same))
}

fn is_null(value: &Expr) -> Expr {
    if value.ty == Type::Null || !value.nullable {
        return Expr::literal(value.nullable.into());
    }
    value.clone().tested_for_null()
}

/// Neither is null.
fn with_times(ty: &Type, [a, b]: [Expr; 2], lets: Lets, at: &Range<usize>) -> Checked {
    match ty {
        Type::Context(fields) => {
            let field = |name: &str| are_identical(a.entry(name), b.entry(name), lets.after(0), at);
            Ok(Expr::all_hold(fields.iter().map(|(name, _)| field(name)).collect::<Checked<_>>()?))
        }
        Type::List(_) => {
            let count = |list: &Expr| Expr::new(Type::Number, Op::Count(list.clone().into()));
            let position = Expr::new(Type::Number, Op::Local(lets.next()));
            let item = |list: &Expr| list_call(Builtin::ItemAt, vec![list.clone(), position.clone()], at);
            // Position 0 is null in both, and makes the range rise even for empty lists.
            let positions = list_call(Builtin::Range, vec![Expr::literal(0.into()), count(&a)], at)?;
            let same = are_identical(item(&a)?, item(&b)?, lets.after(1), at)?;
            let every = Expr::new(Type::Boolean, Op::Each(Each::Every, lets.next(), positions.into(), same.into()));
            Ok(Expr::all_hold(vec![count(&a).compared(Comparison::Equal, count(&b)), every]))
        }
        _ => {
            let mut overloads = Builtin::Identical.overloads();
            let function = overloads.find(|function| function.parameters[0].item == *ty);
            Ok(applied(function.expect("there is an overload for each type of time"), vec![a, b]))
        }
    }
}
