//! The offsets and the named zones of times. A zone's rules have no formula here: they are learnt point by point.

use spine_core::feel::expr::Type;
use spine_core::feel::functions::{Function, Operation};
use spine_core::temporal::{Clock, Unit, WIDEST_OFFSET};

use super::{Form, Lowering, Symbol};
use crate::term::{Applied, Callee, LOCAL, Lit, Num, Part, Range, Rational, Sort};

impl Lowering<'_> {
    /// The seconds that a time's own clock shows.
    pub(super) fn on_its_clock(&mut self, amount: Num, zone: Num) -> Num {
        let has_none = self.terms.above(zone, &LOCAL.into(), false);
        let minutes = self.terms.pick(has_none, Num::ZERO, zone);
        let is_named = self.is_named_for_date_time(zone);
        if is_named == Lit::FALSE {
            return self.terms.sum(vec![(amount, Rational::ONE), (minutes, 60.into())], Rational::ZERO);
        }
        let applied = Applied::Function(Operation::OffsetOf.function());
        let callee = Callee { applied, sorts: vec![Sort::Temporal(Unit::DateTime)], part: Part::Value };
        let arguments = vec![amount, self.terms.pick(is_named, zone, Num::ZERO)];
        let widest = i64::from(WIDEST_OFFSET);
        let by_rules = self.terms.call(callee, arguments, Range::integers(-widest, widest));
        let fixed = self.terms.scaled(minutes, &60.into());
        let offset = self.terms.pick(is_named, by_rules, fixed);
        self.terms.plus(amount, offset)
    }

    fn is_named_for_date_time(&mut self, zone: Num) -> Lit {
        if self.terms.zones.is_empty() { Lit::FALSE } else { self.terms.below(zone, &(-LOCAL).into(), false) }
    }

    fn is_named_for_time(&mut self, zone: Num) -> Lit {
        if self.terms.zones.is_empty() { Lit::FALSE } else { self.terms.above(zone, &LOCAL.into(), true) }
    }

    pub(super) fn is_on(&mut self, time: &Symbol, clock: Clock) -> Lit {
        let zone = self.zone(time);
        match clock {
            Clock::Offset => !self.terms.above(zone, &LOCAL.into(), false),
            Clock::Local => {
                let (has_none, is_named) = (self.terms.above(zone, &LOCAL.into(), false), self.is_named_for_time(zone));
                self.terms.and(has_none, !is_named)
            }
            Clock::Zone(named) => {
                let number = self.terms.named_zone(Unit::Time, named);
                self.terms.is(zone, &number.into())
            }
        }
    }

    /// The result of a call that is `fixed` for a time with a fixed offset or none, and else follows its zone's rules.
    pub(super) fn unless_named(&mut self, function: &'static Function, values: &[Symbol], fixed: Symbol) -> Symbol {
        let sorts: Vec<Sort> = function.parameters.iter().map(|parameter| Sort::of(&parameter.item)).collect();
        let Some(place) = sorts.iter().position(|sort| sort.has_clock()) else { return fixed };
        let zone = self.zone(&values[place]);
        let either = [self.is_named_for_time(zone), self.is_named_for_date_time(zone)];
        let is_named = self.terms.any(either);
        if is_named == Lit::FALSE {
            return fixed;
        }
        let by_rules = self.applied(Applied::Function(function), &sorts, values, &function.result);
        self.pick(is_named, by_rules, fixed)
    }

    /// `None` unless the function reads a time's offset or zone.
    pub(super) fn of_clock(&mut self, function: &Function, values: &[Symbol]) -> Option<Symbol> {
        let Form::Time(amount, zone) = values[0].form else { return None };
        Some(match function.operation {
            Operation::AreIdentical => Symbol::truth(self.are_identical(&values[0], &values[1])),
            Operation::HasOffset => Symbol::truth(self.is_on(&values[0], Clock::Offset)),
            Operation::OffsetOf => {
                let shown = self.on_its_clock(amount, zone);
                Symbol::number(self.terms.minus(shown, amount))
            }
            Operation::ZoneOf => {
                let unit = if function.parameters[0].item == Type::Time { Unit::Time } else { Unit::DateTime };
                let mut arms = Vec::new();
                for named in self.terms.zones.clone() {
                    let number = self.terms.named_zone(unit, named);
                    arms.push((self.terms.is(zone, &number.into()), self.terms.word(named.name())));
                }
                let is_named = self.terms.any(arms.iter().map(|(when, _)| *when));
                arms.push((!is_named, self.terms.word("")));
                Symbol::number(self.terms.choice(arms))
            }
            _ => return None,
        })
    }
}
