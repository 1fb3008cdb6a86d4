//! What values an expression can have, and whether it can fail, by interval arithmetic.
//!
//! The answer may hold values that never occur. It never leaves one out: proofs rest on that.
//! Bounds are computed with the real operators, which round monotonically.

use super::cell;
use super::expr::{Each, Expr, Op, Type};
use super::ops::{self, Failure};
use super::syntax::Test;
use crate::domain::{Cut, Interval, Ordered, Set, merge};
use crate::value::Value;
use crate::{Decimal, number};

/// The least positive decimal.
const TINY: Decimal = Decimal::from_parts(1, 0, 0, false, 28);

pub struct Survey {
    /// The values other than null; for a list, those of its items.
    pub set: Set,
    /// One way in which evaluation may fail.
    pub failure: Option<Failure>,
    /// One way other than a value that is too large or too small to hold.
    pub fault: Option<Failure>,
}

pub fn survey(expr: &Expr, columns: &[&Set]) -> Survey {
    Surveyor { columns, ..Surveyor::default() }.survey(expr)
}

/// The same for an expression that reads no columns, where some of its parts are known to be in smaller sets.
pub fn survey_given(expr: &Expr, known: &[(&Expr, Ordered)]) -> Survey {
    let narrowed = known.iter().filter(|(part, _)| part.op != expr.op).map(|(part, set)| (&part.op, set.clone()));
    Surveyor {
        narrowed: narrowed.collect(),
        present: known.iter().map(|(part, _)| &part.op).collect(),
        ..Surveyor::default()
    }
    .survey(expr)
}

/// Functions that fail only for a result that is too large.
const SIZED: &[&str] = &[
    "add",
    "subtract",
    "multiply",
    "sum",
    "product",
    "concatenate",
    "join",
    "join_with",
    "replace",
    "replace_with",
    "later",
    "later_by",
    "earlier",
    "between",
    "reversed",
    "times",
    "scaled",
    "size",
    "add_months",
    "add_duration",
    "months_after",
    "subtract_months",
    "subtract_duration",
    "days_as_duration",
    "day_of",
    "months_between",
];

type Operator = fn(Decimal, Decimal) -> Result<Decimal, Failure>;

/// Each takes a value and a number of decimal places.
const ROUNDINGS: [(&str, Operator); 7] = [
    ("decimal", ops::decimal),
    ("round_up", ops::round_up),
    ("round_down", ops::round_down),
    ("round_half_up", ops::round_half_up),
    ("round_half_down", ops::round_half_down),
    ("floor_to", ops::floor_to),
    ("ceiling_to", ops::ceiling_to),
];

pub fn is_rounding(function: &str) -> bool {
    ROUNDINGS.iter().any(|(name, _)| *name == function)
}

#[derive(Default)]
struct Surveyor<'a> {
    columns: &'a [&'a Set],
    /// What the enclosing conditions have shown about facts and columns.
    narrowed: Vec<(&'a Op, Ordered)>,
    present: Vec<&'a Op>,
    locals: Vec<(usize, Set)>,
    failure: Option<Failure>,
    fault: Option<Failure>,
}

impl<'a> Surveyor<'a> {
    fn survey(mut self, expr: &'a Expr) -> Survey {
        Survey { set: self.set(expr), failure: self.failure, fault: self.fault }
    }

