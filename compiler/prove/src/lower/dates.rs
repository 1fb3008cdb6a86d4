//! Dates, times and durations. A date is its day's number, and anything else is its amount.

use spine_core::feel::expr::Type;
use spine_core::feel::functions::{Function, Operation};
use spine_core::feel::ops;
use spine_core::temporal::DAY;
use spine_core::{Date, date};

use super::{Cause, Form, Lowering, Symbol};
use crate::term::{Lit, Month, Num, PACKED_MONTH, Rational, Terms};

impl Lowering<'_> {
    /// `None` for a function that has no formula here.
    pub(super) fn of_dates(&mut self, function: &'static Function, values: &[Symbol]) -> Option<Symbol> {
        use Operation::*;
        // The date or the time comes first, and then what moves it.
        let is_turned = matches!(function.operation, LaterBy | DaysAfter | MonthsAfter | Times | TimesMonths);
        let (first, second) = if is_turned { (1, 0) } else { (0, values.len() - 1) };
        let (a, b) = (self.number(&values[first]), self.number(&values[second]));
        let types = [first, second].map(|place| &function.parameters[place].item);
        let is_back = matches!(function.operation, Earlier | SubtractDays | SubtractMonths | SubtractDuration);
        let by = if is_back { self.terms.negated(b) } else { b };
        let number = match (function.operation, types) {
            (Later | LaterBy | Earlier, [Type::Time, _]) => return None,
            (Later | LaterBy | Earlier, [Type::DateTime, kind]) => {
                // A duration moves the instant and keeps the zone, whatever its rules.
                let moved = self.moved_time(&values[first], by, kind);
                return Some(if *kind == Type::Months { self.unless_named(function, values, moved) } else { moved });
            }
            (Later | Earlier, _) => self.add(a, by),
            (Between, _) => self.subtract(a, b),
            (DaysBetween, _) => self.terms.minus(a, b),
            (AddDays | DaysAfter | SubtractDays, _) => {
                let days = self.whole(&Symbol::number(by));
                self.days_later(a, days)
            }
            (AddDuration | SubtractDuration, _) => {
                let (days, _) = self.terms.divided_with_rest(by, DAY);
                self.days_later(a, days)
            }
            (AddMonths | MonthsAfter | SubtractMonths, _) => self.months_later(a, by, Lit::FALSE),
            (Times | Scaled, [Type::Duration, _]) => self.multiply(a, b),
            (TimesMonths | MonthsScaled, _) if self.terms[b].range.is_whole() => self.multiply(a, b),
            (DaysAsDuration, _) => {
                let day = self.terms.integer(DAY);
                self.multiply(a, day)
            }
            (InForce, _) => {
                let is_early = self.terms.less(a, b);
                self.fail(is_early, Cause::Undated);
                a
            }
            (MonthsBetween, _) => {
                // Two days of the month are less than a packed month apart, so dividing drops an unfinished month.
                let (from, to) = (self.terms.packed(a), self.terms.packed(b));
                let apart = self.terms.minus(to, from);
                self.truncated(apart, PACKED_MONTH)
            }
            (Years, _) => self.truncated(a, 12),
            (Months, _) => {
                let years = self.truncated(a, 12);
                self.terms.sum(vec![(a, Rational::ONE), (years, (-12).into())], Rational::ZERO)
            }
            (Year | Month | Day | Weekday, _) => self.part_of_date(function.operation, a),
            (DayOfWeek | MonthOfYear, _) => self.name_in_date(function.operation, a),
            (Days | Hours | Minutes | Seconds, _) => self.part_of_time(function.operation, &values[0]),
            (DayOf, _) => {
                let day = self.day_of(&values[0]);
                let is_early = self.is_before_year_0(day);
                self.fail(is_early, Cause::Calendar);
                day
            }
            (TimeOf | ZonedTimeOf | OnDay, _) => {
                let (day, sign) = if function.operation == OnDay { (a, DAY) } else { (self.day_of(&values[0]), -DAY) };
                let midnight = self.terms.scaled(day, &sign.into());
                let fixed = Symbol::of(Form::Time(self.add(b, midnight), self.zone(&values[second])));
                return Some(self.unless_named(function, values, fixed));
            }
            (MakeDate, _) => self.made_date(values),
            _ => return None,
        };
        Some(Symbol::number(number))
    }

    fn day_of(&mut self, time: &Symbol) -> Num {
        let amount = self.number(time);
        let local = self.on_its_clock(amount, self.zone(time));
        self.terms.divided_with_rest(local, DAY).0
    }

    fn moved_time(&mut self, time: &Symbol, by: Num, kind: &Type) -> Symbol {
        let seconds = if *kind == Type::Months {
            let day = self.day_of(time);
            let is_early = self.is_before_year_0(day);
            let later = self.months_later(day, by, is_early);
            self.terms.sum(vec![(later, DAY.into()), (day, (-DAY).into())], Rational::ZERO)
        } else {
            by
        };
        let amount = self.number(time);
        Symbol::of(Form::Time(self.add(amount, seconds), self.zone(time)))
    }

    fn is_before_year_0(&mut self, day: Num) -> Lit {
        self.terms.below(day, &Month(0).first_day().into(), true)
    }

    fn days_later(&mut self, day: Num, days: Num) -> Num {
        let later = self.terms.plus(day, days);
        let is_in_calendar = self.terms.between(later, &Month(0).first_day().into(), &date::to_days(Date::MAX).into());
        self.fail(!is_in_calendar, Cause::Calendar);
        later
    }

    /// The last day that is not past the same day of that month. A date-time that `is_early` may stay before the year 0.
    fn months_later(&mut self, day: Num, months: Num, is_early: Lit) -> Num {
        let packed = self.terms.packed(day);
        let aim = self.terms.sum(vec![(packed, Rational::ONE), (months, PACKED_MONTH.into())], Rational::ZERO);
        let is_from_year_0 = self.terms.above(aim, &Rational::ZERO, false);
        let is_late_enough = self.terms.or(is_early, is_from_year_0);
        let is_early_enough = self.terms.below(aim, &(10_000 * 12 * PACKED_MONTH - 1).into(), false);
        let is_in_calendar = self.terms.and(is_late_enough, is_early_enough);
        self.fail(!is_in_calendar, Cause::Calendar);
        self.terms.unpacked(aim)
    }

    fn part_of_date(&mut self, operation: Operation, day: Num) -> Num {
        if operation == Operation::Weekday {
            // Day 0 was a Thursday.
            let from_a_monday = self.terms.shifted(day, 3.into());
            let (_, rest) = self.terms.divided_with_rest(from_a_monday, 7);
            return self.terms.shifted(rest, Rational::ONE);
        }
        let packed = self.terms.packed(day);
        let (months, days) = self.terms.divided_with_rest(packed, PACKED_MONTH);
        let (year, months) = self.terms.divided_with_rest(months, 12);
        match operation {
            Operation::Year => year,
            Operation::Month => self.terms.shifted(months, Rational::ONE),
            _ => self.terms.shifted(days, Rational::ONE),
        }
    }

    fn name_in_date(&mut self, operation: Operation, day: Num) -> Num {
        // This year began on a Monday.
        let (part, names): (_, Vec<&str>) = match operation {
            Operation::DayOfWeek => {
                (Operation::Weekday, (1..=7).map(|day| ops::day_of_week(Date::constant(2024, 1, day))).collect())
            }
            _ => (Operation::Month, (1..=12).map(|month| ops::month_of_year(Date::constant(2024, month, 1))).collect()),
        };
        let number = self.part_of_date(part, day);
        let arms =
            (1..).zip(names).map(|(at, name)| (self.terms.is(number, &at.into()), self.terms.word(name))).collect();
        self.terms.choice(arms)
    }

    /// The parts of a negative duration are negative.
    fn part_of_time(&mut self, operation: Operation, time: &Symbol) -> Num {
        let part = |terms: &mut Terms, seconds: Num| {
            let (minutes, seconds) = terms.divided_with_rest(seconds, 60);
            let (hours, minutes) = terms.divided_with_rest(minutes, 60);
            let (days, hours) = terms.divided_with_rest(hours, 24);
            match operation {
                Operation::Days => days,
                Operation::Hours => hours,
                Operation::Minutes => minutes,
                _ => seconds,
            }
        };
        let amount = self.number(time);
        if let Form::Time(_, zone) = time.form {
            let local = self.on_its_clock(amount, zone);
            return part(&mut self.terms, local);
        }
        let size = self.terms.size(amount);
        let own = part(&mut self.terms, size);
        let (is_negative, opposite) = (self.terms.less(amount, Num::ZERO), self.terms.negated(own));
        self.terms.pick(is_negative, opposite, own)
    }

    fn made_date(&mut self, values: &[Symbol]) -> Num {
        let parts = [0, 1, 2].map(|place| self.whole(&values[place]));
        let mut all = Vec::new();
        for (part, (least, most)) in parts.into_iter().zip([(0, 9_999), (1, 12), (1, PACKED_MONTH)]) {
            all.push(self.terms.between(part, &least.into(), &most.into()));
        }
        let factors = [12 * PACKED_MONTH, PACKED_MONTH, 1].map(Rational::from);
        let aim = self.terms.sum(parts.into_iter().zip(factors).collect(), (-PACKED_MONTH - 1).into());
        let day = self.terms.unpacked(aim);
        let packed = self.terms.packed(day);
        let ways = [self.terms.below(parts[2], &28.into(), false), self.terms.equal(packed, aim)];
        all.push(self.terms.any(ways));
        let exists = self.terms.all(all);
        self.fail(!exists, Cause::Arithmetic);
        day
    }
}
