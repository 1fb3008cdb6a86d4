//! Constants as Rust.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use spine_core::Decimal;
use spine_core::domain::{Cut, Set};
use spine_core::temporal::{Clock, Temporal};
use spine_core::value::Value;

/// With separators where clippy asks for them.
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

pub fn decimal(value: Decimal) -> TokenStream {
    let (mantissa, scale) = (integer(value.mantissa()), integer(value.scale()));
    quote!(rt::decimal(#mantissa, #scale))
}

/// A value as expressions handle it: a `Decimal`, a `bool`, a `&str` or a `Date`.
pub fn operand(value: &Value) -> TokenStream {
    match value {
        Value::Boolean(value) => quote!(#value),
        Value::Number(value) => decimal(*value),
        Value::String(text) => {
            let text = &**text;
            quote!(#text)
        }
        Value::Date(day) => {
            let [year, month, day] = [day.year(), day.month().into(), day.day().into()].map(integer);
            quote!(rt::Date::constant(#year, #month, #day))
        }
        Value::Temporal(Temporal { unit, amount, offset }) => {
            let (unit, amount) = (format_ident!("{unit:?}"), decimal(*amount));
            let offset = offset.map(integer).map_or(quote!(None), |offset| quote!(Some(#offset)));
            quote!(rt::temporal(rt::Unit::#unit, #amount, #offset))
        }
        _ => quote!(None),
    }
}

pub fn cut(cut: Cut) -> TokenStream {
    let at = decimal(cut.at);
    if cut.after { quote!(rt::Cut::after(#at)) } else { quote!(rt::Cut::before(#at)) }
}

/// Whether the operand named `value` is in a set.
pub fn is_in(set: &Set) -> TokenStream {
    match set {
        Set::Ordered(ordered) => {
            let intervals = ordered.intervals.iter().map(|interval| {
                let (low, high) = (cut(interval.low), cut(interval.high));
                quote!(rt::Interval { low: #low, high: #high })
            });
            let step =
                ordered.step.filter(|_| !ordered.is_date).map(decimal).map_or(quote!(None), |step| quote!(Some(#step)));
            let place = match (ordered.is_date, ordered.unit) {
                (true, _) => quote!(rt::day_number(value).into()),
                (_, Some(_)) => quote!(value.amount),
                _ => quote!(value),
            };
            let is_on_clock = ordered.clock.map(|clock| match clock {
                Clock::Local => quote!(value.offset.is_none() &&),
                Clock::Offset => quote!(value.offset.is_some() &&),
            });
            quote!(#is_on_clock rt::within(#place, const { &[#(#intervals),*] }, #step))
        }
        Set::Listed(values) => {
            let values = values.iter().map(operand);
            quote!([#(#values),*].contains(&value))
        }
        Set::Open => quote!(true),
    }
}
