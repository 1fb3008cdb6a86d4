//! Ranges as values, and the functions that say how two lie.
//!
//! A range is a context of four entries, and each function is written out as comparisons of ends.
//! So no engine and no proof has to know of ranges.

use super::lets::Lets;
use super::{Checked, Checker, Context, converted};
use crate::diagnostic::Code;
use crate::feel::expr::{Each, Expr, Op, Type};
use crate::feel::functions::Builtin;
use crate::feel::syntax::{Ast, Comparison, Syntax, Test};
use crate::feel::{Problem, parse};
use crate::shape::Object;
use crate::text;
use crate::value::Value;

#[derive(Clone, Copy)]
enum Side {
    Start,
    End,
}

impl Side {
    fn keys(self) -> [&'static str; 2] {
        match self {
            Self::Start => ["start", "start included"],
            Self::End => ["end", "end included"],
        }
    }

    /// The direction that leads out of the range.
    fn outwards(self) -> i64 {
        match self {
            Self::Start => -1,
            Self::End => 1,
        }
    }
}

/// A place on the line of values: at one, or just beside it. Where the value is null, the range has no end.
#[derive(Clone)]
struct Edge {
    side: Side,
    value: Expr,
    /// -1, 0 or 1.
    nudge: Expr,
}

/// Each holds between an edge of the first argument and one of the second.
type Demands = &'static [(Side, Comparison, Side)];

/// Which arguments may be points, and how the edges must lie. A point is a range of itself.
fn relation(builtin: Builtin) -> Option<([bool; 2], Demands)> {
    use Comparison::{AtLeast, AtMost, Equal, Greater, Less};
    use Side::{End, Start};
    let (both, first, second, neither) = ([true, true], [true, false], [false, true], [false, false]);
    Some(match builtin {
        Builtin::Before => (both, &[(End, Less, Start)]),
        Builtin::After => (both, &[(Start, Greater, End)]),
        Builtin::Meets => (neither, &[(End, Equal, Start)]),
        Builtin::MetBy => (neither, &[(Start, Equal, End)]),
        Builtin::Overlaps => (neither, &[(End, AtLeast, Start), (Start, AtMost, End)]),
        Builtin::OverlapsBefore => (neither, &[(Start, Less, Start), (End, AtLeast, Start), (End, AtMost, End)]),
        Builtin::OverlapsAfter => (neither, &[(Start, Greater, Start), (Start, AtMost, End), (End, AtLeast, End)]),
        Builtin::Finishes => (first, &[(End, Equal, End), (Start, AtLeast, Start)]),
        Builtin::FinishedBy => (second, &[(End, Equal, End), (Start, AtMost, Start)]),
        Builtin::Includes => (second, &[(Start, AtMost, Start), (End, AtLeast, End)]),
        Builtin::During => (first, &[(Start, AtLeast, Start), (End, AtMost, End)]),
        Builtin::Starts => (first, &[(Start, Equal, Start), (End, AtMost, End)]),
        Builtin::StartedBy => (second, &[(Start, Equal, Start), (End, AtLeast, End)]),
        Builtin::Coincides => (both, &[(Start, Equal, Start), (End, Equal, End)]),
        _ => return None,
    })
}

impl Builtin {
    /// Whether it says how two points or ranges lie, as `before` does.
    pub fn is_relation(self) -> bool {
        relation(self).is_some()
    }
}

impl Type {
    pub(super) fn has_order(&self) -> bool {
        self.is_scalar() && !matches!(self, Self::Boolean | Self::Null)
    }

    /// The type of the ends, if this is the context that stands for a range.
    pub(super) fn range_of(&self) -> Option<Self> {
        let end = |side: Side| {
            let [value, included] = side.keys().map(|key| self.field(key));
            Some(value.filter(|_| included == Some(&Self::Boolean))?.split().0)
        };
        let ty = end(Side::Start)?.join(end(Side::End)?)?;
        (ty.has_order() && matches!(self, Self::Context(fields) if fields.len() == 4)).then_some(ty)
    }
}

