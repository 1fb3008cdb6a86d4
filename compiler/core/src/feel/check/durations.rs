//! `duration(text)`, whose type depends on which of the two kinds the text holds.

use std::ops::Range;

use super::calls::applied;
use super::{Checked, Checker};
use crate::diagnostic::Code;
use crate::domain::Set;
use crate::feel::Problem;
use crate::feel::expr::{Expr, Op};
use crate::feel::functions::{Builtin, Operation};
use crate::feel::syntax::Comparison;
use crate::temporal::Unit;
use crate::value::Value;

pub(super) const HELP: &str =
    "write years and months (\"P1Y6M\") or days and time (\"P2DT12H\"); add the two kinds one after the other";

impl Checker<'_> {
    /// Where nothing shows the kind, it is days and time. Months are then an error, and never another value.
    pub(super) fn parsed_duration(&self, text: Expr, at: &Range<usize>) -> Checked {
        let operation = match self.kinds_in(&text)[..] {
            [Unit::Months] => Operation::ParseMonths,
            [] | [_] => Operation::ParseDuration,
            _ => return Err(Problem::new(Code::TypeMismatch, at, "this text is not a duration of one kind", HELP)),
        };
        Ok(applied(operation.function(), vec![text]))
    }

    /// `start + duration(text)` or `start - duration(text)`, which has the type of `start` whatever the kind.
    pub(super) fn moved_by_text(&self, sign: Builtin, start: Expr, text: Expr, at: &Range<usize>) -> Checked {
        if self.kinds_in(&text).len() == 1 {
            return self.resolved(sign, vec![start, self.parsed_duration(text, at)?], at);
        }
        let mut lets = self.lets();
        let start = lets.name(start);
        let text = lets.name(text);
        let lacks = |letter: &str| {
            let found = applied(Operation::Contains.function(), vec![text.clone(), Expr::literal(letter.into())]);
            found.compared(Comparison::Equal, Expr::literal(false.into()))
        };
        let moved = |parse: Operation| {
            self.resolved(sign, vec![start.clone(), applied(parse.function(), vec![text.clone()])], at)
        };
        let is_months = Expr::all_hold(vec![lacks("T"), lacks("D"), lacks("W")]);
        Ok(lets.around(is_months.choosing(moved(Operation::ParseMonths)?, moved(Operation::ParseDuration)?)))
    }

    /// The kinds that the known parts of a text call for.
    fn kinds_in(&self, text: &Expr) -> Vec<Unit> {
        let known = match self.values_of(text) {
            Set::Listed(words) => words.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            _ => vec![literal_parts(text)],
        };
        let is_called_for = |unit: &Unit| known.iter().any(|part| unit.is_marked_in(part));
        [Unit::Months, Unit::Duration].into_iter().filter(is_called_for).collect()
    }
}

fn literal_parts(text: &Expr) -> String {
    match &text.op {
        Op::Literal(Value::String(text)) => text.to_string(),
        Op::Call(function, parts) if function.operation == Operation::Concatenate => {
            parts.iter().map(literal_parts).collect()
        }
        Op::If(_, then, otherwise) => literal_parts(then) + &literal_parts(otherwise),
        _ => String::new(),
    }
}
