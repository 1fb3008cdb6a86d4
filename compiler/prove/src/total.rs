//! What `total: true` demands: that evaluation cannot fail, whatever its `Input` holds.

use spine_core::Decimal;
use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::domain::Set;
use spine_core::feel::ops::Failure;
use spine_core::table::{Aggregation, HitPolicy, Table, Then};

pub fn check(table: &Table, is_complete: bool, is_unambiguous: bool, report: &mut Diagnostics) {
    let Some(claim) = table.total else { return };
    let fault = |span, why: &str, help: &str| {
        Diagnostic::new(Code::NotTotal, span, format!("`{}` is marked total, but {why}", table.id), help)
    };
    if !is_complete {
        report.push(fault(claim, "it is not proved to decide every input", "close its gaps, or add a `default:`"));
    }
    if !is_unambiguous {
        report.push(fault(
            claim,
            "its rules are not proved to be apart",
            "remove its overlaps, or use `hit_policy: FIRST`",
        ));
    }
    for invariant in table.invariants.iter().filter(|invariant| invariant.is_checked_at_run_time) {
        report.push(fault(
            invariant.span,
            "this invariant is checked at run time",
            "remove `check`, or remove `total`",
        ));
    }
    let is_summed = table.hit_policy == HitPolicy::Aggregate(Aggregation::Sum);
    let size = |then: &[Then]| {
        if let [Then::Literal(value)] = then { Some(value.ordinal().unwrap_or_default().abs()) } else { None }
    };
    let most = table.results().try_fold(Decimal::ZERO, |sum, then| sum.checked_add(size(then)?));
    if is_summed && most.is_none_or(|most| most > i64::MAX.into()) {
        report.push(fault(
            claim,
            "its sum is not proved to fit",
            "sum literals only, or remove `total` and call `evaluate`",
        ));
    }
    for output in
        table.outputs.iter().enumerate().filter(|(place, output)| {
            output.is_conformed() && table.results().any(|then| then[*place].formula().is_some())
        })
    {
        report.push(fault(
            output.1.span,
            &format!("`{}` is held to its type only at run time", output.1.name),
            "remove `total`, and call `evaluate`",
        ));
    }
    let columns = table.columns.iter().map(|column| (&column.name, &column.formula));
    let outputs = table
        .results()
        .flat_map(|then| table.outputs.iter().zip(then))
        .filter_map(|(output, then)| Some((&output.name, then.formula()?)));
    for (name, formula) in columns.chain(outputs) {
        let is_about_clocks =
            formula.failure == Some(Failure::MixedClocks) || formula.check.as_ref().and_then(Set::clock).is_some();
        let help = if is_about_clocks {
            "demand an offset with `format: date-time` or `time` in a schema, or remove `total` and call `evaluate`"
        } else {
            "give the facts bounds or an `enum` in a schema, or remove `total` and call `evaluate`"
        };
        let failure = formula.failure.map(|failure| {
            fault(formula.span, &format!("computing `{name}` can fail"), help).label(failure.to_string())
        });
        let check = formula.check.as_ref().map(|set| {
            fault(formula.span, &format!("the types of its facts do not ensure that `{name}` is {set}"), help)
        });
        report.0.extend(failure.or(check).map(|fault| fault.related(claim, "marked here")));
    }
}