impl Checker<'_> {
    pub(super) fn range(&mut self, ast: &Ast, test: &Test<Ast>) -> Checked {
        let mut ends = Vec::new();
        let mut ty = Type::Null;
        for (comparison, end_ast) in test.ends() {
            if !comparison.is_ordering() || end_ast.is_null() {
                let help = "write both ends, as in `[1..5]`, or one, as in `(< 5)`";
                return Err(Problem::new(Code::Unsupported, &ast.at, "this is not a range", help));
            }
            let end = self.definite(end_ast)?;
            ty = ty.unify(&end.ty).ok_or_else(|| self.mismatch(end_ast, &end.ty, &ty))?;
            if !ty.has_order() {
                return Err(self.mismatch(end_ast, &ty, "something that has an order"));
            }
            ends.push((comparison, end));
        }
        let [mut start, mut end] = [(); 2].map(|()| (Expr::constant(&ty, Value::Null), false));
        for (comparison, value) in ends {
            let own =
                if matches!(comparison, Comparison::Greater | Comparison::AtLeast) { &mut start } else { &mut end };
            *own = (converted(value, &ty), matches!(comparison, Comparison::AtLeast | Comparison::AtMost));
        }
        if let Some((low, high)) = start.0.as_literal().zip(end.0.as_literal())
            && Comparison::Greater.holds(low, high) == Some(true)
        {
            return Err(Problem::new(Code::InvalidValue, &ast.at, "this range ends before it starts", "swap its ends"));
        }
        let entries = [(Side::Start, start), (Side::End, end)].into_iter().flat_map(|(side, (value, is_included))| {
            side.keys().map(Into::into).into_iter().zip([value, Expr::literal(is_included.into())])
        });
        Ok(Expr::context_of(entries))
    }

    /// `range("[1..5]")`. The type of the ends must be known at load, so the text is too.
    pub(super) fn range_from_text(&mut self, ast: &Ast) -> Checked {
        let text = self.known_text(ast, "the text of a range")?;
        let no_facts = Object::new("", Vec::new());
        let is_written_out = |range: &Expr| range.children().iter().all(|part| part.as_literal().is_some());
        let range = parse::expression(&text)
            .ok()
            .filter(|parsed| matches!(&parsed.syntax, Syntax::Range(test) if test.ends().count() == 2 && test.ends().all(is_literal)))
            .and_then(|parsed| super::expression(&text, &parsed, Context::of_facts(&no_facts, self.context.language)).ok());
        range.filter(is_written_out).ok_or_else(|| {
            let message = format!("\"{}\" is not a range", text::clip(&text));
            Problem::new(
                Code::InvalidValue,
                &ast.at,
                message,
                "give two literals of one type in order, as in \"[1..5)\"",
            )
        })
    }

    pub(super) fn related(&mut self, builtin: Builtin, ast: &Ast, asts: [&Ast; 2]) -> Checked {
        let (may_be_point, demands) = relation(builtin).unwrap_or_default();
        let operands = [self.definite(asts[0])?, self.definite(asts[1])?];
        let mut ty = Type::Null;
        for ((operand, ast), may_be_point) in operands.iter().zip(asts).zip(may_be_point) {
            let is_point = may_be_point && operand.ty.has_order();
            let ends = if is_point { Some(operand.ty.clone()) } else { operand.ty.range_of() };
            let wanted = if may_be_point { "a range, or a value that has an order" } else { "a range" };
            let ends = ends.ok_or_else(|| self.mismatch(ast, &operand.ty, wanted))?;
            ty = ty.unify(&ends).ok_or_else(|| self.mismatch(ast, &ends, &ty))?;
        }
        if builtin == Builtin::Coincides && operands[0].ty.is_scalar() != operands[1].ty.is_scalar() {
            let message = "`coincides` takes two ranges or two points";
            return Err(Problem::new(Code::TypeMismatch, &ast.at, message, "to test one in the other, use `during`"));
        }
        Ok(lie(self.lets(), operands, &ty, demands))
    }

    /// `value in ranges`, if that is a range of such values, or a list of them.
    pub(super) fn within(&self, value: &Expr, ranges: &Expr) -> Option<Checked> {
        let range = ranges.ty.item().unwrap_or(&ranges.ty);
        let ty = range.range_of()?.unify(&value.ty).filter(|_| value.ty.has_order())?;
        let (_, demands) = relation(Builtin::During)?;
        // `unless_null` takes a local for each operand.
        let mut lets = self.lets().after(2);
        Some(self.unless_null(vec![value.clone(), ranges.clone()], |mut operands| {
            let (ranges, value) = (operands.remove(1), operands.remove(0));
            if ranges.ty.item().is_none() {
                return Ok(lie(lets, [value, ranges], &ty, demands));
            }
            let (value, number) = (lets.name(value), lets.next());
            let in_item = lie(lets.after(1), [value, Expr::of(range, Op::Local(number))], &ty, demands);
            Ok(lets.around(Expr::new(Type::Boolean, Op::Each(Each::Some, number, ranges.into(), in_item.into()))))
        }))
    }
}