    fn set(&mut self, expr: &'a Expr) -> Set {
        if let Some((_, known)) = self.narrowed.iter().rfind(|(op, _)| **op == expr.op) {
            return Set::Ordered(known.clone());
        }
        match &expr.op {
            Op::Literal(Value::Null) => everything(&expr.ty),
            Op::Literal(value) => everything(&expr.ty).only(std::slice::from_ref(value)),
            Op::Fact(path) => path.set().cloned().unwrap_or(Set::Open),
            Op::Column(index) => self.columns[*index].clone(),
            Op::List(items) => {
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
                if let ("sum" | "min" | "max", [Expr { op: Op::List(items), .. }]) = (function.rust, &arguments[..])
                    && let Some(set) = self.of_items(function.rust, items)
                {
                    return set;
                }
                let sets: Vec<Set> = arguments.iter().map(|argument| self.set(argument)).collect();
                self.call(function.rust, arguments, &sets).unwrap_or_else(|| {
                    if function.fallible {
                        self.may_fail(if expr.ty == Type::Date { Failure::NoSuchDate } else { Failure::Overflow });
                        self.fault = self.fault.or((!is_safe(function.rust, &sets)).then_some(Failure::Undefined));
                    }
                    everything(&expr.ty)
                })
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
                let set = self.set(body);
                self.locals.pop();
                if is_let { set } else { self.unknown(expr) }
            }
            Op::Required(value) => {
                if !self.present.contains(&&value.op) {
                    self.may_fail(Failure::Null);
                }
                if value.ty == expr.ty { self.set(value) } else { everything(&expr.ty) }
            }
            Op::Context(_) | Op::Field(..) | Op::ListCall(..) => {
                for child in expr.children() {
                    self.set(child);
                }
                self.unknown(expr)
            }
            Op::Passes(value, tests) => {
                let set = self.set(value);
                expr.children().into_iter().skip(1).for_each(|end| _ = self.set(end));
                let (Set::Ordered(set), Some(cell), false) = (set, constant_cell(tests, false), value.nullable) else {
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
        if matches!(expr.op, Op::ListCall(function, _) if ["sublist", "remove", "insert_before", "counted"].contains(&function.rust))
        {
            self.may_fail(Failure::OutOfRange);
        }
        if matches!(&expr.op, Op::Each(_, _, _, body) if has_loop(body)) {
            self.may_fail(Failure::TooManyTurns);
        }
        if matches!(expr.op, Op::ListCall(..) | Op::Each(Each::For, ..)) {
            self.may_fail(Failure::TooLarge);
        }
        everything(&expr.ty)
    }

    fn may_fail(&mut self, failure: Failure) {
        self.failure.get_or_insert(failure);
        let is_size = matches!(
            failure,
            Failure::Overflow | Failure::Underflow | Failure::TooLarge | Failure::TooManyTurns | Failure::NoSuchDate
        );
        self.fault = self.fault.or((!is_size).then_some(failure));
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
            (Op::IsNull(value), false) => self.present.push(&value.op),
            (Op::Call(function, arguments), _) if function.rust == "not" => self.narrow(&arguments[0], !is),
            (Op::And(left, right), true) | (Op::Or(left, right), false) => {
                self.narrow(left, is);
                self.narrow(right, is);
            }
            (Op::Passes(value, tests), _) if matches!(value.op, Op::Fact(_) | Op::Column(_)) => {
                if let (Some(cell), Set::Ordered(before)) = (constant_cell(tests, !is), self.set(value)) {
                    self.narrowed.push((&value.op, before.restrict(cell.intervals())));
                }
            }
            _ => {}
        }
    }

    /// `None` if nothing is known of the result beyond its type.
    fn call(&mut self, function: &str, arguments: &'a [Expr], sets: &[Set]) -> Option<Set> {
        if function == "compare" {
            let hulls = if let [Set::Ordered(a), Set::Ordered(b)] = sets { a.hull().zip(b.hull()) } else { None };
            let least = |a: Interval, b: Interval| i64::from(a.low >= b.high) - i64::from(a.low.at < b.high.at);
            let (least, most) = hulls.map_or((-1, 1), |(a, b)| (least(a, b), -least(b, a)));
            return Some(whole([Interval::closed(least.into(), most.into())]));
        }
        if let Some(&(_, most)) =
            [("month", 12), ("day", 31), ("weekday", 7)].iter().find(|(name, _)| *name == function)
        {
            return Some(whole([Interval::closed(Decimal::ONE, most.into())]));
        }
        if ["year", "day_of_year", "week_of_year", "days", "hours", "minutes", "years", "months"].contains(&function) {
            return Some(Set::Ordered(Ordered::integers()));
        }
        if matches!(function, "matches" | "matches_with") {
            return Some(Set::booleans());
        }
        if function == "string_length" {
            return Some(whole([Interval::closed(Decimal::ZERO, i64::MAX.into())]));
        }
        let ordered = |index: usize| if let Set::Ordered(ordered) = sets.get(index)? { Some(ordered) } else { None };
        let a = ordered(0)?;
        let constant = arguments.get(1).and_then(Expr::as_literal).and_then(Value::ordinal);
        let sum_places = || Some(places(a)?.max(places(ordered(1)?)?));
        Some(match function {
            "add" => self.corners(a, ordered(1)?, sum_places(), ops::add),
            "subtract" | "days_between" => self.corners(a, ordered(1)?, sum_places(), ops::subtract),
            "multiply" => {
                self.corners(a, ordered(1)?, places(a).zip(places(ordered(1)?)).map(|(a, b)| a + b), ops::multiply)
            }
            "divide" => {
                let reciprocal =
                    constant.and_then(|divisor| ops::divide(Decimal::ONE, divisor).ok()).map(|exact| exact.normalize());
                let is_exact =
                    |reciprocal: &Decimal| reciprocal.scale() < 10 && constant.is_some_and(is_power_of_2_and_5);
                let places =
                    places(a).zip(reciprocal.filter(is_exact)).map(|(places, reciprocal)| places + reciprocal.scale());
                self.corners(a, ordered(1)?, places, ops::divide)
            }
            "negate" => self.corners(a, a, places(a), |a, _| Ok(ops::negate(a))),
            "abs" => self.corners(a, a, places(a), |a, _| Ok(ops::abs(a))),
            "floor" => self.corners(a, a, Some(0), |a, _| Ok(ops::floor(a))),
            "ceiling" => self.corners(a, a, Some(0), |a, _| Ok(ops::ceiling(a))),
            "sum" => {
                // Whole bounds, because each partial sum may round outwards.
                let (hull, (fewest, most)) = (a.hull()?, length(&arguments[0]));
                let items = Ordered::numbers().restrict([Interval::closed(hull.low.at.floor(), hull.high.at.ceil())]);
                let counts = Ordered::integers().restrict([Interval::closed(fewest, most)]);
                let Set::Ordered(total) =
                    self.corners(&Ordered { step: Some(Decimal::ONE), ..items }, &counts, None, ops::multiply)
                else {
                    return None;
                };
                numbers(total.hull(), places(a))
            }
            "min" | "max" => {
                if length(&arguments[0]).0.is_zero() {
                    self.may_fail(Failure::EmptyList);
                }
                Set::Ordered(a.clone())
            }
            _ => {
                let (_, round) = ROUNDINGS.iter().find(|(name, _)| *name == function)?;
                let places = u32::try_from(number::to_integer(constant?)?).ok()?;
                self.corners(a, ordered(1)?, Some(places), *round)
            }
        })
    }

    /// The sum, the least or the greatest of a list whose items are written out.
    fn of_items(&mut self, function: &str, items: &'a [Expr]) -> Option<Set> {
        // Deciding by type means that no item is surveyed twice, so nested calls stay linear.
        if items.is_empty() || items.iter().any(|item| !matches!(everything(&item.ty), Set::Ordered(_))) {
            return None;
        }
        let sets: Vec<Set> = items.iter().map(|item| self.set(item)).collect();
        sets.into_iter().reduce(|all, item| {
            let (Set::Ordered(a), Set::Ordered(b)) = (&all, &item) else { return everything(&items[0].ty) };
            let [ours, theirs] = [a, b].map(|set| set.hull().unwrap_or(Interval::ALL));
            let reach = match function {
                "sum" => return self.corners(a, b, places(a).zip(places(b)).map(|(a, b)| a.max(b)), ops::add),
                "max" => Interval { low: ours.low.max(theirs.low), ..Interval::ALL },
                _ => Interval { high: ours.high.min(theirs.high), ..Interval::ALL },
            };
            match all.union(&item) {
                Set::Ordered(either) => Set::Ordered(either.restrict([reach])),
                other => other,
            }
        })
    }

    /// Applies an operator that is monotonic wherever neither operand changes sign.
    fn corners(&mut self, a: &Ordered, b: &Ordered, places: Option<u32>, op: Operator) -> Set {
        let mut intervals = Vec::new();
        for (xs, ys) in pieces(a).into_iter().flat_map(|xs| pieces(b).into_iter().map(move |ys| (xs, ys))) {
            let corners = xs.into_iter().flat_map(|x| ys.map(|y| (x, y)));
            let results: Vec<Decimal> = corners.filter_map(|(x, y)| self.saturated(op, x, y)).collect();
            if let Some((&low, &high)) = results.iter().min().zip(results.iter().max()) {
                let low = if low == TINY { Cut::after(Decimal::ZERO) } else { Cut::before(low) };
                let high = if high == -TINY { Cut::before(Decimal::ZERO) } else { Cut::after(high) };
                intervals.push(Interval { low, high });
            }
        }
        numbers(intervals, places)
    }

    /// The result of an operator, or the nearest value to it if it is out of reach.
    fn saturated(&mut self, op: Operator, x: Decimal, y: Decimal) -> Option<Decimal> {
        let failure = match op(x, y) {
            Ok(result) => return Some(result),
            Err(failure) => failure,
        };
        if failure == Failure::DivisionByZero {
            (self.failure, self.fault) = (Some(failure), Some(failure));
            return None;
        }
        self.may_fail(failure);
        let magnitude = if failure == Failure::Underflow { TINY } else { Decimal::MAX };
        let unit = |operand: Decimal| if operand.is_sign_negative() { Decimal::NEGATIVE_ONE } else { Decimal::ONE };
        Some(if op(unit(x), unit(y)).ok()?.is_sign_negative() { -magnitude } else { magnitude })
    }
}

/// Null, or a list with nothing in it.
fn has_no_values(ty: &Type) -> bool {
    *ty.item().unwrap_or(ty) == Type::Null
}

fn constant_cell(tests: &[Test<Expr>], negated: bool) -> Option<cell::Cell> {
    let constant = |_, end: &Expr| end.as_literal().filter(|value| !value.is_null()).cloned().ok_or(());
    let tests = tests.iter().map(|test| test.try_map(constant).ok()).collect::<Option<_>>()?;
    Some(cell::Cell { text: String::new(), negated, tests })
}

fn has_loop(expr: &Expr) -> bool {
    matches!(expr.op, Op::Each(..)) || expr.children().into_iter().any(has_loop)
}

/// Whether a function that the survey does not follow can fail only for size, given its arguments.
fn is_safe(function: &str, arguments: &[Set]) -> bool {
    let within = |at: usize, allowed: Set| arguments.get(at).is_some_and(|set| set.is_subset(&allowed));
    let places = || whole([Interval::closed((-28).into(), 28.into())]);
    match function {
        "add_days" | "subtract_days" => within(1, whole([Interval::ALL])),
        "days_after" => within(0, whole([Interval::ALL])),
        "modulo" => arguments.get(1).is_some_and(|divisor| *divisor != Set::Open && !divisor.contains(&0.into())),
        _ if is_rounding(function) => within(1, places()),
        _ => SIZED.contains(&function),
    }
}

/// Closed bounds on the negative members, on zero and on the positive members.
fn pieces(set: &Ordered) -> Vec<[Decimal; 2]> {
    let least = set.step.unwrap_or(TINY);
    let signs = [
        Interval::closed(Decimal::MIN, -least),
        Interval::closed(Decimal::ZERO, Decimal::ZERO),
        Interval::closed(least, Decimal::MAX),
    ];
    signs.into_iter().filter_map(|sign| set.restrict([sign]).hull()).map(|hull| [hull.low.at, hull.high.at]).collect()
}

/// The most decimal places that a member has.
fn places(set: &Ordered) -> Option<u32> {
    let of_point =
        |interval: &Interval| (interval.low.at == interval.high.at).then(|| interval.low.at.normalize().scale());
    let of_points = set.intervals.iter().try_fold(0, |most, interval| Some(of_point(interval)?.max(most)));
    of_points.or(set.step.map(|step| step.normalize().scale()))
}

/// Whether dividing by it always gives a decimal that ends.
fn is_power_of_2_and_5(divisor: Decimal) -> bool {
    let mut rest = divisor.mantissa().unsigned_abs();
    for prime in [2, 5] {
        while rest > 0 && rest.is_multiple_of(prime) {
            rest /= prime;
        }
    }
    rest == 1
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
