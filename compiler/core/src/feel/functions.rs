//! The signature of every operator and function.
//!
//! The checker, type inference, the interpreter and the emitter all read this one table.

use std::fmt;

use super::expr::Type;
use super::ops::{self, Failure};
use crate::temporal::Temporal;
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

    /// With `loosely`, days stand for numbers or durations, and a date-time for its date.
    pub fn accepts(&self, ty: &Type, loosely: bool) -> bool {
        let (item, is_list) = match ty {
            Type::List(item) => (&**item, true),
            _ => (ty, false),
        };
        let stands_for = matches!((item, &self.item), (Type::Days, Type::Number))
            || (!is_list && matches!((item, &self.item), (Type::Days, Type::Duration) | (Type::DateTime, Type::Date)));
        is_list == self.is_list && (*item == self.item || *item == Type::Null || (loosely && stands_for))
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

/// Gives -1, 0 or 1. It has no spelling in FEEL: cells that read other values are made of it.
pub const COMPARE: &str = "<=>";

pub fn by_rust_name(name: &str) -> Option<&'static Function> {
    FUNCTIONS.iter().find(|function| function.rust == name)
}

/// Whether `value.name` is a function of a date, a time or a duration.
pub fn is_property(name: &str) -> bool {
    FUNCTIONS.iter().any(|function| function.feel.strip_prefix('.') == Some(name))
}

/// Whether `f(a, b)` means `f([a, b])`.
pub fn gathers_arguments(name: &str) -> bool {
    name != "string join"
        && overloads(name)
            .next()
            .is_some_and(|function| matches!(function.parameters, [Parameter { is_list: true, .. }]))
}

/// Every function by name, with those that the checker handles itself.
pub fn names() -> Vec<&'static str> {
    let named = FUNCTIONS
        .iter()
        .map(|function| function.feel)
        .chain(super::lists::ALL.iter().map(|function| function.feel))
        .filter(|name| name.starts_with(char::is_alphabetic));
    let mut names: Vec<_> = named.chain(["count", "duration", "list contains", "sort"]).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// A Rust type that a value of the right type can be read as.
pub trait Argument<'a>: Sized {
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
    Temporal: Value::Temporal(value) => *value,
    &'a str: Value::String(value) => value,
}

impl<'a, T: Argument<'a>> Argument<'a> for Vec<T> {
    fn take(value: &'a Value) -> Option<Self> {
        if let Value::List(items) = value { items.iter().map(T::take).collect() } else { None }
    }
}

impl<'a, T: Argument<'a>> Argument<'a> for Option<T> {
    fn take(value: &'a Value) -> Option<Self> {
        if value.is_null() { Some(None) } else { T::take(value).map(Some) }
    }
}