/// A literal, or what makes a date, a time or a duration of one.
fn is_literal((_, end): (Comparison, &Ast)) -> bool {
    match &end.syntax {
        Syntax::Call(name, arguments) => {
            use Builtin::{At, Date, DateAndTime, Duration, Time};
            matches!(Builtin::named(&name.text), Some(At | Date | Time | DateAndTime | Duration))
                && matches!(&arguments[..], [Ast { syntax: Syntax::Literal(_), .. }])
        }
        other => matches!(other, Syntax::Literal(_)),
    }
}

fn lie(mut lets: Lets, operands: [Expr; 2], ty: &Type, demands: Demands) -> Expr {
    let [first, second] = operands.map(|operand| edges(operand, ty, &mut lets));
    let holds = |&(ours, comparison, theirs): &(Side, Comparison, Side)| {
        compare(&first[ours as usize], comparison, &second[theirs as usize])
    };
    lets.around(Expr::all_hold(demands.iter().map(holds).collect()))
}

fn number(value: i64) -> Expr {
    Expr::literal(value.into())
}

fn edges(operand: Expr, ty: &Type, lets: &mut Lets) -> [Edge; 2] {
    let sides = [Side::Start, Side::End];
    if operand.ty.is_scalar() {
        let point = lets.name(converted(operand, ty));
        return sides.map(|side| Edge { side, value: point.clone(), nudge: number(0) });
    }
    let range = if matches!(operand.op, Op::Context(_)) { operand } else { lets.name(operand) };
    sides.map(|side| {
        let [value, is_included] = side.keys().map(|key| {
            match &range.op {
                Op::Context(entries) => entries.iter().find(|(own, _)| &**own == key).map(|(_, value)| value.clone()),
                _ => None,
            }
            .unwrap_or_else(|| range.entry(key))
        });
        let nudge = match is_included.as_literal() {
            Some(included) => number(if *included == Value::Boolean(true) { 0 } else { -side.outwards() }),
            None => lets.name(is_included.choosing(number(0), number(-side.outwards()))),
        };
        Edge { side, value: lets.name(converted(value, ty)), nudge }
    })
}

fn compare(a: &Edge, comparison: Comparison, b: &Edge) -> Expr {
    let known = |a: i64, b: i64| Expr::literal((comparison.holds(&a.into(), &b.into()) == Some(true)).into());
    // An edge with no value lies beyond every value, and with the like edge of another range.
    let unless_open = |edge: &Edge, open: Expr, closed: &dyn Fn() -> Expr| match edge.value.as_literal() {
        Some(Value::Null) => open,
        _ if edge.value.nullable => edge.value.clone().tested_for_null().choosing(open, closed()),
        _ => closed(),
    };
    let (ours, theirs) = (a.side.outwards(), b.side.outwards());
    let a_is_open = unless_open(b, known(ours, theirs), &|| known(ours, 0));
    unless_open(a, a_is_open, &|| unless_open(b, known(0, theirs), &|| compare_closed(a, comparison, b)))
}

fn compare_closed(a: &Edge, comparison: Comparison, b: &Edge) -> Expr {
    use Comparison::{AtLeast, AtMost, Equal, Greater, Less, NotEqual};
    let values = |comparison| a.value.clone().required().compared(comparison, b.value.clone().required());
    // The nudges decide only between equal values.
    let (if_they_hold, if_not) = match comparison {
        Less | AtMost => (values(AtMost), values(Less)),
        Greater | AtLeast => (values(AtLeast), values(Greater)),
        Equal | NotEqual => (values(Equal), Expr::literal(false.into())),
    };
    match a.nudge.as_literal().zip(b.nudge.as_literal()).and_then(|(a, b)| comparison.holds(a, b)) {
        Some(true) => if_they_hold,
        Some(false) => if_not,
        None => a.nudge.clone().compared(comparison, b.nudge.clone()).choosing(if_they_hold, if_not),
    }
}
