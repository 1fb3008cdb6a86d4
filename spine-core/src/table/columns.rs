//! Holding an expression to the type and domain that are declared for its result.

use super::declared::{Declared, Domain, Expression};
use super::{Column, Formula};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::feel::check::{self, Named};
use crate::feel::expr::Type;
use crate::feel::survey::survey;
use crate::shape::Object;
use crate::text;

/// Each input's column, as yet without cells, or `None` where a fault has been reported.
pub(super) fn check(inputs: &[Declared<'_>], facts: Option<&Object>, report: &mut Diagnostics) -> Vec<Option<Column>> {
    let column = |input: &Declared<'_>| {
        let (expression, domain) = (input.expression.as_ref()?, input.domain.as_ref()?);
        let formula = formula(input, expression, domain, facts?, &[], report)?;
        Some(Column { name: input.name.clone(), ty: Type::of_scalar(&domain.scalar), formula, cells: Vec::new() })
    };
    inputs.iter().map(column).collect()
}

pub(super) fn formula(
    owner: &Declared<'_>,
    expression: &Expression<'_>,
    domain: &Domain,
    facts: &Object,
    columns: &[Named<'_>],
    report: &mut Diagnostics,
) -> Option<Formula> {
    let (name, span, text) = (&owner.name, expression.node.span, expression.text);
    let checked =
        check::expression(text, &expression.ast, facts, columns).map_err(|problem| problem.within(expression.node));
    let mismatch = |message: String, help: &str| Diagnostic::new(Code::TypeMismatch, span, message, help);
    let result = checked.and_then(|expr| {
        let ty = Type::of_scalar(&domain.scalar);
        if expr.ty == Type::Null || ty.unify(&expr.ty).is_none() {
            let message = format!("`{name}` is declared as {ty}, but `{}` is {}", text::clip(text), expr.ty);
            return Err(mismatch(message, "change its `type`, or the expression"));
        }
        let surveyed = survey(&expr, &columns.iter().map(|column| column.set).collect::<Vec<_>>());
        let reaching = surveyed
            .set
            .members()
            .filter(|_| domain.values.is_some() && (expr.as_path().is_some() || ty == Type::String));
        let strays: Vec<_> = reaching.into_iter().flatten().filter(|value| !domain.set.contains(value)).collect();
        if !strays.is_empty() {
            let message = format!(
                "`{}` can be {}, which the `values` of `{name}` leave out",
                text::clip(text),
                text::list(&strays)
            );
            return Err(mismatch(message, "add it to `values`, and handle it in the rules"));
        }
        let set = surveyed.set.intersect(&domain.set);
        if set.is_empty() && surveyed.failure.is_none() {
            return Err(mismatch(
                format!("`{}` can never be {}", text::clip(text), domain.set),
                "widen the domain, or change the expression",
            ));
        }
        let check = (!surveyed.set.is_subset(&domain.set)).then(|| domain.set.clone());
        let set = if set.is_empty() { domain.set.clone() } else { set };
        Ok(Formula { text: text.trim().to_owned(), span, expr, set, check, failure: surveyed.failure })
    });
    // An inferred fact with no type is opaque, and every use of it would be reported again.
    let follows = |earlier: &Diagnostic| earlier.code == Code::AmbiguousType;
    match result {
        Err(fault)
            if fault.code == Code::TypeMismatch
                && report.0.iter().filter(|earlier| earlier.span.file == span.file).any(follows) =>
        {
            None
        }
        result => report.keep(result),
    }
}
