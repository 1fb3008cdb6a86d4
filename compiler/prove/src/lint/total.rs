//! What `total: true` demands: that evaluation cannot fail, whatever its `Input` holds.

use spine_core::Decimal;
use spine_core::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use spine_core::domain::Set;
use spine_core::feel::expr::{Expr, Op};
use spine_core::feel::functions::Operation;
use spine_core::feel::ops::Failure;
use spine_core::table::{Aggregation, Formula, HitPolicy, Table, Then};

use super::Lint;
use crate::example::Scanned;
use crate::lower::{Cause, Lowering, Use};
use crate::search::{Answer, Goal};
use crate::term::Lit;
use crate::world::formulas;
use crate::{Claims, Status};

impl Lint<'_, '_> {
    pub(super) fn check_total(&mut self, claims: &Claims, report: &mut Diagnostics) {
        let Some(claim) = self.table.total else { return };
        self.steps = self.search.effort.share(1);
        let can_fail = self.formulas_can_fail();
        check(self.table, claim, claims, can_fail, report);
    }

    /// Whether some formula may fail or leave its domain. The solver is asked where bounds alone do not rule that out.
    fn formulas_can_fail(&mut self) -> bool {
        let (table, place) = (self.table, self.place);
        let doubtful: Vec<&Formula> =
            formulas(table).map(|(_, formula)| formula).filter(|formula| formula.failure.is_some()).collect();
        if doubtful.is_empty() && formulas(table).all(|(_, formula)| formula.check.is_none()) {
            return false;
        }
        // Proofs set aside a result that is too large or too small, and `total` cannot.
        let may_exceed = |lowering: &mut Lowering<'_>| {
            let case = lowering.case(0, false);
            lowering.node_with(case, place, &table.precedence());
            let node = &lowering.policy(case).nodes[place].id;
            let may_exceed =
                doubtful.iter().any(|formula| !is_arithmetic(&formula.expr) || lowering.may_exceed(node, formula));
            Goal { condition: Lit::of(may_exceed), cases: vec![case] }
        };
        let fails = |lowering: &mut Lowering<'_>, one: &Use| {
            one.failure.by(&mut lowering.terms, |cause| !matches!(cause, Cause::Gap | Cause::Clash))
        };
        let shows = |scanned: &Scanned| scanned.outcome.is_err();
        !self.search.rules_out(&may_exceed, &mut self.steps) || !matches!(self.find(&fails, &shows), Answer::Never)
    }
}

/// Whether it can fail for its size only by leaving the range of a decimal.
fn is_arithmetic(expr: &Expr) -> bool {
    use Operation::*;
    let is_own = match &expr.op {
        Op::Call(function, _) => matches!(
            function.operation,
            Add | Subtract | Multiply | Divide | Negate | Abs | Min | Max | Floor | Ceiling | Compare | Not
        ),
        Op::Each(..) | Op::ListCall(..) | Op::Context(_) => false,
        Op::List(items) => items.iter().all(|item| item.ty.is_scalar()),
        _ => true,
    };
    is_own && !expr.ty.holds_times() && expr.children().into_iter().all(is_arithmetic)
}

fn check(table: &Table, claim: Span, claims: &Claims, can_fail: bool, report: &mut Diagnostics) {
    let fault = |span, why: &str, help: &str| {
        Diagnostic::new(Code::NotTotal, span, format!("`{}` is marked total, but {why}", table.id), help)
    };
    if claims.complete != Status::Proved {
        report.push(fault(claim, "it is not proved to decide every input", "close its gaps, or add a `default:`"));
    }
    if claims.unambiguous != Status::Proved {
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
    for (name, formula) in formulas(table).filter(|_| can_fail) {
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
