//! A day's year, month and day as one number, in which every month has 31 days.
//!
//! Ages and whole months are then plain divisions. Within one month, it differs from the day's number by a constant.

use spine_core::{Date, date};

use super::{Curve, Lit, Num, Number, Range, Rational, Terms};

pub const PACKED_MONTH: i64 = 31;
const MONTHS_IN_400_YEARS: i64 = 4_800;
const DAYS_IN_400_YEARS: i64 = 146_097;

/// The least and the most by which a packed date is above the line of the average month.
const DRIFT: [i64; 2] = [732_837, 732_843];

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

/// How much a packed date rises for each day, over 400 years.
fn average_rise() -> Rational {
    &Rational::from(MONTHS_IN_400_YEARS * PACKED_MONTH) / &DAYS_IN_400_YEARS.into()
}

impl Terms {
    /// That a packed date is within a few days of where months of the average length would put it. It always holds.
    pub fn keeps_pace(&mut self, packed: Num, day: Num) -> Lit {
        let drift = self.sum(vec![(packed, Rational::ONE), (day, -&average_rise())], Rational::ZERO);
        self.between(drift, &DRIFT[0].into(), &DRIFT[1].into())
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_day_of_the_calendars_cycle_drifts_further() {
        let drift = |day: i64| &Month::packed(&day.into()).unwrap() - &(&average_rise() * &day.into());
        let drifts: Vec<Rational> = (-1..DAYS_IN_400_YEARS).map(drift).collect();
        assert_eq!(drifts[0], drifts[drifts.len() - 1], "it repeats");
        assert_eq!(drifts.iter().min().unwrap().floor(), DRIFT[0].into());
        assert_eq!(drifts.iter().max().unwrap().ceiling(), DRIFT[1].into());
    }
}
