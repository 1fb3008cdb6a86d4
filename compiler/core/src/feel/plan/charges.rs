//! Where each operator is charged for the size of what it reads and makes.
//!
//! What can be far larger than any one operand is paid for before it is made.

use std::convert::Infallible;

use super::{Binder, Mark, Planner, Search, items, weight};
use crate::budget::{Charge, VALUE};
use crate::feel::expr::{Each, Expr, Op, Type};
use crate::feel::functions::{ListOperation, Operation};
use crate::feel::syntax::Test;
use crate::value::Value;

/// Whether its size is not part of what the expression weighs. A constant may be a long list.
pub(super) fn is_unbounded(expr: &Expr) -> bool {
    !expr.ty.is_scalar() || (expr.ty == Type::String && expr.as_literal().is_none())
}

fn holds_scalars(list: &Expr) -> bool {
    list.ty.item().is_some_and(|item| item.split().0.is_scalar())
}

fn charge(expr: Expr, charge: Charge) -> Expr {
    expr.marked(Mark::Charge(charge))
}

/// `None` if its arguments have paid for the result.
fn result_charge(operation: ListOperation, result: &Type) -> Option<Charge> {
    use ListOperation::*;
    match operation {
        Sublist | IndexOf | Counted => Some(Charge::Items),
        ItemAt => (*result == Type::String).then_some(Charge::Read),
        String => Some(Charge::Whole),
        Append | Concatenate | Union | Reverse | Flatten | Remove | InsertBefore | Replace | Mode | Split => None,
    }
}

