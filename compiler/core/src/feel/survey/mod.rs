//! What values an expression can have, and whether it can fail, by interval arithmetic.
//!
//! The answer may hold values that never occur. It never leaves one out: proofs rest on that.
//! Bounds are computed with the real operators, which round monotonically.

mod calls;
mod closer;
mod constants;
pub mod exact;
mod logic;
mod members;
mod times;

pub use calls::is_whole;
use calls::{is_safe, list_failure};
pub use constants::has_item_at;
pub use members::few_members;

use super::cell;
use super::expr::{Each, Expr, Op, Type};
use super::functions::Operation;
use super::ops::Failure;
use super::syntax::Test;
use crate::Decimal;
use crate::domain::{Interval, Ordered, Set, merge};
use crate::temporal::Clock;
use crate::value::Value;

pub struct Survey {
    /// The values other than null; for a list, those of its items.
    pub set: Set,
    /// One way in which evaluation may fail.
    pub failure: Option<Failure>,
    /// One way other than a value that is too large or too small to hold, or times on two clocks.
    pub fault: Option<Failure>,
    /// For each comparison of times that may be on two clocks, those that its operands are known to be on.
    pub doubtful_clocks: Vec<Vec<Option<Clock>>>,
}

pub fn survey(expr: &Expr, columns: &[&Set]) -> Survey {
    Surveyor { columns, ..Surveyor::default() }.survey(expr)
}

/// The same inside an expression: each of some conditions has come out true or not, and some locals are bound.
pub fn survey_assuming(expr: &Expr, columns: &[&Set], conditions: &[(Expr, bool)], locals: &[(usize, Set)]) -> Survey {
    let mut surveyor = Surveyor { columns, locals: locals.to_vec(), ..Surveyor::default() };
    for (condition, is) in conditions {
        surveyor.narrow(condition, *is);
    }
    surveyor.survey(expr)
}

/// The same for an expression that reads no columns, where some of its parts are known to be in smaller sets.
/// It has smaller sets for remainders, dates, times and logic. Parts that may be null still may be.
pub fn survey_closely(expr: &Expr, known: &[(&Expr, Ordered)]) -> Survey {
    Surveyor {
        looks_closer: true,
        narrowed: known.iter().map(|(part, set)| (&part.op, set.clone())).collect(),
        given: known.iter().map(|(part, _)| *part).filter(|part| !part.nullable).collect(),
        ..Surveyor::default()
    }
    .survey(expr)
}

impl Survey {
    /// Whether evaluation may fail other than for size, which proofs set aside.
    pub fn may_go_wrong(&self) -> bool {
        self.fault.is_some() || !self.doubtful_clocks.is_empty()
    }
}

#[derive(Default)]
struct Surveyor<'a> {
    looks_closer: bool,
    columns: &'a [&'a Set],
    /// What the enclosing conditions have shown about facts, columns and locals.
    narrowed: Vec<(&'a Op, Ordered)>,
    present: Vec<&'a Expr>,
    /// Whole expressions that are not null. They read no outer local, so they hold under any.
    given: Vec<&'a Expr>,
    locals: Vec<(usize, Set)>,
    failure: Option<Failure>,
    fault: Option<Failure>,
    /// A stack: the clocks of the operands that have been surveyed, until their operator takes them.
    clocks: Vec<Option<Clock>>,
    doubtful_clocks: Vec<Vec<Option<Clock>>>,
}

impl<'a> Surveyor<'a> {
    fn survey(mut self, expr: &'a Expr) -> Survey {
        let set = self.set(expr);
        Survey { set, failure: self.failure, fault: self.fault, doubtful_clocks: self.doubtful_clocks }
    }

    fn set(&mut self, expr: &'a Expr) -> Set {
        let outer = self.clocks.len();
        let set = self.values(expr);
        let operands = self.clocks.split_off(outer);
        self.follow_clocks(expr, set, operands)
    }

