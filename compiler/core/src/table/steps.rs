//! `let`: named steps. Each is a column that is computed before the inputs, and that they can read.
//!
//! Evaluation computes a step once. Proofs are about facts, so for them each column is also spelt
//! out with the steps that it reads.

use super::Column;
use super::declared::{Declared, Reader, Typing};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document::{Keys, report_duplicates};
use crate::feel::expr::{Expr, Op};
use crate::limits;

/// A column is spelt out in full up to this size. Past it, each step is bound once, since a step
/// that reads the one before it twice would otherwise double the whole.
const MOST_SPELT: usize = 400;
/// Above the number of any local that an expression binds itself.
const FIRST_STEP_LOCAL: usize = 1 << 20;

/// The steps, and then the other inputs. An input that is just a step declares that step's type.
pub(super) fn before<'a>(
    inputs: Vec<Declared<'a>>,
    top: &Keys<'a>,
    reader: &mut Reader<'_>,
    report: &mut Diagnostics,
) -> Option<Vec<Declared<'a>>> {
    let entries = top.get("let").map(|steps| steps.entries_in_order(report)).unwrap_or_default();
    if entries.len() + inputs.len() > limits::COLUMNS {
        let message = format!("a table has at most {} inputs and steps", limits::COLUMNS);
        report.add(Code::Limit, top.span("let"), message, "split it into several tables");
        return None;
    }
    report_duplicates("step", entries.iter().map(|entry| (&*entry.key, entry.key_span)), report);
    let mut columns: Vec<_> = entries.iter().map(|entry| Declared::step(entry, reader, report)).collect();
    for input in inputs {
        match columns.iter_mut().find(|step| step.is_step && step.name == input.name && input.is_just_its_name()) {
            Some(_) if matches!(input.typing, Typing::Inferred) => {}
            Some(step) if matches!(step.typing, Typing::Inferred) => {
                (step.typing, step.node) = (input.typing, input.node)
            }
            Some(step) => {
                let message = format!("the type of `{}` is declared twice", input.name);
                let fault = Diagnostic::new(Code::Duplicate, input.span, message, "remove this input");
                report.push(fault.related(step.span, "first here"));
            }
            None => columns.push(input),
        }
    }
    Some(columns)
}

/// Gives each column that reads steps an expression that reads only facts.
pub(super) fn spell_out(columns: &mut [Column]) {
    // Whether each so far is spelt out in full.
    let mut is_spelt: Vec<bool> = Vec::new();
    for place in 0..columns.len() {
        let written = &columns[place].formula.expr;
        let read = steps_read(written);
        if read.is_empty() {
            is_spelt.push(true);
            continue;
        }
        let size = written.size() + read.iter().map(|&step| columns[step].formula.expr.size()).sum::<usize>();
        let in_full = (size <= MOST_SPELT && read.iter().all(|&step| is_spelt[step])).then(|| spelt(written, columns));
        let in_full = in_full.filter(|expr| expr.height() <= limits::EXPANDED_DEPTH);
        is_spelt.push(in_full.is_some());
        let expr = in_full.unwrap_or_else(|| bound(written, columns));
        let formula = &mut columns[place].formula;
        let written = std::mem::replace(&mut formula.expr, expr);
        // A fact is as quickly read again.
        formula.stepwise = formula.expr.as_path().is_none().then_some(written);
    }
}

/// One for each time that it is read.
fn steps_read(expr: &Expr) -> Vec<usize> {
    let step = |leaf: &Expr| if let Op::Column(step) = leaf.op { Some(step) } else { None };
    expr.leaves().into_iter().filter_map(step).collect()
}

/// `value` stands where a step is read, which a condition may have shown not to be null.
fn in_place_of(read: &Expr, value: Expr) -> Expr {
    match value.op {
        _ if read.nullable || !value.nullable => Expr { ty: read.ty.clone(), ..value },
        Op::Fact(_) => Expr { ty: read.ty.clone(), nullable: false, ..value },
        _ => value.required(),
    }
}

fn spelt(written: &Expr, columns: &[Column]) -> Expr {
    written.replaced(&mut |part| match part.op {
        Op::Column(step) => Some(in_place_of(part, columns[step].formula.expr.clone())),
        _ => None,
    })
}

fn bound(written: &Expr, columns: &[Column]) -> Expr {
    let as_written = |step: usize| columns[step].formula.stepwise.as_ref().unwrap_or(&columns[step].formula.expr);
    let with_locals = |expr: &Expr| {
        expr.replaced(&mut |part| match part.op {
            Op::Column(step) => {
                Some(in_place_of(part, Expr::of(&as_written(step).slot(), Op::Local(FIRST_STEP_LOCAL + step))))
            }
            _ => None,
        })
    };
    let mut is_needed = vec![false; columns.len()];
    steps_read(written).into_iter().for_each(|step| is_needed[step] = true);
    let mut expr = with_locals(written);
    for step in (0..columns.len()).rev() {
        if is_needed[step] {
            steps_read(as_written(step)).into_iter().for_each(|earlier| is_needed[earlier] = true);
            expr = Expr::with_local(FIRST_STEP_LOCAL + step, with_locals(as_written(step)), expr);
        }
    }
    expr
}
