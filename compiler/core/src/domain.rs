//! The set of values that a fact, a column or an output can take.

use std::fmt;
use std::sync::Arc;

use crate::temporal::{Clock, Temporal, Unit};
use crate::value::Value;
use crate::{Date, Decimal, date, number, text};

/// A place on the number line between values: just before `at`, or just after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cut {
    pub at: Decimal,
    pub after: bool,
}

impl Cut {
    pub const fn before(at: Decimal) -> Self {
        Self { at, after: false }
    }

    pub const fn after(at: Decimal) -> Self {
        Self { at, after: true }
    }

    #[inline]
    pub fn is_below(self, value: Decimal) -> bool {
        if self.after { self.at < value } else { self.at <= value }
    }

    pub fn mirrored(self) -> Self {
        Self { at: Decimal::ZERO - self.at, after: !self.after }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub low: Cut,
    pub high: Cut,
}

impl Interval {
    pub const ALL: Self = Self::closed(Decimal::MIN, Decimal::MAX);

    pub const fn closed(low: Decimal, high: Decimal) -> Self {
        Self { low: Cut::before(low), high: Cut::after(high) }
    }

    #[inline]
    pub fn contains(&self, value: Decimal) -> bool {
        self.low.is_below(value) && !self.high.is_below(value)
    }

    pub fn intersect(&self, other: &Self) -> Option<Self> {
        let common = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        (common.low < common.high).then_some(common)
    }

    /// A plain member near the low end. It is `None` only if there is certainly no member.
    fn member_from_low(&self, step: Option<Decimal>) -> Option<Decimal> {
        let low = self.low.at;
        if let Some(multiples) = step.and_then(|step| multiples_around(low, step)) {
            return multiples.into_iter().find(|&multiple| self.contains(multiple));
        }
        let above = (0..=Decimal::MAX_SCALE).filter_map(|scale| number::next_above(low, scale));
        std::iter::once(low).chain(above).find(|&candidate| self.contains(candidate))
    }
}

/// Consecutive multiples of `step` that include the first above `value`, if they are exact.
fn multiples_around(value: Decimal, step: Decimal) -> Option<[Decimal; 4]> {
    let (count, step) = (value.checked_div(step)?.floor().normalize().mantissa(), step.normalize());
    let multiple = |offset: i128| {
        Decimal::try_from_i128_with_scale((count + offset).checked_mul(step.mantissa())?, step.scale()).ok()
    };
    Some([multiple(-1)?, multiple(0)?, multiple(1)?, multiple(2)?])
}

/// The least common multiple. Failing that, a whole step is kept, since integer keys rely on it.
fn common_step(a: Option<Decimal>, b: Option<Decimal>) -> Option<Decimal> {
    let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
    number::least_common_multiple(a, b).or(Some(if a.is_integer() { a } else { b }))
}

/// Numbers, or dates as day numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ordered {
    /// Sorted, and apart from each other.
    pub intervals: Vec<Interval>,
    /// Every member is a multiple of this.
    pub step: Option<Decimal>,
    pub is_date: bool,
    /// Set if the members are times or durations.
    pub unit: Option<Unit>,
    /// Set if the members are times that all have an offset, or that all have none.
    pub clock: Option<Clock>,
}

impl Ordered {
    /// The most decimal places that a member has.
    pub fn places(&self) -> Option<u32> {
        let of_point = |part: &Interval| (part.low.at == part.high.at).then(|| part.low.at.normalize().scale());
        let of_points = self.intervals.iter().try_fold(0, |most, part| Some(of_point(part)?.max(most)));
        of_points.or(self.step.map(|step| step.normalize().scale()))
    }

    pub fn numbers() -> Self {
        Self { intervals: vec![Interval::ALL], step: None, is_date: false, unit: None, clock: None }
    }

    pub fn integers() -> Self {
        Self {
            intervals: vec![Interval::closed(i64::MIN.into(), i64::MAX.into())],
            step: Some(Decimal::ONE),
            ..Self::numbers()
        }
    }

    pub fn dates() -> Self {
        let all = Interval::closed(date::to_days(Date::MIN).into(), date::to_days(Date::MAX).into());
        Self { intervals: vec![all], step: Some(Decimal::ONE), is_date: true, ..Self::numbers() }
    }