macro_rules! rust_type {
    ([$item:ident]) => { Vec<rust_type!($item)> };
    (Boolean) => { bool };
    (String) => { &str };
    (Date) => { Date };
    (Number) => { Decimal };
    (Days) => { Decimal };
    ($temporal:ident) => { Temporal };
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
    "+" fallible concatenate(String, String) -> String;
    "+" fallible later(Months, Months) -> Months;
    "+" fallible later(Duration, Duration) -> Duration;
    "+" fallible later(DateTime, Duration) -> DateTime;
    "+" fallible later(DateTime, Months) -> DateTime;
    "+" fallible later(Time, Duration) -> Time;
    "+" fallible later_by(Duration, DateTime) -> DateTime;
    "+" fallible later_by(Months, DateTime) -> DateTime;
    "+" fallible later_by(Duration, Time) -> Time;
    "+" fallible add_days(Date, Days) -> Date;
    "+" fallible add_months(Date, Months) -> Date;
    "+" fallible add_duration(Date, Duration) -> Date;
    "+" fallible days_after(Days, Date) -> Date;
    "+" fallible months_after(Months, Date) -> Date;
    "-" fallible subtract(Number, Number) -> Number;
    "-" total days_between(Date, Date) -> Days;
    "-" fallible subtract(Days, Days) -> Days;
    "-" fallible subtract(Days, Number) -> Days;
    "-" fallible subtract(Number, Days) -> Days;
    "-" fallible earlier(Months, Months) -> Months;
    "-" fallible earlier(Duration, Duration) -> Duration;
    "-" fallible earlier(DateTime, Duration) -> DateTime;
    "-" fallible earlier(DateTime, Months) -> DateTime;
    "-" fallible earlier(Time, Duration) -> Time;
    "-" fallible between(DateTime, DateTime) -> Duration;
    "-" fallible between(Time, Time) -> Duration;
    "-" fallible subtract_days(Date, Days) -> Date;
    "-" fallible subtract_months(Date, Months) -> Date;
    "-" fallible subtract_duration(Date, Duration) -> Date;
    "-" total negate(Number) -> Number;
    "-" total negate(Days) -> Days;
    "-" fallible reversed(Months) -> Months;
    "-" fallible reversed(Duration) -> Duration;
    "*" fallible multiply(Number, Number) -> Number;
    "*" fallible multiply(Number, Days) -> Days;
    "*" fallible multiply(Days, Number) -> Days;
    "*" fallible times(Number, Months) -> Months;
    "*" fallible times(Number, Duration) -> Duration;
    "*" fallible scaled(Months, Number) -> Months;
    "*" fallible scaled(Duration, Number) -> Duration;
    "/" fallible divide(Number, Number) -> Number;
    "/" fallible divide(Days, Number) -> Days;
    "/" fallible divided(Months, Number) -> Months;
    "/" fallible ratio(Months, Months) -> Number;
    "/" fallible divide(Days, Days) -> Number;
    "/" fallible ratio(Duration, Duration) -> Number;
    "/" fallible divided(Duration, Number) -> Duration;
    "**" fallible power(Number, Number) -> Number;
    "<=>" total compare(Number, Number) -> Number;
    "<=>" total compare(String, String) -> Number;
    "<=>" total compare(Date, Date) -> Number;
    "<=>" total compare(Time, Time) -> Number;
    "<=>" total compare(DateTime, DateTime) -> Number;
    "<=>" total compare(Duration, Duration) -> Number;
    "<=>" total compare(Months, Months) -> Number;
    "(days)" fallible days_as_duration(Days) -> Duration;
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
    "substring" fallible substring_from(String, Number) -> String;
    "substring" fallible substring(String, Number, Number) -> String;
    "substring before" total substring_before(String, String) -> String;
    "substring after" total substring_after(String, String) -> String;
    "upper case" total upper_case(String) -> String;
    "lower case" total lower_case(String) -> String;
    "trim" total trim(String) -> String;
    "matches" fallible matches(String, String) -> Boolean;
    "matches" fallible matches_with(String, String, String) -> Boolean;
    "replace" fallible replace(String, String, String) -> String;
    "replace" fallible replace_with(String, String, String, String) -> String;
    "string join" fallible join([String]) -> String;
    "string join" fallible join_with([String], String) -> String;
    "number" fallible parse_number(String) -> Number;
    "number" fallible parse_grouped(String, String, String) -> Number;
    "abs" fallible size(Duration) -> Duration;
    "abs" fallible size(Months) -> Months;
    "floor" fallible floor_to(Number, Number) -> Number;
    "ceiling" fallible ceiling_to(Number, Number) -> Number;
    "round up" fallible round_up(Number, Number) -> Number;
    "round down" fallible round_down(Number, Number) -> Number;
    "round half up" fallible round_half_up(Number, Number) -> Number;
    "round half down" fallible round_half_down(Number, Number) -> Number;
    "modulo" fallible modulo(Number, Number) -> Number;
    "(modulo)" fallible modulo_of_language_1(Number, Number) -> Number;
    "sqrt" fallible sqrt(Number) -> Number;
    "odd" fallible odd(Number) -> Boolean;
    "even" fallible even(Number) -> Boolean;
    "product" fallible product([Number]) -> Number;
    "mean" fallible mean([Number]) -> Number;
    "median" fallible median([Number]) -> Number;
    "min" fallible min([String]) -> String;
    "min" fallible min([Time]) -> Time;
    "min" fallible min([DateTime]) -> DateTime;
    "min" fallible min([Duration]) -> Duration;
    "min" fallible min([Months]) -> Months;
    "max" fallible max([String]) -> String;
    "max" fallible max([Time]) -> Time;
    "max" fallible max([DateTime]) -> DateTime;
    "max" fallible max([Duration]) -> Duration;
    "max" fallible max([Months]) -> Months;
    "date" fallible day_of(DateTime) -> Date;
    "time" fallible parse_time(String) -> Time;
    "time" total time_of(DateTime) -> Time;
    "time" fallible make_time(Number, Number, Number) -> Time;
    "date and time" fallible parse_date_time(String) -> DateTime;
    "date and time" fallible on_day(Date, Time) -> DateTime;
    "years and months duration" fallible months_between(Date, Date) -> Months;
    "day of week" total day_of_week(Date) -> String;
    "day of year" total day_of_year(Date) -> Number;
    "week of year" total week_of_year(Date) -> Number;
    "month of year" total month_of_year(Date) -> String;
    ".year" total year(Date) -> Number;
    ".month" total month(Date) -> Number;
    ".day" total day(Date) -> Number;
    ".weekday" total weekday(Date) -> Number;
    ".hour" total hours(DateTime) -> Number;
    ".hour" total hours(Time) -> Number;
    ".minute" total minutes(DateTime) -> Number;
    ".minute" total minutes(Time) -> Number;
    ".second" total seconds(DateTime) -> Number;
    ".second" total seconds(Time) -> Number;
    ".days" total days(Duration) -> Number;
    ".hours" total hours(Duration) -> Number;
    ".minutes" total minutes(Duration) -> Number;
    ".seconds" total seconds(Duration) -> Number;
    ".years" total years(Months) -> Number;
    ".months" total months(Months) -> Number;
}
