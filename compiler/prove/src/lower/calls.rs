//! Functions of numbers, strings and lists of single values.

use spine_core::feel::expr::Type;
use spine_core::feel::functions::{Function, Operation};

use super::symbol::are_spelt;
use super::{Cause, Form, Item, Lowering, Symbol};
use crate::term::{Applied, Callee, Lit, Num, Part, Range, Rational, Sort, past_prefix};

impl Lowering<'_> {
    /// No argument is null.
    pub(super) fn call(&mut self, function: &'static Function, values: &[Symbol]) -> Symbol {
        if function.parameters[0].is_list {
            return self.of_list(function, values);
        }
        let followed = self.of_numbers(function.operation, values).map(Symbol::number);
        let followed = followed.or_else(|| self.test(function.operation, values).map(Symbol::truth));
        let followed = followed.or_else(|| self.of_clock(function, values));
        followed.or_else(|| self.of_dates(function, values)).unwrap_or_else(|| self.called(function, values))
    }

    fn of_numbers(&mut self, operation: Operation, values: &[Symbol]) -> Option<Num> {
        let a = self.number(&values[0]);
        let b = values.get(1).map_or(Num::ZERO, |second| self.number(second));
        let constant = self.terms.as_constant(b).and_then(Rational::to_integer);
        Some(match operation {
            Operation::Add => self.add(a, b),
            Operation::Subtract => self.subtract(a, b),
            Operation::Multiply => self.multiply(a, b),
            Operation::Divide | Operation::Ratio => self.divide(a, b),
            Operation::Modulo => self.modulo(a, b),
            Operation::Negate | Operation::Reversed => self.terms.negated(a),
            Operation::Abs | Operation::Size => self.terms.size(a),
            Operation::Floor => self.terms.floor(a),
            Operation::Ceiling => self.terms.ceiling(a),
            Operation::Integer => self.whole(&values[0]),
            Operation::Power if constant == Some(2) => self.multiply(a, a),
            Operation::Compare => {
                let (is_less, is_greater) = (self.terms.less(a, b), self.terms.less(b, a));
                let (is_equal, minus_one) = (self.terms.and(!is_less, !is_greater), self.terms.integer(-1));
                self.terms.choice(vec![(is_less, minus_one), (is_equal, Num::ZERO), (is_greater, Num::ONE)])
            }
            _ => self.round(operation.rounding()?, a, constant?),
        })
    }

    fn test(&mut self, operation: Operation, values: &[Symbol]) -> Option<Lit> {
        Some(match operation {
            Operation::Not => !self.is_true(&values[0]),
            Operation::Odd | Operation::Even => {
                let whole = self.whole(&values[0]);
                self.is_odd(whole).is(operation == Operation::Odd)
            }
            Operation::StartsWith => {
                let (text, prefix) = (self.number(&values[0]), self.number(&values[1]));
                let mut ways = Vec::new();
                for (when, place) in self.terms.listed(prefix)? {
                    let past = past_prefix(&self.terms.words.word(&place)?).map(|past| self.terms.words.place(&past));
                    let is_before_the_next = past.map_or(Lit::TRUE, |past| self.terms.below(text, &past, true));
                    let is_from_it = self.terms.above(text, &place, false);
                    ways.push(self.terms.all([when, is_from_it, is_before_the_next]));
                }
                self.terms.any(ways)
            }
            _ => return None,
        })
    }

    fn of_list(&mut self, function: &Function, values: &[Symbol]) -> Symbol {
        let (operation, items) = (function.operation, self.items(&values[0]));
        let has_null = self.some(&items, |_, item| item.is_null);
        self.fail(has_null, Cause::Arithmetic);
        if matches!(
            operation,
            Operation::Min | Operation::Max | Operation::Product | Operation::Mean | Operation::Median
        ) {
            let has_items = self.some(&items, |_, _| Lit::TRUE);
            self.fail(!has_items, Cause::Arithmetic);
        }
        if operation == Operation::Stddev {
            let count = self.count(&items);
            let has_too_few = self.terms.at_most(count, Num::ONE);
            self.fail(has_too_few, Cause::Arithmetic);
        }
        match operation {
            Operation::Sum => Symbol::number(self.total(&items)),
            Operation::Any => Symbol::truth(self.some(&items, Self::is_true)),
            Operation::All => Symbol::truth(!self.some(&items, |lowering, item| lowering.is(item, false))),
            Operation::Min | Operation::Max => {
                let is_greatest = operation == Operation::Max;
                let present =
                    items.iter().map(|item| Item { value: Symbol::of(item.value.form.clone()), ..item.clone() });
                let extreme = self.extreme(&Vec::from_iter(present), is_greatest, is_greatest);
                if extreme.form == Form::Null { Symbol::NULL } else { Symbol::of(extreme.form) }
            }
            Operation::Mean => {
                let (total, count) = (self.total(&items), self.count(&items));
                Symbol::number(self.divide(total, count))
            }
            Operation::Product if are_spelt(&items) => {
                let mut product = Num::ONE;
                for item in items.iter() {
                    let factor = self.number(&item.value);
                    let factor = self.terms.pick(item.is_there, factor, Num::ONE);
                    product = self.multiply(product, factor);
                }
                Symbol::number(product)
            }
            _ => self.stand_in(operation.rust_name().to_owned(), values.to_vec(), &function.result.shape("")),
        }
    }

    /// A function that is known only by calling it.
    pub(super) fn called(&mut self, function: &'static Function, values: &[Symbol]) -> Symbol {
        let sorts: Vec<Sort> = function.parameters.iter().map(|parameter| Sort::of(&parameter.item)).collect();
        let applied = Applied::Function(function);
        if function.operation == Operation::Sqrt {
            let square = self.number(&values[0]);
            let is_negative = self.terms.less(square, Num::ZERO);
            self.fail(is_negative, Cause::Arithmetic);
        } else if function.operation == Operation::Log {
            let value = self.number(&values[0]);
            let has_none = self.terms.at_most(value, Num::ZERO);
            self.fail(has_none, Cause::Arithmetic);
        } else if function.fallible && !self.fails_only_for_size(function.operation, values) {
            let fails = self.part(applied, &sorts, values, Part::Fails, Range::integers(0, 1));
            let fails = self.terms.above(fails, &Rational::ONE, false);
            self.fail(fails, Cause::Arithmetic);
        }
        self.applied(applied, &sorts, values, &function.result)
    }

    fn fails_only_for_size(&mut self, operation: Operation, values: &[Symbol]) -> bool {
        use Operation::*;
        match operation {
            // A decimal holds e to the 60th, and its reciprocal.
            Exp => {
                let exponent = self.number(&values[0]);
                self.terms.between(exponent, &(-60).into(), &60.into()) == Lit::TRUE
            }
            FormatNumber | FormatGrouped => {
                let places = self.number(&values[1]);
                self.terms[places].range.is_whole()
                    && self.terms.between(places, &Rational::ZERO, &28.into()) == Lit::TRUE
            }
            _ => matches!(
                operation,
                Concatenate
                    | Matches
                    | MatchesWith
                    | Replace
                    | ReplaceWith
                    | Later
                    | LaterBy
                    | Earlier
                    | TimesMonths
                    | MonthsScaled
            ),
        }
    }

    pub(super) fn applied(&mut self, applied: Applied, sorts: &[Sort], values: &[Symbol], result: &Type) -> Symbol {
        let never_negative = Range { low: Some(Rational::ZERO), ..Range::default() };
        let whole = Range { step: Some(Rational::ONE), ..Range::default() };
        let operation = if let Applied::Function(function) = applied { Some(function.operation) } else { None };
        let range = match (operation, result) {
            (Some(Operation::DayOfYear), _) => Range::integers(1, 366),
            (Some(Operation::WeekOfYear), _) => Range::integers(1, 53),
            (Some(Operation::StringLength), _) => Range::integers(0, i64::MAX),
            (Some(Operation::Sqrt | Operation::Exp), _) | (_, Type::String) => never_negative,
            (_, Type::Boolean) => Range::integers(0, 1),
            (_, Type::Date | Type::Months) => whole,
            _ => Range::default(),
        };
        let number = self.part(applied, sorts, values, Part::Value, range);
        Symbol::of(match Sort::of(result) {
            Sort::Boolean => Form::Truth(self.terms.above(number, &Rational::ONE, false)),
            Sort::Temporal(unit) if unit.has_clock() => {
                let (lowest, highest) = self.terms.zone_bounds(unit);
                Form::Time(number, self.part(applied, sorts, values, Part::Zone, Range::integers(lowest, highest)))
            }
            _ => Form::Number(number),
        })
    }

    fn part(&mut self, applied: Applied, sorts: &[Sort], values: &[Symbol], part: Part, range: Range) -> Num {
        let mut arguments = Vec::new();
        for (value, sort) in values.iter().zip(sorts) {
            arguments.push(self.number(value));
            arguments.extend(sort.has_clock().then(|| self.zone(value)));
        }
        self.terms.call(Callee { applied, sorts: sorts.to_vec(), part }, arguments, range)
    }
}