    pub fn temporals(unit: Unit) -> Self {
        Self::temporals_on(unit, None)
    }

    fn temporals_on(unit: Unit, clock: Option<Clock>) -> Self {
        let (low, high) = unit.bounds(clock);
        let all = Interval { low: Cut::before(low.into()), high: Cut::before(high.into()) };
        Self {
            intervals: vec![all],
            step: (unit == Unit::Months).then_some(Decimal::ONE),
            is_date: false,
            unit: Some(unit),
            clock,
        }
    }

    pub fn contains(&self, value: Decimal) -> bool {
        within(value, &self.intervals, self.step)
    }

    pub fn is_whole(&self) -> bool {
        let is_whole_point = |interval: &Interval| interval.low.at == interval.high.at && interval.low.at.is_integer();
        self.step.is_some_and(|step| step.is_integer()) || self.intervals.iter().all(is_whole_point)
    }

    /// The members that are in any of `intervals`.
    pub fn restrict(&self, intervals: impl IntoIterator<Item = Interval>) -> Self {
        let common = merge(intervals)
            .into_iter()
            .flat_map(|other| self.touching(other).filter_map(move |own| own.intersect(&other)));
        Self { intervals: common.collect(), ..*self }
    }

    fn touching(&self, other: Interval) -> impl Iterator<Item = &Interval> {
        let first = self.intervals.partition_point(|own| own.high <= other.low);
        self.intervals[first..].iter().take_while(move |own| own.low < other.high)
    }

    /// The least interval that holds every member.
    pub fn hull(&self) -> Option<Interval> {
        Some(Interval { low: self.intervals.first()?.low, high: self.intervals.last()?.high })
    }

    /// Whether a cut is only where the type ends, and no bound that a person wrote.
    pub fn is_end(&self, cut: Cut) -> bool {
        if let Some((low, high)) = self.unit.map(|unit| unit.bounds(self.clock)) {
            return cut.at <= low.into() || cut.at >= high.into();
        }
        let far = if self.is_date { date::to_days(Date::MAX) + 1 } else { 1 << 49 };
        let longest_span = date::to_days(Date::MAX) - date::to_days(Date::MIN);
        cut.at.abs() >= far.into()
            || cut.at.abs() == longest_span.into()
            || (self.is_date && cut == Cut::after((far - 1).into()))
    }

    /// A member inside `within` that makes a good example: one at or near a bound.
    pub fn sample(&self, within: Interval) -> Option<Value> {
        let member = self.touching(within).filter_map(|own| own.intersect(&within)).find_map(|part| {
            if !self.is_end(part.low) {
                part.member_from_low(self.step)
            } else if self.is_end(part.high) && part.contains(Decimal::ZERO) {
                Some(Decimal::ZERO)
            } else {
                let mirrored = Interval { low: part.high.mirrored(), high: part.low.mirrored() };
                mirrored.member_from_low(self.step).map(|member| Decimal::ZERO - member)
            }
        });
        member.map(|member| self.value(member.normalize()))
    }

    /// The same for a member at or near the greatest bound that a person wrote.
    pub fn sample_from_top(&self) -> Option<Value> {
        let member = self.intervals.iter().rev().find_map(|part| {
            let mirrored = Interval { low: part.high.mirrored(), high: part.low.mirrored() };
            if !self.is_end(part.high) {
                return mirrored.member_from_low(self.step).map(|member| Decimal::ZERO - member);
            }
            let beyond = Cut::after(self.sample(*part)?.ordinal()?);
            Interval { low: beyond, ..*part }.member_from_low(self.step)
        });
        member.map(|member| self.value(member.normalize())).or_else(|| self.sample(Interval::ALL))
    }

    pub fn value(&self, ordinal: Decimal) -> Value {
        if let Some(unit) = self.unit {
            return Value::from(match self.clock {
                Some(Clock::Local) => Temporal::new(unit, ordinal, None),
                Some(Clock::Zone(zone)) => Temporal::zoned(unit, ordinal, zone),
                Some(Clock::Offset) | None => unit.at(ordinal),
            });
        }
        if self.is_date { number::to_integer(ordinal).and_then(date::from_days).into() } else { ordinal.into() }
    }