impl Planner<'_> {
    pub(super) fn charged(&mut self, expr: &Expr) -> Expr {
        let with = |op| Expr { ty: expr.ty.clone(), nullable: expr.nullable, op };
        match &expr.op {
            Op::Fact(_) if !expr.ty.is_scalar() => charge(expr.clone(), Charge::Whole),
            Op::Count(only) | Op::IsNull(only) if only.as_path().is_some() => expr.clone(),
            Op::Count(list) if matches!(list.op, Op::List(_)) => with(Op::Count(self.charged(list).into())),
            Op::List(_) | Op::Context(_) => expr.with_children(&mut |item| self.held(item)),
            Op::Field(of, name) if of.ty.item().is_some() => {
                with(Op::Field(charge(self.plan(of), Charge::Items).into(), name.clone()))
            }
            Op::Let(number, value, body) => {
                let depth = self.depth(value);
                let value = self.plan(value);
                self.binders.push(Binder { number: *number, depth, is_loop: false, kept: None });
                let body = self.plan(body);
                self.binders.pop();
                with(Op::Let(*number, value.into(), body.into()))
            }
            Op::Each(each, number, list, body) => self.each(expr, *each, *number, list, body),
            Op::Call(function, arguments) => {
                let call = with(Op::Call(function, self.arguments(function.operation, arguments)));
                if expr.ty == Type::String { charge(call, Charge::Whole) } else { call }
            }
            Op::ListCall(function, arguments) => {
                let call = with(Op::ListCall(function, self.list_arguments(function.operation, arguments)));
                match result_charge(function.operation, &expr.ty) {
                    Some(by) => charge(call, by),
                    None => call,
                }
            }
            Op::Holds(..) => expr.with_children(&mut |operand| self.read(operand, Charge::Compare)),
            Op::Passes(value, tests) => with(self.passes(value, tests)),
            _ => expr.with_children(&mut |child| self.plan(child)),
        }
    }

    /// An operand that is looked through, and not kept.
    fn read(&mut self, operand: &Expr, by: Charge) -> Expr {
        match &operand.op {
            _ if !is_unbounded(operand) => self.plan(operand),
            Op::Fact(_) if holds_scalars(operand) => charge(operand.clone(), by),
            Op::List(_) if holds_scalars(operand) => operand.with_children(&mut |item| self.read(item, Charge::Read)),
            _ => charge(self.plan(operand), by),
        }
    }

    /// An operand that goes into a list or a context. A string is copied there, and anything larger is weighed.
    fn held(&mut self, operand: &Expr) -> Expr {
        let planned = self.plan(operand);
        match operand.ty {
            Type::String => charge(planned, Charge::Whole),
            _ if is_unbounded(operand) => charge(planned, Charge::Read),
            _ => planned,
        }
    }

    fn arguments(&mut self, operation: Operation, arguments: &[Expr]) -> Vec<Expr> {
        let argument = |(place, argument): (usize, &Expr)| match (operation, place) {
            (Operation::Matches | Operation::MatchesWith, 0) => self.searched(arguments, 2, false),
            (Operation::Replace | Operation::ReplaceWith, 0) => self.searched(arguments, 3, true),
            (Operation::StartsWith | Operation::EndsWith, 0) => self.plan(argument),
            (Operation::Power, 1) => charge(self.plan(argument), Charge::Exponent),
            (Operation::Median | Operation::Product | Operation::Stddev, _) => self.read(argument, Charge::Items),
            _ => self.read(argument, Charge::Read),
        };
        arguments.iter().enumerate().map(argument).collect()
    }

    /// The text of a call whose next argument is a pattern. The checker has made that and its flags literals.
    fn searched(&mut self, arguments: &[Expr], flags: usize, finds_all: bool) -> Expr {
        let literal = |place: usize| {
            let text = arguments.get(place).and_then(Expr::as_literal).and_then(Value::as_str);
            text.unwrap_or_default().into()
        };
        let search = Search { pattern: literal(1), flags: literal(flags), finds_all };
        self.plan(&arguments[0]).marked(Mark::Search(search))
    }

    fn list_arguments(&mut self, operation: ListOperation, arguments: &[Expr]) -> Vec<Expr> {
        use ListOperation::*;
        let argument = |(place, argument): (usize, &Expr)| match (operation, place) {
            (ItemAt, 0) if holds_scalars(argument) && argument.as_path().is_some_and(|path| !path.leaf().in_list) => {
                argument.clone()
            }
            (ItemAt | Sublist | Counted, _) | (Split, 1) => self.plan(argument),
            (Split, _) => self.searched(arguments, 2, true),
            (IndexOf | String, _) => self.read(argument, Charge::Read),
            (Flatten, _) => charge(self.plan(argument), Charge::Whole),
            // It holds every item three times: joined, in a set, and as the result.
            (Union, _) => charge(charge(self.plan(argument), Charge::Whole), Charge::Items),
            (Concatenate | Mode, _) | (Append | Reverse | Remove | InsertBefore | Replace, 0) => {
                charge(self.held(argument), Charge::Items)
            }
            (Append | Reverse | Remove | InsertBefore | Replace, _) => self.held(argument),
        };
        arguments.iter().enumerate().map(argument).collect()
    }

    /// A comparison stops at the end of the shorter value, so only one side pays: the one that changes more often.
    fn passes(&mut self, value: &Expr, tests: &[Test<Expr>]) -> Op {
        let ends: Vec<&Expr> = tests.iter().flat_map(Test::ends).map(|(_, end)| end).collect();
        let open_ends: Vec<&Expr> = ends.into_iter().filter(|end| is_unbounded(end)).collect();
        let is_open = is_unbounded(value) && !open_ends.is_empty();
        let is_value_less = matches!(open_ends[..], [only] if self.depth(value) >= self.depth(only));
        // Their clocks are checked first, which goes through both.
        let both_pay = !value.ty.is_scalar() && value.ty.holds_times();

        let mut side = |operand: &Expr, pays: bool| {
            let planned = self.plan(operand);
            if (pays || both_pay) && is_unbounded(operand) { charge(planned, Charge::Read) } else { planned }
        };
        let value = side(value, is_open && is_value_less);
        let mut end = |_, end: &Expr| Ok::<_, Infallible>(side(end, is_open && !is_value_less));
        let Ok(tests) = tests.iter().map(|test| test.try_map(&mut end)).collect();
        Op::Passes(value.into(), tests)
    }

    fn each(&mut self, expr: &Expr, each: Each, number: usize, list: &Expr, body: &Expr) -> Expr {
        let has_scalars = list.ty.item().is_some_and(Type::is_scalar);
        let in_place = if has_scalars { None } else { items::in_place(list, number, body) };
        let is_in_place = in_place.is_some() || (has_scalars && list.as_path().is_some());
        let list = match &list.op {
            // The interpreter gathers that field of every item first.
            Op::Fact(path) if is_in_place && path.leaf().in_list => charge(list.clone(), Charge::Read),
            _ if is_in_place => list.clone(),
            // It is short, and gone when the loop ends.
            Op::ListCall(function, _) if function.operation == ListOperation::Counted => {
                charge(list.with_children(&mut |end| self.plan(end)), Charge::Read)
            }
            _ => self.plan(list),
        };

        let depth = self.binders.len() + 2;
        self.binders.push(Binder { number, depth, is_loop: true, kept: Some(Vec::new()) });
        let body = in_place.as_ref().unwrap_or(body);
        let (body, made) = match each {
            Each::For => (self.held(body), VALUE),
            // Each item is held with its key, and then again in the result.
            Each::Sort { .. } => (self.held(body), 3 * VALUE),
            Each::Filter | Each::Some | Each::Every => (self.plan(body), 0),
        };
        let kept = self.binders.pop().and_then(|binder| binder.kept).unwrap_or_default();

        let turn = Mark::Spend(1 + made + weight(&body));
        let op = Op::Each(each, number, list.into(), body.marked(turn).into());
        let mut planned = Expr { ty: expr.ty.clone(), nullable: expr.nullable, op };
        if !kept.is_empty() {
            planned = planned.marked(Mark::Keeping(kept.into_iter().map(|slot| slot.number).collect()));
        }
        match each {
            Each::Filter | Each::Sort { .. } if is_in_place => charge(planned, Charge::Whole),
            Each::Filter => charge(planned, Charge::Items),
            _ => planned,
        }
    }
}