    fn values(&mut self, expr: &'a Expr) -> Set {
        if let Some((_, known)) = self.narrowed.iter().rfind(|(op, _)| **op == expr.op) {
            return Set::Ordered(known.clone());
        }
        if let Some(set) = self.of_constant_list(expr) {
            return set;
        }
        if self.looks_closer
            && let Some(set) = self.of_logic(expr)
        {
            return set;
        }
        match &expr.op {
            Op::Literal(Value::Null) => everything(&expr.ty),
            Op::Literal(_) if !expr.ty.is_scalar() => Set::Open,
            Op::Literal(value) => everything(&expr.ty).only(std::slice::from_ref(value)),
            Op::Fact(path) => path.set().cloned().unwrap_or(Set::Open),
            Op::Marked(_, part) => self.set(part),
            Op::Column(index) => self.columns[*index].clone(),
            Op::List(items) => {
                if items.iter().any(|item| !item.ty.is_scalar()) {
                    self.may_fail(Failure::TooLarge);
                }
                let sets: Vec<Set> = items.iter().map(|item| self.set(item)).collect();
                sets.into_iter().reduce(|all, set| all.union(&set)).unwrap_or_else(|| Set::Ordered(Ordered::numbers()))
            }
            Op::If(condition, then, otherwise) => {
                self.set(condition);
                match (self.assuming(condition, true, then), self.assuming(condition, false, otherwise)) {
                    (set, _) if has_no_values(&otherwise.ty) => set,
                    (_, set) if has_no_values(&then.ty) => set,
                    (one, other) => one.union(&other),
                }
            }
            Op::And(left, right) | Op::Or(left, right) => {
                self.set(left);
                self.assuming(left, matches!(expr.op, Op::And(..)), right);
                Set::booleans()
            }
            Op::Count(list) => {
                self.set(list);
                let (fewest, most) = length(list);
                whole([Interval::closed(fewest, most)])
            }
            Op::Call(function, arguments) => {
                if let (Operation::Sum | Operation::Min | Operation::Max, [Expr { op: Op::List(items), .. }]) =
                    (function.operation, &arguments[..])
                    && let Some(set) = self.of_items(function.operation, items)
                {
                    return set;
                }
                let sets: Vec<Set> = arguments.iter().map(|argument| self.set(argument)).collect();
                let set = self.call(function.operation, arguments, &sets).unwrap_or_else(|| {
                    if function.fallible {
                        self.may_fail(if expr.ty == Type::Date { Failure::NoSuchDate } else { Failure::Overflow });
                        self.fault = self
                            .fault
                            .or((!is_safe(function.operation, arguments, &sets)).then_some(Failure::Undefined));
                    }
                    everything(&expr.ty)
                });
                let closer = if self.looks_closer { closer::of_call(function, arguments, &sets) } else { None };
                if let Some(closer) = closer { set.intersect(&closer) } else { set }
            }
            Op::Local(number) => self
                .locals
                .iter()
                .rfind(|(known, _)| known == number)
                .map_or_else(|| everything(&expr.ty), |(_, set)| set.clone()),
            Op::Let(number, value, body) | Op::Each(_, number, value, body) => {
                let (set, is_let) = (self.set(value), matches!(expr.op, Op::Let(..)));
                let item = value.ty.item().map_or(Set::Open, |item| everything(item.split().0));
                self.locals.push((*number, if is_let { set } else { item }));
                // What is known of an outer local with this number is not known of this one.
                let (outer, narrowed) = (self.present.clone(), self.narrowed.clone());
                self.narrowed.retain(|(known, _)| **known != Op::Local(*number));
                self.present.retain(|known| known.leaves().iter().all(|leaf| leaf.op != Op::Local(*number)));
                let set = self.set(body);
                (self.present, self.narrowed) = (outer, narrowed);
                self.locals.pop();
                if is_let { set } else { self.unknown(expr) }
            }
            Op::Required(value) => {
                let is_guarded = self.present.iter().chain(&self.given).any(|known| known.op == value.op);
                if !is_guarded && !value.is_place_of_tuple() {
                    self.may_fail(Failure::Null);
                }
                if value.ty == expr.ty { self.set(value) } else { everything(&expr.ty) }
            }
            Op::Context(_) | Op::Field(..) | Op::ListCall(..) => {
                let sets: Vec<Set> = expr.children().into_iter().map(|child| self.set(child)).collect();
                if let Op::ListCall(function, _) = expr.op
                    && let Some(failure) = list_failure(function.operation, &sets)
                {
                    self.may_fail(failure);
                }
                self.unknown(expr)
            }
            Op::Passes(value, tests) => {
                let set = self.set(value);
                expr.children().into_iter().skip(1).for_each(|end| _ = self.set(end));
                let (Set::Ordered(set), Some(cell), false) = (set, constant_cell(value, tests, false), value.nullable)
                else {
                    return Set::booleans();
                };
                let may_be = |is: bool| {
                    let cell = cell::Cell { negated: !is, ..cell.clone() };
                    set.restrict(cell.intervals()).sample(Interval::ALL).is_some()
                };
                if may_be(true) == may_be(false) {
                    Set::booleans()
                } else {
                    Set::booleans().only(&[may_be(true).into()])
                }
            }
            Op::IsNull(_) | Op::Holds(..) => {
                for child in expr.children() {
                    self.set(child);
                }
                Set::booleans()
            }
        }
    }

