//! Holding an expression to the type and domain that are declared for its result.

use super::declared::{Declared, Domain, Expression, Typing};
use super::{Column, Formula};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::domain::Set;
use crate::feel::check::{self, Context, Named};
use crate::feel::clocks;
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::survey::survey;
use crate::language::Meaning;
use crate::shape::Form;
use crate::temporal::Clock;
use crate::text;

/// The column of each step and input, as yet without cells, or `None` where a fault has been reported.
pub(super) fn check(
    inputs: &mut [Declared<'_>],
    context: Option<Context<'_>>,
    report: &mut Diagnostics,
) -> Vec<Option<Column>> {
    let mut columns: Vec<Option<Column>> = Vec::new();
    let mut steps = 0;
    for input in inputs {
        // After a fault in a step, whatever reads it would be reported too.
        let named = named(&columns[..steps], true);
        let context = context.zip(named.as_deref()).map(|(context, columns)| Context { columns, ..context });
        let column = context.and_then(|context| column(input, context, report));
        columns.push(column);
        steps += usize::from(input.is_step);
    }
    columns
}

fn column(input: &mut Declared<'_>, context: Context<'_>, report: &mut Diagnostics) -> Option<Column> {
    let expression = input.expression.as_ref()?;
    let expr = typed(expression, context, report)?;
    if matches!(input.typing, Typing::Inferred) {
        input.typing = Typing::Known(Domain::of_type(&expr.ty, &input.name));
    }
    let domain = input.domain()?;
    let formula = report.keep(formula(&input.name, expression.text, expression.node.span, expr, domain, context))?;
    let column = Column::new(input.name.clone(), domain.ty(), formula);
    Some(Column { span: input.span, values: domain.values.clone(), is_step: input.is_step, ..column })
}

impl Formula {
    /// For a single value that must be in a set.
    pub(crate) fn within(
        name: &str,
        text: &str,
        span: Span,
        expr: Expr,
        set: Set,
        context: Context<'_>,
    ) -> Result<Self, Diagnostic> {
        let mut domain = Domain::of_type(&expr.ty, name);
        if let Form::Scalar(_, all) = &mut domain.form {
            *all = set;
        }
        formula(name, text, span, expr, &domain, context)
    }
}

pub(super) fn typed(expression: &Expression<'_>, context: Context<'_>, report: &mut Diagnostics) -> Option<Expr> {
    let checked =
        check::expression(expression.text, &expression.ast, context).map_err(|problem| problem.within(expression.node));
    // An inferred fact with no type is opaque, and every use of it would be reported again.
    let is_explained = report
        .0
        .iter()
        .any(|earlier| earlier.code == Code::AmbiguousType && earlier.span.file == expression.node.span.file);
    match checked {
        Err(fault) if fault.code == Code::TypeMismatch && is_explained => None,
        Ok(expr) if expr.ty == Type::Other && is_explained => None,
        checked => report.keep(checked),
    }
}

pub(super) fn formula(
    name: &str,
    text: &str,
    span: Span,
    expr: Expr,
    domain: &Domain,
    context: Context<'_>,
) -> Result<Formula, Diagnostic> {
    let mismatch = |message: String, help: &str| Diagnostic::new(Code::TypeMismatch, span, message, help);
    let (ty, declared) = (domain.ty(), domain.set());
    let expr = check::converted(expr, &ty);
    if ty != Type::Other && ty.join(&expr.ty).is_none() {
        return Err(mismatch(
            format!("`{name}` is declared as {ty}, but `{}` is {}", text::clip(text), expr.ty),
            "change its `type`, or the expression",
        ));
    }
    let expr = if expr.ty == Type::Null { Expr { ty: ty.clone(), ..expr } } else { expr };
    let surveyed = survey(&expr, &context.sets());
    if context.language.has(Meaning::SeparateClocks) {
        if let Some(known) = surveyed.doubtful_clocks.iter().find(|known| clocks::are_mixed(known.iter().copied())) {
            let problem = clocks::mixed(&(0..text.len()), known.iter().copied());
            return Err(mismatch(problem.message, &problem.help));
        }
        if clocks::are_mixed([surveyed.set.clock(), declared.clock()]) {
            return Err(mismatch(format!("`{}` can never be {declared}", text::clip(text)), clocks::HELP));
        }
    }
    let reached = if ty.is_scalar() { surveyed.set } else { Set::Open };
    let reaching =
        reached.members().filter(|_| domain.values.is_some() && (expr.as_path().is_some() || ty == Type::String));
    let strays: Vec<_> = reaching.into_iter().flatten().filter(|value| !declared.contains(value)).collect();
    if !strays.is_empty() {
        let message =
            format!("`{}` can be {}, which the `values` of `{name}` leave out", text::clip(text), text::list(&strays));
        return Err(mismatch(message, "add it to `values`, and handle it in the rules"));
    }
    let set = reached.intersect(declared);
    if set.is_empty() && surveyed.failure.is_none() {
        return Err(mismatch(
            format!("`{}` can never be {declared}", text::clip(text)),
            "widen the domain, or change the expression",
        ));
    }
    let check = (!reached.is_subset(declared)).then(|| declared.clone());
    let set = if set.is_empty() { declared.clone() } else { set };
    let text = text.trim().to_owned();
    Ok(Formula { text, span, expr, stepwise: None, set, check, failure: surveyed.failure, plan: None })
}

/// Holds a column of times to the clock of its cells.
pub(super) fn hold_to(formula: &mut Formula, clock: Option<Clock>) {
    if clock.is_none() || formula.set.clock() == clock {
        return;
    }
    let declared = formula.check.take().unwrap_or_else(|| Domain::of_type(&formula.expr.ty, "").set().clone());
    formula.check = Some(declared.on_clock(clock));
    let on_clock = formula.set.clone().on_clock(clock);
    if !on_clock.is_empty() {
        formula.set = on_clock;
    }
}

/// The columns as other expressions see them. A step is always read as it was computed. So is an
/// input that is a single value, where the inputs `are_computed`; any other is its expression again.
pub(super) fn named(columns: &[Option<Column>], are_computed: bool) -> Option<Vec<Named<'_>>> {
    columns.iter().enumerate().map(|(index, column)| Some(column.as_ref()?.named(index, are_computed))).collect()
}

impl Column {
    pub(crate) fn named(&self, index: usize, are_computed: bool) -> Named<'_> {
        let Self { name, ty, formula, is_step, .. } = self;
        let is_held = if *is_step { !self.is_read_in_place() } else { are_computed && ty.is_scalar() };
        let ty = if ty.is_scalar() { ty.clone() } else { formula.expr.ty.clone() };
        let op = if is_held { Op::Column(index) } else { formula.expr.op.clone() };
        let expr = Expr { ty, nullable: formula.expr.nullable, op };
        Named { name: name.into(), expr, set: &formula.set, step: is_step.then_some(self.span) }
    }
}