    /// An interval as a FEEL test.
    pub fn describe(&self, Interval { low, high }: Interval) -> String {
        let whole_type = match self.unit {
            Some(unit) => Self::temporals_on(unit, self.clock),
            None if self.is_date => Self::dates(),
            None => Self::integers(),
        };
        let all = whole_type.intervals[0];
        let (from, to) = (self.value(low.at), self.value(high.at));
        let (is_lowest, is_highest) =
            (low == all.low || low == Interval::ALL.low, high == all.high || high == Interval::ALL.high);
        match (is_lowest, is_highest) {
            _ if low.at == high.at => from.to_string(),
            (true, true) => "not(null)".to_owned(),
            (true, false) => format!("{} {to}", if high.after { "<=" } else { "<" }),
            (false, true) => format!("{} {from}", if low.after { ">" } else { ">=" }),
            (false, false) => {
                format!("{}{from}..{to}{}", if low.after { '(' } else { '[' }, if high.after { ']' } else { ')' })
            }
        }
    }
}

/// Whether a value is in one of the sorted intervals, and is a multiple of `step`.
#[inline]
pub fn within(value: Decimal, intervals: &[Interval], step: Option<Decimal>) -> bool {
    let candidate = intervals.get(intervals.partition_point(|interval| interval.high.is_below(value)));
    candidate.is_some_and(|interval| interval.low.is_below(value))
        && step.is_none_or(|step| number::is_multiple(value, step))
}

/// Sorts intervals, joining those that touch and dropping the empty ones.
pub fn merge(intervals: impl IntoIterator<Item = Interval>) -> Vec<Interval> {
    let mut merged: Vec<Interval> = intervals.into_iter().filter(|interval| interval.low < interval.high).collect();
    merged.sort_by_key(|interval| interval.low);
    merged.dedup_by(|next, kept| {
        let joins = next.low <= kept.high;
        if joins {
            kept.high = kept.high.max(next.high);
        }
        joins
    });
    merged
}

/// The values of a domain, other than null.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Set {
    Ordered(Ordered),
    /// Booleans, or a closed set of strings.
    Listed(Arc<[Value]>),
    /// Any string.
    Open,
}

impl Set {
    /// That day, and all that follow it.
    pub fn from_day(first: crate::Date) -> Self {
        let low = Cut::before(crate::date::to_days(first).into());
        Self::Ordered(Ordered::dates().restrict([Interval { low, ..Interval::ALL }]))
    }

    pub fn booleans() -> Self {
        Self::Listed([false.into(), true.into()].into())
    }

    pub fn clock(&self) -> Option<Clock> {
        if let Self::Ordered(ordered) = self { ordered.clock } else { None }
    }

    /// The members that are on a clock, if one is given and they are times on none as yet.
    pub fn on_clock(self, clock: Option<Clock>) -> Self {
        match self {
            Self::Ordered(Ordered { unit: Some(unit), .. }) if unit.has_clock() => {
                self.intersect(&Self::Ordered(Ordered::temporals_on(unit, clock)))
            }
            _ => self,
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        match self {
            Self::Ordered(Ordered { clock: Some(clock), .. }) if value.clock() != Some(*clock) => false,
            Self::Ordered(ordered) => value.ordinal().is_some_and(|ordinal| ordered.contains(ordinal)),
            Self::Listed(values) => values.contains(value),
            Self::Open => true,
        }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Ordered(ordered) => ordered.sample(Interval::ALL).is_none(),
            Self::Listed(values) => values.is_empty(),
            Self::Open => false,
        }
    }

    /// The members that are among `values`.
    pub fn only(&self, values: &[Value]) -> Self {
        match self {
            Self::Ordered(ordered) => {
                let points = values.iter().filter_map(Value::ordinal).map(|at| Interval::closed(at, at));
                let clock = crate::feel::clocks::shared(values.iter().map(Value::clock));
                Self::Ordered(ordered.restrict(points)).on_clock(clock)
            }
            _ => self.intersect(&Self::Listed(values.into())),
        }
    }

