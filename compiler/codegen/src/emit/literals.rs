//! Constants as Rust, and tests against them.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use spine_core::domain::{Cut, Interval, Ordered, Set};
use spine_core::feel::expr::Type;
use spine_core::temporal::{Clock, Temporal};
use spine_core::value::Value;
use spine_core::zone::Zone;
use spine_core::{Date, Decimal, date, number};

/// With more intervals than this, a set is searched.
const FEW_INTERVALS: usize = 4;

/// With separators where it is long.
pub fn integer(value: impl TryInto<i128>) -> TokenStream {
    let value: i128 = value.try_into().unwrap_or_default();
    let magnitude = value.unsigned_abs();
    let mut literal = Literal::u128_unsuffixed(magnitude);
    if magnitude >= 100_000 {
        let digits = magnitude.to_string();
        let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        literal = groups.join("_").parse().unwrap_or(literal);
    }
    if value < 0 { quote!(-#literal) } else { quote!(#literal) }
}

pub fn bytes(bytes: &[u8]) -> Literal {
    Literal::byte_string(bytes)
}

fn digits(value: Decimal) -> TokenStream {
    let literal: Literal = value.abs().to_string().parse().expect("a decimal is written as Rust writes a number");
    if value < Decimal::ZERO { quote!(-#literal) } else { quote!(#literal) }
}

/// As it was written.
pub fn decimal(value: Decimal) -> TokenStream {
    let digits = digits(value);
    quote!(rt::decimal!(#digits))
}

/// In the form that rustc compiles soonest, for a table of many.
pub fn decimal_in_units(value: Decimal) -> TokenStream {
    let (units, scale) = (integer(value.mantissa()), integer(value.scale()));
    quote!(rt::in_units(#units, #scale))
}

pub fn number(value: Decimal) -> TokenStream {
    let digits = digits(value);
    quote!(rt::number!(#digits))
}

pub fn date(day: Date) -> TokenStream {
    let [year, month, day] = [day.year(), day.month().into(), day.day().into()].map(integer);
    quote!(const { rt::Date::constant(#year, #month, #day) })
}

pub fn optional(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

/// A value as expressions handle it: a `Number`, a `bool`, a `&str`, a `Date` or a `Temporal`.
pub fn operand(value: &Value) -> TokenStream {
    match value {
        Value::Boolean(value) => quote!(#value),
        Value::Number(value) => number(*value),
        Value::String(text) => {
            let text = &**text;
            quote!(#text)
        }
        Value::Date(day) => {
            let day = date(*day);
            quote!((#day))
        }
        Value::Temporal(Temporal { unit, amount, offset, zone }) => {
            let (unit, amount, offset) = (format_ident!("{unit:?}"), decimal(*amount), optional(offset.map(integer)));
            let unzoned = quote!(rt::temporal(rt::Unit::#unit, #amount, #offset));
            match zone.map(self::zone) {
                Some(zone) => quote!((rt::Temporal { zone: Some(#zone), ..#unzoned })),
                None => unzoned,
            }
        }
        _ => quote!(None),
    }
}

/// It is no constant expression, since a process numbers its zones as it meets them.
pub fn zone(zone: Zone) -> TokenStream {
    let (name, rules) = (zone.name(), zone.rules());
    quote!(({ static ZONE: rt::EmbeddedZone = rt::EmbeddedZone::new(#name, #rules); ZONE.get() }))
}

/// An operand as an item whose type may be `Optional`.
pub fn in_slot(value: &Value, slot: &Type) -> TokenStream {
    if slot.split().1 { optional((!value.is_null()).then(|| operand(value))) } else { operand(value) }
}

pub fn cut(cut: Cut) -> TokenStream {
    let at = decimal_in_units(cut.at);
    if cut.after { quote!(rt::Cut::after(#at)) } else { quote!(rt::Cut::before(#at)) }
}

/// What a threshold is compared with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Integer,
    /// A `Number` or a `Key`.
    Number,
    Date,
}

impl Subject {
    /// `None` if the type has no such value.
    pub fn threshold(self, at: Decimal) -> Option<TokenStream> {
        match self {
            Self::Integer => number::to_integer(at).map(integer),
            Self::Number => Some(number(at)),
            Self::Date => number::to_integer(at).and_then(date::from_days).map(date),
        }
    }

    pub fn is_above(self, subject: &TokenStream, cut: Cut) -> Option<TokenStream> {
        let at = self.threshold(cut.at)?;
        Some(if cut.after { quote!(#subject > #at) } else { quote!(#subject >= #at) })
    }

    pub fn is_below(self, subject: &TokenStream, cut: Cut) -> Option<TokenStream> {
        let at = self.threshold(cut.at)?;
        Some(if cut.after { quote!(#subject <= #at) } else { quote!(#subject < #at) })
    }

    /// Whether `value` is in any of the intervals. It is certain to be in `all`.
    fn is_in(self, intervals: &[Interval], all: Interval) -> Option<TokenStream> {
        let value = quote!(value);
        let test = |interval: &Interval| {
            let low = if interval.low > all.low { self.is_above(&value, interval.low)? } else { quote!(true) };
            if interval.high >= all.high {
                return Some(low);
            }
            let high = self.is_below(&value, interval.high)?;
            Some(if interval.low > all.low { quote!(#low && #high) } else { high })
        };
        let tests = intervals.iter().map(test).collect::<Option<Vec<_>>>()?;
        (1..=FEW_INTERVALS).contains(&tests.len()).then(|| quote!(#(#tests)||*))
    }
}

/// Whether the operand named `value` is in a set.
pub fn is_in(set: &Set) -> TokenStream {
    match set {
        Set::Ordered(ordered) => compared(ordered).unwrap_or_else(|| searched(ordered)),
        Set::Listed(values) => {
            let values = values.iter().map(operand);
            quote!([#(#values),*].contains(&value))
        }
        Set::Open => quote!(true),
    }
}

fn compared(set: &Ordered) -> Option<TokenStream> {
    if set.unit.is_some() {
        return None;
    }
    if set.is_date {
        return Subject::Date.is_in(&set.intervals, Ordered::dates().intervals[0]);
    }
    let integers = Ordered::integers().intervals[0];
    if set.step == Some(Decimal::ONE)
        && set.hull().is_some_and(|hull| hull.low >= integers.low && hull.high <= integers.high)
        && let Some(test) = Subject::Integer.is_in(&set.intervals, integers)
    {
        return Some(quote!(value.to_integer().is_some_and(|value| #test)));
    }
    let test = Subject::Number.is_in(&set.intervals, Interval::ALL)?;
    Some(match set.step.map(number) {
        Some(step) => quote!((#test) && value.is_multiple_of(#step)),
        None => test,
    })
}

fn searched(set: &Ordered) -> TokenStream {
    let intervals = set.intervals.iter().map(|interval| {
        let (low, high) = (cut(interval.low), cut(interval.high));
        quote!(rt::Interval { low: #low, high: #high })
    });
    let step = optional(set.step.filter(|_| !set.is_date).map(decimal));
    let place = match (set.is_date, set.unit) {
        (true, _) => quote!(rt::day_number(value).into()),
        (_, Some(_)) => quote!(value.amount),
        _ => quote!(value.decimal()),
    };
    let is_on_clock = set.clock.map(|clock| match clock {
        Clock::Local => quote!(value.offset.is_none() && value.zone.is_none() &&),
        Clock::Zone(own) => {
            let own = zone(own);
            quote!(value.clock() == Some(rt::Clock::Zone(#own)) &&)
        }
        Clock::Offset => quote!(value.offset.is_some() &&),
    });
    quote!(#is_on_clock rt::within(#place, const { &[#(#intervals),*] }, #step))
}
