//! Functions that have no formula here. What one gives is learnt by calling it, one point at a time.

use std::hash::{Hash, Hasher};

use spine_core::date;
use spine_core::feel::expr::Type;
use spine_core::feel::functions::Function;
use spine_core::feel::lists;
use spine_core::feel::ops::Failure;
use spine_core::temporal::{Temporal, Unit};
use spine_core::value::Value;
use spine_core::zone::Zone;

use super::{Lit, Num, Number, Range, Rational, Terms};

/// The zone of a time that has no offset. Those nearer to zero are offsets in minutes. Named zones lie further out:
/// above it for times, which have no offset either, and from its negation down for date-times.
pub const LOCAL: i64 = 24 * 60;
/// A call is made for every way in which its arguments can be chosen, if there are at most so many.
const MOST_WAYS: usize = 256;

/// What a number stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Boolean,
    Number,
    Text,
    Date,
    /// One that has a clock takes two numbers: its amount and its zone.
    Temporal(Unit),
}

#[derive(Clone, Copy, Debug)]
pub enum Applied {
    Function(&'static Function),
    ToText,
}

/// Which number of a call's result. The others are zero where it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Fails,
    Value,
    Zone,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Callee {
    pub applied: Applied,
    pub sorts: Vec<Sort>,
    pub part: Part,
}

impl Applied {
    pub fn name(self) -> &'static str {
        match self {
            Self::Function(function) => function.operation.rust_name(),
            Self::ToText => "string",
        }
    }
}

impl PartialEq for Applied {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Applied {}

impl Hash for Applied {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl Sort {
    /// A type that is no single value counts as text, which can only be told apart.
    pub fn of(ty: &Type) -> Self {
        match ty.split().0 {
            Type::Boolean => Self::Boolean,
            Type::Number | Type::Days => Self::Number,
            Type::Date => Self::Date,
            other => other.unit().map_or(Self::Text, Self::Temporal),
        }
    }

    pub fn has_clock(self) -> bool {
        matches!(self, Self::Temporal(unit) if unit.has_clock())
    }
}

impl Terms {
    /// The number and the zone of a single value.
    pub fn encode(&mut self, value: &Value) -> (Rational, Rational) {
        match value {
            Value::Boolean(truth) => (i64::from(*truth).into(), Rational::ZERO),
            Value::String(text) | Value::Opaque(text) => (self.words.place(text), Rational::ZERO),
            Value::Temporal(time) => {
                let named = time.zone.map(|zone| self.named_zone(time.unit, zone));
                let minutes = time.offset.map_or(LOCAL, |offset| i64::from(offset) / 60);
                (time.amount.into(), named.unwrap_or(minutes).into())
            }
            other => (other.ordinal().unwrap_or_default().into(), Rational::ZERO),
        }
    }

    /// The number that stands for a named zone.
    pub fn named_zone(&mut self, unit: Unit, zone: Zone) -> i64 {
        let place = self.zones.iter().position(|known| *known == zone).unwrap_or_else(|| {
            self.zones.push(zone);
            self.zones.len() - 1
        });
        if unit == Unit::Time { LOCAL + 1 + place as i64 } else { -LOCAL - place as i64 }
    }

    /// The least and the greatest zone that a time or a date-time can have.
    pub fn zone_bounds(&self, unit: Unit) -> (i64, i64) {
        let named = self.zones.len() as i64;
        if unit == Unit::Time { (1 - LOCAL, LOCAL + named) } else { (1 - LOCAL - named, LOCAL) }
    }

    /// `None` if no value has that number.
    pub fn decode(&mut self, sort: Sort, number: &Rational, zone: &Rational) -> Option<Value> {
        Some(match sort {
            Sort::Boolean => (!number.is_zero()).into(),
            Sort::Number => number.to_decimal()?.into(),
            Sort::Text => Value::String(self.words.word(number)?),
            Sort::Date => date::from_days(number.to_integer()?)?.into(),
            Sort::Temporal(unit) => {
                let minutes = zone.to_integer()?;
                if !(1 - LOCAL..=LOCAL).contains(&minutes) {
                    let place = if unit == Unit::Time { minutes - LOCAL - 1 } else { -LOCAL - minutes };
                    let named = *self.zones.get(usize::try_from(place).ok()?)?;
                    return Some(Temporal::zoned(unit, number.to_decimal()?, named)?.into());
                }
                let offset = (unit.has_clock() && minutes != LOCAL).then_some(minutes as i32 * 60);
                Temporal::new(unit, number.to_decimal()?, offset)?.into()
            }
        })
    }

    /// `None` if the arguments are no values, or if the call fails only for the size of its result.
    pub fn apply(&mut self, callee: &Callee, arguments: &[Rational]) -> Option<Rational> {
        let (mut numbers, mut values) = (arguments.iter(), Vec::new());
        for &sort in &callee.sorts {
            let number = numbers.next()?;
            let zone = if sort.has_clock() { numbers.next()? } else { &Rational::ZERO };
            values.push(self.decode(sort, number, zone)?);
        }
        let result = match callee.applied {
            Applied::Function(function) => (function.apply)(&values.iter().collect::<Vec<_>>()),
            Applied::ToText => lists::string(&values),
        };
        let is_for_size = matches!(result, Err(Failure::Overflow | Failure::Underflow | Failure::TooLarge));
        Some(match (callee.part, result) {
            (Part::Fails, result) => i64::from(result.is_err() && !is_for_size).into(),
            (_, Err(_)) => Rational::ZERO,
            (Part::Value, Ok(value)) => self.encode(&value).0,
            (Part::Zone, Ok(value)) => self.encode(&value).1,
        })
    }

    /// The range must hold zero if the call can fail.
    pub fn call(&mut self, callee: Callee, arguments: Vec<Num>, range: Range) -> Num {
        match self.call_each_way(&callee, &arguments) {
            Some(arms) => self.choice(arms),
            None => self.add_number(Number::Call(callee, arguments), range, |_, _| Vec::new()),
        }
    }

    fn call_each_way(&mut self, callee: &Callee, arguments: &[Num]) -> Option<Vec<(Lit, Num)>> {
        let mut ways = vec![(Lit::TRUE, Vec::new())];
        for &argument in arguments {
            let cases = self.cases(argument).filter(|cases| cases.len() * ways.len() <= MOST_WAYS)?;
            let mut longer = Vec::new();
            for (earlier, values) in &ways {
                for (when, value) in &cases {
                    longer.push((self.and(*earlier, *when), [&values[..], std::slice::from_ref(value)].concat()));
                }
            }
            ways = longer;
        }
        let arm = |(when, values): (Lit, Vec<Rational>)| {
            let result = self.apply(callee, &values)?;
            Some((when, self.constant(result)))
        };
        ways.into_iter().map(arm).collect()
    }
}