    /// Holds every common member. It holds more only if the clocks differ, or the steps have no common multiple that fits.
    pub fn intersect(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Ordered(a), Self::Ordered(b)) => {
                let common = a.restrict(b.intervals.iter().copied());
                Self::Ordered(Ordered { step: common_step(a.step, b.step), clock: a.clock.or(b.clock), ..common })
            }
            (Self::Listed(own), Self::Listed(others)) if !Arc::ptr_eq(own, others) => {
                let others: std::collections::HashSet<&Value> = others.iter().collect();
                Self::Listed(own.iter().filter(|value| others.contains(value)).cloned().collect())
            }
            (Self::Open, _) => other.clone(),
            _ => self.clone(),
        }
    }

    /// Holds every member of either, and perhaps more.
    pub fn union(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Ordered(a), Self::Ordered(b)) => {
                let whole = (a.is_whole() && b.is_whole()).then_some(Decimal::ONE);
                let finest = || Decimal::try_new(1, a.places()?.max(b.places()?)).ok().filter(|_| a.unit.is_none());
                let step = if a.step == b.step { a.step.or(whole) } else { whole.or_else(finest) };
                let with_members = [a, b].into_iter().filter(|set| !set.intervals.is_empty());
                let clock = crate::feel::clocks::shared(with_members.map(|set| set.clock));
                let intervals = merge(a.intervals.iter().chain(&b.intervals).copied());
                Self::Ordered(Ordered { intervals, step, clock, ..*a })
            }
            (Self::Listed(a), Self::Listed(b)) => {
                let mut seen = std::collections::HashSet::new();
                Self::Listed(a.iter().chain(b.iter()).filter(|value| seen.insert(*value)).cloned().collect())
            }
            _ => Self::Open,
        }
    }

    /// True only if every member is certainly in `other`.
    pub fn is_subset(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Ordered(a), Self::Ordered(b)) => {
                let on_step = |step| {
                    let is_multiple = |own| number::is_multiple(own, step);
                    let is_on_it = |part: &Interval| part.low.at == part.high.at && is_multiple(part.low.at);
                    a.step.is_some_and(is_multiple) || a.intervals.iter().all(is_on_it)
                };
                let edges =
                    std::iter::once(Interval::ALL.low).chain(b.intervals.iter().flat_map(|part| [part.low, part.high]));
                let edges: Vec<Cut> = edges.chain([Interval::ALL.high]).collect();
                let mut holes = edges.chunks(2).map(|pair| Interval { low: pair[0], high: pair[1] });
                let is_on_clock = b.clock.is_none() || a.clock == b.clock;
                is_on_clock && b.step.is_none_or(on_step) && holes.all(|hole| a.sample(hole).is_none())
            }
            (Self::Listed(own), Self::Listed(_)) => {
                matches!(self.intersect(other), Self::Listed(common) if common.len() == own.len())
            }
            (_, other) => *other == Self::Open,
        }
    }

    /// Every member, if they can be listed.
    pub fn members(&self) -> Option<Vec<Value>> {
        match self {
            Self::Listed(values) => Some(values.to_vec()),
            Self::Ordered(ordered) => ordered
                .intervals
                .iter()
                .map(|part| (part.low.at == part.high.at).then(|| ordered.value(part.low.at)))
                .collect(),
            Self::Open => None,
        }
    }
}

/// Completes "it must be ...".
impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Open => f.write_str("a string"),
            Self::Listed(values) => write!(f, "one of {}", text::list(values.iter())),
            Self::Ordered(ordered) => {
                match ordered.step {
                    _ if ordered.is_date => f.write_str("a date"),
                    _ if ordered.unit.is_some() => f.write_str(ordered.unit.map_or("", Unit::description)),
                    Some(step) if step == Decimal::ONE => f.write_str("an integer"),
                    Some(step) => write!(f, "a multiple of {step}"),
                    None => f.write_str("a number"),
                }?;
                if let Some((unit, clock)) = ordered.unit.zip(ordered.clock) {
                    write!(f, " with {}", clock.description())?;
                    if !matches!(clock, Clock::Zone(_)) {
                        write!(f, " (written like \"{}\")", unit.example_on(clock))?;
                    }
                }
                match text::list(ordered.intervals.iter().map(|part| ordered.describe(*part))) {
                    tests if tests == "not(null)" => Ok(()),
                    tests => write!(f, " that is {}{tests}", if tests.starts_with(['<', '>']) { "" } else { "in " }),
                }
            }
        }
    }
}
