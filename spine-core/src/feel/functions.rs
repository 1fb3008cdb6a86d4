//! The signature of every operator and function.
//!
//! The checker, type inference, the interpreter and the emitter all read this one table.

use std::fmt;

use super::expr::Type;
use super::ops::{self, Failure};
use crate::value::Value;
use crate::{Date, Decimal};

pub struct Function {
    pub feel: &'static str,
    /// Its name in [`ops`].
    pub rust: &'static str,
    pub parameters: &'static [Parameter],
    pub result: Type,
    /// Whether the Rust function returns a `Result`.
    pub fallible: bool,
    pub apply: fn(&[&Value]) -> Result<Value, Failure>,
}

pub struct Parameter {
    pub item: Type,
    pub is_list: bool,
}

impl Parameter {
    pub fn ty(&self) -> Type {
        if self.is_list { Type::List(Box::new(self.item.clone())) } else { self.item.clone() }
    }

    /// With `loosely`, days stand for numbers.
    pub fn accepts(&self, ty: &Type, loosely: bool) -> bool {
        let (item, is_list) = match ty {
            Type::List(item) => (&**item, true),
            _ => (ty, false),
        };
        let is_empty_list = is_list && *item == Type::Null;
        is_list == self.is_list
            && (*item == self.item || is_empty_list || (loosely && *item == Type::Days && self.item == Type::Number))
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.rust == other.rust
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.rust)
    }
}

pub fn overloads(name: &str) -> impl Iterator<Item = &'static Function> + Clone {
    FUNCTIONS.iter().filter(move |function| function.feel == name)
}

/// Whether `f(a, b)` means `f([a, b])`.
pub fn gathers_arguments(name: &str) -> bool {
    overloads(name).next().is_some_and(|function| matches!(function.parameters, [Parameter { is_list: true, .. }]))
}

/// Every function by name, with those that the checker handles itself.
pub fn names() -> Vec<&'static str> {
    let named = FUNCTIONS.iter().map(|function| function.feel).filter(|name| name.starts_with(char::is_alphabetic));
    let mut names: Vec<_> = named.chain(["count", "duration", "list contains"]).collect();
    names.sort_unstable();
    names.dedup();
    names
}

trait Argument<'a>: Sized {
    fn take(value: &'a Value) -> Option<Self>;
}

macro_rules! arguments {
    ($($rust:ty: $pattern:pat => $taken:expr,)*) => {$(
        impl<'a> Argument<'a> for $rust {
            fn take(value: &'a Value) -> Option<Self> {
                if let $pattern = value { Some($taken) } else { None }
            }
        }
    )*};
}

arguments! {
    bool: Value::Boolean(value) => *value,
    Decimal: Value::Number(value) => *value,
    Date: Value::Date(value) => *value,
    &'a str: Value::String(value) => value,
}

impl<'a, T: Argument<'a>> Argument<'a> for Vec<T> {
    fn take(value: &'a Value) -> Option<Self> {
        if let Value::List(items) = value { items.iter().map(T::take).collect() } else { None }
    }
}

macro_rules! rust_type {
    ([$item:ident]) => { Vec<rust_type!($item)> };
    (Boolean) => { bool };
    (String) => { &str };
    (Date) => { Date };
    ($number_or_duration:ident) => { Decimal };
}

macro_rules! parameter {
    ([$item:ident]) => {
        Parameter { item: Type::$item, is_list: true }
    };
    ($item:ident) => {
        Parameter { item: Type::$item, is_list: false }
    };
}

macro_rules! functions {
    (@result fallible $call:expr) => { $call? };
    (@result total $call:expr) => { $call };
    (@fallible fallible) => { true };
    (@fallible total) => { false };
    ($($feel:literal $kind:ident $rust:ident($($parameter:tt),*) -> $result:ident;)*) => {
        /// Where several overloads fit, the first wins.
        static FUNCTIONS: &[Function] = &[$(Function {
            feel: $feel,
            rust: stringify!($rust),
            parameters: &[$(parameter!($parameter)),*],
            result: Type::$result,
            fallible: functions!(@fallible $kind),
            apply: |values| {
                let mut values = values.iter().copied();
                let called = ops::$rust($(values.next().and_then(<rust_type!($parameter)>::take).ok_or(Failure::Mistyped)?),*);
                Ok(functions!(@result $kind called).into())
            },
        }),*];
    };
}

functions! {
    "+" fallible add(Number, Number) -> Number;
    "+" fallible add(Days, Days) -> Days;
    "+" fallible add(Days, Number) -> Days;
    "+" fallible add(Number, Days) -> Days;
    "+" fallible add(Months, Months) -> Months;
    "+" fallible add_days(Date, Days) -> Date;
    "+" fallible add_months(Date, Months) -> Date;
    "+" fallible days_after(Days, Date) -> Date;
    "+" fallible months_after(Months, Date) -> Date;
    "-" fallible subtract(Number, Number) -> Number;
    "-" total days_between(Date, Date) -> Days;
    "-" fallible subtract(Days, Days) -> Days;
    "-" fallible subtract(Days, Number) -> Days;
    "-" fallible subtract(Number, Days) -> Days;
    "-" fallible subtract(Months, Months) -> Months;
    "-" fallible subtract_days(Date, Days) -> Date;
    "-" fallible subtract_months(Date, Months) -> Date;
    "-" total negate(Number) -> Number;
    "-" total negate(Days) -> Days;
    "-" total negate(Months) -> Months;
    "*" fallible multiply(Number, Number) -> Number;
    "*" fallible multiply(Number, Days) -> Days;
    "*" fallible multiply(Days, Number) -> Days;
    "*" fallible multiply(Number, Months) -> Months;
    "*" fallible multiply(Months, Number) -> Months;
    "/" fallible divide(Number, Number) -> Number;
    "/" fallible divide(Days, Number) -> Days;
    "/" fallible divide(Months, Months) -> Number;
    "not" total not(Boolean) -> Boolean;
    "abs" total abs(Number) -> Number;
    "abs" total abs(Days) -> Days;
    "floor" total floor(Number) -> Number;
    "ceiling" total ceiling(Number) -> Number;
    "decimal" fallible decimal(Number, Number) -> Number;
    "date" fallible parse_date(String) -> Date;
    "date" fallible make_date(Number, Number, Number) -> Date;
    "sum" fallible sum([Number]) -> Number;
    "min" fallible min([Number]) -> Number;
    "min" fallible min([Days]) -> Days;
    "min" fallible min([Date]) -> Date;
    "max" fallible max([Number]) -> Number;
    "max" fallible max([Days]) -> Days;
    "max" fallible max([Date]) -> Date;
    "any" total any([Boolean]) -> Boolean;
    "all" total all([Boolean]) -> Boolean;
    "contains" total contains(String, String) -> Boolean;
    "starts with" total starts_with(String, String) -> Boolean;
    "ends with" total ends_with(String, String) -> Boolean;
    "string length" total string_length(String) -> Number;
}
