//! A day's year, month and day as one number, in which every month has 31 days.
//!
//! Ages and whole months are then plain divisions. Within one month, it differs from the day's number by a constant.

use spine_core::{Date, date};

use super::{Curve, Lit, Num, Number, Range, Rational, Terms};

pub const PACKED_MONTH: i64 = 31;
const MONTHS_IN_400_YEARS: i64 = 4_800;
const DAYS_IN_400_YEARS: i64 = 146_097;

/// Months are counted from the start of the year 0. The calendar repeats, so it goes on for ever either way.
#[derive(Clone, Copy)]
pub struct Month(pub i64);

impl Month {
    pub fn of_day(day: i64) -> Self {
        let near = date::from_days(day.rem_euclid(DAYS_IN_400_YEARS)).unwrap_or_default();
        let cycles = day.div_euclid(DAYS_IN_400_YEARS);
        Self(cycles * MONTHS_IN_400_YEARS + i64::from(near.year()) * 12 + i64::from(near.month()) - 1)
    }

    pub fn first_day(self) -> i64 {
        let near = self.0.rem_euclid(MONTHS_IN_400_YEARS);
        let first = Date::constant((near / 12) as i16, (near % 12) as i8 + 1, 1);
        self.0.div_euclid(MONTHS_IN_400_YEARS) * DAYS_IN_400_YEARS + date::to_days(first)
    }

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    /// `None` for a day that is too far off to count its months.
    pub fn packed(day: &Rational) -> Option<Rational> {
        let day = day.to_integer().filter(|day| day.abs() < 1 << 50)?;
        let month = Self::of_day(day);
        Some((month.0 * PACKED_MONTH + day - month.first_day()).into())
    }

    /// The 31st of a shorter month is its last day.
    pub fn unpacked(packed: &Rational) -> Option<Rational> {
        let packed = packed.to_integer().filter(|packed| packed.abs() < 1 << 50)?;
        let month = Self(packed.div_euclid(PACKED_MONTH));
        Some((month.first_day() + packed.rem_euclid(PACKED_MONTH)).min(month.next().first_day() - 1).into())
    }
}

impl Terms {
    /// The day must be a whole number.
    pub fn packed(&mut self, day: Num) -> Num {
        self.of_calendar(Curve::Calendar, Month::packed, day, |_, _| Vec::new())
    }

    /// So must the packed date.
    pub fn unpacked(&mut self, aim: Num) -> Num {
        self.of_calendar(Curve::Day, Month::unpacked, aim, |terms, day| {
            let next = terms.shifted(day, Rational::ONE);
            let (own, next) = (terms.packed(day), terms.packed(next));
            let short_by = terms.minus(aim, own);
            vec![terms.between(short_by, &Rational::ZERO, &3.into()), terms.less(aim, next)]
        })
    }

    fn of_calendar(
        &mut self,
        curve: Curve,
        function: fn(&Rational) -> Option<Rational>,
        argument: Num,
        axioms: impl FnOnce(&mut Self, Num) -> Vec<Lit>,
    ) -> Num {
        let apply =
            |cases: Vec<(Lit, Rational)>| cases.into_iter().map(|(when, at)| Some((when, function(&at)?))).collect();
        if let Some(cases) = self.listed(argument).and_then(apply) {
            return self.by_cases(cases, Self::constant);
        }
        let own = &self[argument].range;
        let [low, high] = [&own.low, &own.high].map(|end| end.as_ref().and_then(function));
        self.add_number(Number::Rising(curve, argument), Range { low, high, step: Some(Rational::ONE) }, axioms)
    }
}
