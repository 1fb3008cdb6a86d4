//! What is known of a number before any search: bounds, and a step.

use spine_core::Decimal;
use spine_core::domain::Ordered;

use super::Rational;

/// It holds in every case, whether or not the number is computed there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub low: Option<Rational>,
    pub high: Option<Rational>,
    /// The number is a whole multiple of this. It is zero only for zero.
    pub step: Option<Rational>,
}

impl Range {
    pub fn only(value: &Rational) -> Self {
        Self { low: Some(value.clone()), high: Some(value.clone()), step: Some(value.abs()) }
    }

    pub fn integers(low: i64, high: i64) -> Self {
        Self { low: Some(low.into()), high: Some(high.into()), step: Some(Rational::ONE) }
    }

    /// The ends of `Decimal` are left out, since the solver is slow with numbers so long.
    pub fn of_set(set: &Ordered) -> Self {
        let Some(hull) = set.hull() else { return Self::default() };
        let end = |at: Decimal| (at.abs() != Decimal::MAX).then(|| at.into());
        let of_points = set.intervals.iter().try_fold(Rational::ZERO, |step, part| {
            (part.low.at == part.high.at).then(|| step.common_step(&part.low.at.into()))
        });
        let step = of_points.or(set.step.map(Rational::from));
        Self { low: end(hull.low.at), high: end(hull.high.at), step }.on_its_step()
    }

    /// With each bound moved in to a multiple of the step.
    pub fn on_its_step(self) -> Self {
        let Some(step) = self.step.as_ref().filter(|step| !step.is_zero()) else { return self };
        Self { low: self.low.map(|low| low.up_to(step)), high: self.high.map(|high| high.down_to(step)), ..self }
    }

    pub fn as_constant(&self) -> Option<&Rational> {
        self.low.as_ref().filter(|_| self.low == self.high)
    }

    pub fn is_whole(&self) -> bool {
        self.step.as_ref().is_some_and(Rational::is_integer)
    }

    pub fn is_never_negative(&self) -> bool {
        self.low.as_ref().is_some_and(|low| !low.is_negative())
    }

    pub fn is_never_positive(&self) -> bool {
        self.high.as_ref().is_some_and(|high| high.sign().is_le())
    }

    /// The greatest size, of either sign.
    pub fn size(&self) -> Option<Rational> {
        Some(self.low.as_ref()?.abs().max(self.high.as_ref()?.abs()))
    }

    /// Every member, if there are at most so many.
    pub fn members(&self, most: i64) -> Option<Vec<Rational>> {
        let (low, step) = (self.low.as_ref()?, self.step.as_ref().filter(|step| !step.is_zero())?);
        let steps = (&(self.high.as_ref()? - low) / step).floor().to_integer().filter(|steps| *steps < most)?;
        Some((0..=steps).map(|count| low + &(step * &count.into())).collect())
    }

    /// Whether every member is a `Decimal`, so that an operation which gives one cannot round.
    pub fn is_decimal(&self) -> bool {
        let places = self.step.as_ref().and_then(Rational::places);
        let units = |(size, places): (Rational, u32)| &size * &Rational::power_of_ten(places as i32);
        self.size().zip(places).is_some_and(|known| units(known) <= Decimal::MAX.into())
    }

    pub fn union(&self, other: &Self) -> Self {
        Self {
            low: both(&self.low, &other.low, |a, b| a.min(b).clone()),
            high: both(&self.high, &other.high, |a, b| a.max(b).clone()),
            step: both(&self.step, &other.step, Rational::common_step),
        }
    }

    /// With the tighter of each pair of bounds.
    pub fn within(self, other: &Self) -> Self {
        let high = both(&self.high, &other.high, |a, b| a.min(b).clone()).or(self.high).or(other.high.clone());
        Self { low: self.low.max(other.low.clone()), high, step: self.step }.on_its_step()
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self {
            low: both(&self.low, &other.low, |a, b| a + b),
            high: both(&self.high, &other.high, |a, b| a + b),
            step: both(&self.step, &other.step, Rational::common_step),
        }
    }

    pub fn scaled(&self, factor: &Rational) -> Self {
        let times = |end: &Option<Rational>| end.as_ref().map(|end| end * factor);
        let (low, high) = if factor.is_negative() { (&self.high, &self.low) } else { (&self.low, &self.high) };
        Self { low: times(low), high: times(high), step: times(&self.step).map(|step| step.abs()) }
    }

    pub fn times(&self, other: &Self) -> Self {
        let step = both(&self.step, &other.step, |a, b| a * b);
        if let (Some(low), Some(high), Some(_)) = (&self.low, &self.high, other.size()) {
            return Self { step, ..other.scaled(low).union(&other.scaled(high)) };
        }
        let are_positive = self.is_never_negative() && other.is_never_negative();
        Self { low: both(&self.low, &other.low, |a, b| a * b).filter(|_| are_positive), high: None, step }
    }

    /// Of one over a member, where one over zero is zero.
    pub fn reciprocal(&self) -> Self {
        let least = [&self.low, &self.high.as_ref().map(|high| -high), &self.step].into_iter().flatten().max().cloned();
        let size = least.filter(|least| least.sign().is_gt()).map(|least| &Rational::ONE / &least);
        Self {
            low: if self.is_never_negative() { Some(Rational::ZERO) } else { size.as_ref().map(|size| -size) },
            high: if self.is_never_positive() { Some(Rational::ZERO) } else { size },
            step: None,
        }
    }

    /// Of a function that never falls.
    pub fn mapped(&self, function: impl Fn(&Rational) -> Rational, step: Option<Rational>) -> Self {
        Self { low: self.low.as_ref().map(&function), high: self.high.as_ref().map(&function), step }
    }
}

fn both(a: &Option<Rational>, b: &Option<Rational>, join: fn(&Rational, &Rational) -> Rational) -> Option<Rational> {
    Some(join(a.as_ref()?, b.as_ref()?))
}
