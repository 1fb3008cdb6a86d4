//! The outputs of a table: their types where those are left to be inferred, and what a verdict holds.

use std::sync::Arc;

use super::declared::{Declared, Domain, Typing};
use super::{Aggregation, HitPolicy, Output, Then};
use crate::diagnostic::{Code, Diagnostic};
use crate::document::Node;
use crate::domain::{Interval, Ordered, Set};
use crate::feel::clocks;
use crate::feel::expr::{Expr, Type};
use crate::shape::{Form, List, Scalar, Shape};
use crate::zone::{self, Zones};
use crate::{Decimal, date, number};

/// Gives an output the type that all of its values have. `literals` has `None` where a rule leaves it out.
pub(super) fn infer<'a>(
    output: &mut Declared<'_>,
    exprs: &[&Expr],
    literals: impl Iterator<Item = Option<&'a Node>>,
) -> Result<(), Diagnostic> {
    let of_literal = |node: Option<&Node>| match node.filter(|node| !node.is_null()) {
        None => Type::Null.or_null(true),
        Some(node) => node.plain().map_or(Type::String, type_of_plain),
    };
    let (mut ty, mut nullable) = (Type::Null, output.optional);
    for slot in exprs.iter().map(|expr| expr.slot()).chain(literals.map(of_literal)) {
        let (other, is_optional) = slot.split();
        let message = || format!("the output `{}` is {ty} in one rule and {other} in another", output.name);
        let unified = ty
            .unify(other)
            .ok_or_else(|| Diagnostic::new(Code::AmbiguousType, output.span, message(), "give it a `type`"))?;
        (ty, nullable) = (unified, nullable || is_optional);
    }
    let ty = if ty == Type::Null { Type::String } else { ty };
    (output.typing, output.optional) = (Typing::Known(Domain::of_type(&ty, &output.name)), nullable);
    Ok(())
}

/// Of a literal that has no quotes.
pub(super) fn type_of_plain(text: &str) -> Type {
    match text {
        _ if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") => Type::Boolean,
        _ if number::parse(text).is_ok() => Type::Number,
        _ if date::is_iso(text.as_bytes()) => Type::Date,
        _ => Type::String,
    }
}

/// Its results have been checked, so every zone that it can be in has been named.
pub(super) fn declared(declared: &Declared<'_>) -> Option<Output> {
    let Domain { form, values, schema } = declared.domain()?.clone();
    let shape = Shape { form, nullable: declared.optional };
    let zones = if Type::of_shape(&shape).holds_times() { zone::named_so_far() } else { Zones::default() };
    Some(Output {
        name: declared.name.clone(),
        span: declared.span,
        shape,
        schema,
        values,
        from_model: declared.from_model,
        zones,
    })
}

/// An output whose results are all on one clock is on that clock, for the nodes above and for overrides.
pub(super) fn settle_clock<'a>(
    output: &mut Output,
    policy: HitPolicy,
    results: impl Iterator<Item = &'a Then>,
) -> Result<(), Diagnostic> {
    let Form::Scalar(Scalar::Temporal(_), set) = &mut output.shape.form else { return Ok(()) };
    let of_result = |then: &Then| match then {
        Then::Literal(value) => (!value.is_null()).then(|| value.clock()),
        Then::Computed(formula) => Some(formula.set.clock()),
    };
    let known: Vec<_> = results.filter_map(of_result).collect();
    if policy.compares_outputs() && clocks::are_mixed(known.iter().copied()) {
        let (policy, name) = (policy.name(), &output.name);
        let message = format!("{policy} compares the values of `{name}`, and only some of them have an offset");
        return Err(Diagnostic::new(Code::TypeMismatch, output.span, message, clocks::HELP));
    }
    *set = set.clone().on_clock(clocks::shared(known));
    Ok(())
}

/// The outputs of a verdict, given those of a rule. Their shape never depends on the number of hits.
pub(super) fn of_verdict(
    policy: HitPolicy,
    outputs: &[Output],
    rules: usize,
    has_default: bool,
) -> Result<Vec<Output>, Diagnostic> {
    let reshaped = |output: &Output, shape| Output { shape, schema: None, values: None, ..output.clone() };
    if policy.is_listing() {
        let list = |item: &Shape| {
            Shape::new(Form::List(Arc::new(List { item: item.clone(), min: 0, max: None, is_tuple: false })))
        };
        return Ok(outputs.iter().map(|output| reshaped(output, list(&output.shape))).collect());
    }
    let (Some(by), [only, others @ ..]) = (policy.aggregation(), outputs) else { return Ok(outputs.to_vec()) };
    let refuse = |output: &Output, why: &str, help: &str| {
        Diagnostic::new(Code::TypeMismatch, output.span, format!("a {} table {why}", policy.name()), help)
    };
    if let Some(second) = others.first() {
        return Err(refuse(
            second,
            "has exactly one output",
            "use `hit_policy: COLLECT`, and combine each list in a table above",
        ));
    }
    let shape = match (by, only.shape.as_scalar()) {
        (Aggregation::Count | Aggregation::CountDistinct, _) if has_default => {
            return Err(refuse(only, "has no default", "remove it: with no hit, the count is 0"));
        }
        (Aggregation::Count | Aggregation::CountDistinct, Some(_)) => Shape::new(Form::Scalar(
            Scalar::Integer,
            Set::Ordered(Ordered::integers().restrict([Interval::closed(Decimal::ZERO, rules.into())])),
        )),
        (Aggregation::Sum, Some((scalar, _))) if Type::of_scalar(scalar).join(&Type::Number).is_some() => {
            Shape::scalar(scalar.clone())
        }
        (Aggregation::Min | Aggregation::Max, Some((scalar, set))) if !matches!(scalar, Scalar::Boolean) => {
            Shape { form: Form::Scalar(scalar.clone(), set.clone()), nullable: only.shape.nullable || !has_default }
        }
        _ => {
            return Err(refuse(
                only,
                &format!("cannot combine outputs that are each {}", Type::of_shape(&only.shape)),
                "change the output's `type`, or the hit policy",
            ));
        }
    };
    Ok(vec![reshaped(only, shape)])
}