    /// Nothing is known of what comes out of a computed list or context, which may grow too large.
    fn unknown(&mut self, expr: &Expr) -> Set {
        if matches!(&expr.op, Op::Each(_, _, _, body) if body.has_loop()) {
            self.may_fail(Failure::TooCostly);
        }
        let holds_more =
            matches!(&expr.op, Op::Context(entries) if entries.iter().any(|entry| !entry.1.ty.is_scalar()));
        if holds_more || matches!(expr.op, Op::ListCall(..) | Op::Each(Each::For, ..)) {
            self.may_fail(Failure::TooLarge);
        }
        everything(&expr.ty)
    }

    fn may_fail(&mut self, failure: Failure) {
        self.failure.get_or_insert(failure);
        let is_size = matches!(
            failure,
            Failure::Overflow | Failure::Underflow | Failure::TooLarge | Failure::TooCostly | Failure::NoSuchDate
        );
        if !is_size && failure != Failure::MixedClocks {
            self.fault.get_or_insert(failure);
        }
    }

    fn assuming(&mut self, condition: &'a Expr, is: bool, expr: &'a Expr) -> Set {
        let (before, present) = (self.narrowed.len(), self.present.len());
        self.narrow(condition, is);
        let set = self.set(expr);
        self.narrowed.truncate(before);
        self.present.truncate(present);
        set
    }

    fn narrow(&mut self, condition: &'a Expr, is: bool) {
        match (&condition.op, is) {
            (Op::IsNull(value), false) => self.present.push(value),
            (Op::Call(function, arguments), _) if function.operation == Operation::Not => {
                self.narrow(&arguments[0], !is)
            }
            (Op::And(left, right), true) | (Op::Or(left, right), false) => {
                self.narrow(left, is);
                self.narrow(right, is);
            }
            (Op::Passes(value, tests), _) if matches!(value.op, Op::Fact(_) | Op::Column(_) | Op::Local(_)) => {
                if let (Some(cell), Set::Ordered(before)) = (constant_cell(value, tests, !is), self.set(value)) {
                    self.narrowed.push((&value.op, before.restrict(cell.intervals())));
                }
            }
            _ => {}
        }
    }
}

/// Null, or a list with nothing in it.
fn has_no_values(ty: &Type) -> bool {
    *ty.item().unwrap_or(ty) == Type::Null
}

/// A list has none, since its set is that of its items.
fn constant_cell(value: &Expr, tests: &[Test<Expr>], negated: bool) -> Option<cell::Cell> {
    value.ty.is_scalar().then_some(())?;
    let constant = |_, end: &Expr| end.as_literal().filter(|value| !value.is_null()).cloned().ok_or(());
    let tests = tests.iter().map(|test| test.try_map(constant).ok()).collect::<Option<_>>()?;
    Some(cell::Cell { text: String::new(), negated, tests })
}

fn numbers(intervals: impl IntoIterator<Item = Interval>, places: Option<u32>) -> Set {
    let step = places.and_then(|places| Decimal::try_new(1, places).ok());
    Set::Ordered(Ordered { intervals: merge(intervals), step, ..Ordered::numbers() })
}

fn whole(intervals: impl IntoIterator<Item = Interval>) -> Set {
    numbers(intervals, Some(0))
}

fn length(list: &Expr) -> (Decimal, Decimal) {
    let (fewest, most) = match &list.op {
        Op::List(items) => (items.len(), Some(items.len())),
        Op::Fact(path) => path.length(),
        _ if list.constant_lists().is_some() => {
            let lists = list.constant_lists().unwrap_or_default();
            let lengths = lists.iter().map(|items| items.len());
            (lengths.clone().min().unwrap_or(0), lengths.max())
        }
        _ => (0, None),
    };
    (fewest.into(), most.map_or(i64::MAX.into(), Decimal::from))
}

fn everything(ty: &Type) -> Set {
    match ty {
        Type::Boolean => Set::booleans(),
        Type::Number | Type::Days => Set::Ordered(Ordered::numbers()),
        Type::Date => Set::Ordered(Ordered::dates()),
        other => other.unit().map_or(Set::Open, |unit| Set::Ordered(Ordered::temporals(unit))),
    }
}
