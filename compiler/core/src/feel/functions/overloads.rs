//! The overloads of each builtin that takes scalars, or lists of one scalar type.
//!
//! The checker, type inference, the interpreter and the emitter all read this one table.

use super::operation::ops;
use super::{Builtin, Function, Operation, Parameter};
use crate::feel::expr::Type;
use crate::feel::ops::Failure;
use crate::scaled::Number;
use crate::temporal::Temporal;
use crate::value::Value;
use crate::{Date, Decimal};

/// A Rust type that a value of the right type can be read as.
pub trait Argument<'a>: Sized {
    fn take(value: &'a Value) -> Option<Self>;
}

macro_rules! arguments {
    ($($rust:ty: $pattern:pat => $taken:expr,)*) => {$(
        impl<'a> Argument<'a> for $rust {
            #[inline]
            fn take(value: &'a Value) -> Option<Self> {
                if let $pattern = value { Some($taken) } else { None }
            }
        }
    )*};
}

arguments! {
    bool: Value::Boolean(value) => *value,
    Decimal: Value::Number(value) => *value,
    Number: Value::Number(value) => Number::of(*value),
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
    ($temporal:tt) => { Temporal };
}

macro_rules! parameter {
    ([$item:ident]) => {
        Parameter { item: Type::$item, is_list: true }
    };
    // In brackets of this kind, a time is on any clock, whichever the other arguments are on.
    (($item:ident)) => {
        parameter!($item)
    };
    ($item:ident) => {
        Parameter { item: Type::$item, is_list: false }
    };
}

/// How many times or date-times a parameter holds. A list counts as two.
#[rustfmt::skip]
macro_rules! times {
    ([$item:ident]) => { times!($item) + times!($item) };
    (Time) => { 1 };
    (DateTime) => { 1 };
    ($other:tt) => { 0 };
}

macro_rules! functions {
    (@result fallible $call:expr) => { $call? };
    (@result total $call:expr) => { $call };
    (@fallible fallible) => { true };
    (@fallible total) => { false };
    ($($builtin:ident $kind:ident $operation:ident($($parameter:tt),*) -> $result:ident;)*) => {
        /// Where several overloads fit, the first wins.
        pub(super) static FUNCTIONS: &[Function] = &[$(Function {
            builtin: Builtin::$builtin,
            operation: Operation::$operation,
            parameters: &[$(parameter!($parameter)),*],
            result: Type::$result,
            fallible: functions!(@fallible $kind),
            compares_times: 0 $(+ times!($parameter))* > 1,
            apply: |values| {
                let mut values = values.iter().copied();
                let called = ops::$operation($(values.next().and_then(<rust_type!($parameter)>::take).ok_or(Failure::Mistyped)?),*);
                Ok(functions!(@result $kind called).into())
            },
        }),*];
    };
}

functions! {
    Plus fallible Add(Number, Number) -> Number;
    Plus fallible Add(Days, Days) -> Days;
    Plus fallible Add(Days, Number) -> Days;
    Plus fallible Add(Number, Days) -> Days;
    Plus fallible Concatenate(String, String) -> String;
    Plus fallible Later(Months, Months) -> Months;
    Plus fallible Later(Duration, Duration) -> Duration;
    Plus fallible Later(DateTime, Duration) -> DateTime;
    Plus fallible Later(DateTime, Months) -> DateTime;
    Plus fallible Later(Time, Duration) -> Time;
    Plus fallible LaterBy(Duration, DateTime) -> DateTime;
    Plus fallible LaterBy(Months, DateTime) -> DateTime;
    Plus fallible LaterBy(Duration, Time) -> Time;
    Plus fallible AddDays(Date, Days) -> Date;
    Plus fallible AddMonths(Date, Months) -> Date;
    Plus fallible AddDuration(Date, Duration) -> Date;
    Plus fallible DaysAfter(Days, Date) -> Date;
    Plus fallible MonthsAfter(Months, Date) -> Date;
    Minus fallible Subtract(Number, Number) -> Number;
    Minus total DaysBetween(Date, Date) -> Days;
    Minus fallible Subtract(Days, Days) -> Days;
    Minus fallible Subtract(Days, Number) -> Days;
    Minus fallible Subtract(Number, Days) -> Days;
    Minus fallible Earlier(Months, Months) -> Months;
    Minus fallible Earlier(Duration, Duration) -> Duration;
    Minus fallible Earlier(DateTime, Duration) -> DateTime;
    Minus fallible Earlier(DateTime, Months) -> DateTime;
    Minus fallible Earlier(Time, Duration) -> Time;
    Minus fallible Between(DateTime, DateTime) -> Duration;
    Minus fallible Between(Time, Time) -> Duration;
    Minus fallible SubtractDays(Date, Days) -> Date;
    Minus fallible SubtractMonths(Date, Months) -> Date;
    Minus fallible SubtractDuration(Date, Duration) -> Date;
    Minus total Negate(Number) -> Number;
    Minus total Negate(Days) -> Days;
    Minus fallible Reversed(Months) -> Months;
    Minus fallible Reversed(Duration) -> Duration;
    Times fallible Multiply(Number, Number) -> Number;
    Times fallible Multiply(Number, Days) -> Days;
    Times fallible Multiply(Days, Number) -> Days;
    Times fallible TimesMonths(Number, Months) -> Months;
    Times fallible Times(Number, Duration) -> Duration;
    Times fallible MonthsScaled(Months, Number) -> Months;
    Times fallible Scaled(Duration, Number) -> Duration;
    DividedBy fallible Divide(Number, Number) -> Number;
    DividedBy fallible Divide(Days, Number) -> Days;
    DividedBy fallible MonthsDivided(Months, Number) -> Months;
    DividedBy fallible Ratio(Months, Months) -> Number;
    DividedBy fallible Divide(Days, Days) -> Number;
    DividedBy fallible Ratio(Duration, Duration) -> Number;
    DividedBy fallible Divided(Duration, Number) -> Duration;
    Power fallible Power(Number, Number) -> Number;
    Compare total Compare(Number, Number) -> Number;
    Compare total Compare(String, String) -> Number;
    Compare total Compare(Date, Date) -> Number;
    Compare total Compare(Time, Time) -> Number;
    Compare total Compare(DateTime, DateTime) -> Number;
    Compare total Compare(Duration, Duration) -> Number;
    Compare total Compare(Months, Months) -> Number;
    DaysAsDuration fallible DaysAsDuration(Days) -> Duration;
    Not total Not(Boolean) -> Boolean;
    Abs total Abs(Number) -> Number;
    Abs total Abs(Days) -> Days;
    Floor total Floor(Number) -> Number;
    Ceiling total Ceiling(Number) -> Number;
    Decimal fallible Decimal(Number, Number) -> Number;
    Date fallible ParseDate(String) -> Date;
    Date fallible MakeDate(Number, Number, Number) -> Date;
    Sum fallible Sum([Number]) -> Number;
    Min fallible Min([Number]) -> Number;
    Min fallible Min([Days]) -> Days;
    Min fallible Min([Date]) -> Date;
    Max fallible Max([Number]) -> Number;
    Max fallible Max([Days]) -> Days;
    Max fallible Max([Date]) -> Date;
    Any total Any([Boolean]) -> Boolean;
    All total All([Boolean]) -> Boolean;
    Contains total Contains(String, String) -> Boolean;
    StartsWith total StartsWith(String, String) -> Boolean;
    EndsWith total EndsWith(String, String) -> Boolean;
    StringLength total StringLength(String) -> Number;
    Substring fallible SubstringFrom(String, Number) -> String;
    Substring fallible Substring(String, Number, Number) -> String;
    SubstringBefore total SubstringBefore(String, String) -> String;
    SubstringAfter total SubstringAfter(String, String) -> String;
    UpperCase total UpperCase(String) -> String;
    LowerCase total LowerCase(String) -> String;
    Trim total Trim(String) -> String;
    Matches fallible Matches(String, String) -> Boolean;
    Matches fallible MatchesWith(String, String, String) -> Boolean;
    Replace fallible Replace(String, String, String) -> String;
    Replace fallible ReplaceWith(String, String, String, String) -> String;
    StringJoin fallible Join([String]) -> String;
    StringJoin fallible JoinWith([String], String) -> String;
    Number fallible ParseNumber(String) -> Number;
    Number fallible ParseGrouped(String, String, String) -> Number;
    Abs fallible Size(Duration) -> Duration;
    Abs fallible Size(Months) -> Months;
    Floor fallible FloorTo(Number, Number) -> Number;
    Ceiling fallible CeilingTo(Number, Number) -> Number;
    RoundUp fallible RoundUp(Number, Number) -> Number;
    RoundDown fallible RoundDown(Number, Number) -> Number;
    RoundHalfUp fallible RoundHalfUp(Number, Number) -> Number;
    RoundHalfDown fallible RoundHalfDown(Number, Number) -> Number;
    Modulo fallible Modulo(Number, Number) -> Number;
    ModuloOfLanguage1 fallible ModuloOfLanguage1(Number, Number) -> Number;
    TimesOfLanguage1 fallible Times(Number, Months) -> Months;
    TimesOfLanguage1 fallible Scaled(Months, Number) -> Months;
    DividedByOfLanguage1 fallible Divided(Months, Number) -> Months;
    FormatNumber fallible FormatNumber(Number, Number) -> String;
    FormatNumber fallible FormatGrouped(Number, Number, String, String) -> String;
    InForce fallible InForce(Date, Date) -> Date;
    Integer fallible Integer(Number) -> Number;
    Sqrt fallible Sqrt(Number) -> Number;
    Exp fallible Exp(Number) -> Number;
    Log fallible Log(Number) -> Number;
    Stddev fallible Stddev([Number]) -> Number;
    Odd fallible Odd(Number) -> Boolean;
    Even fallible Even(Number) -> Boolean;
    Product fallible Product([Number]) -> Number;
    Mean fallible Mean([Number]) -> Number;
    Median fallible Median([Number]) -> Number;
    Min fallible Min([String]) -> String;
    Min fallible Min([Time]) -> Time;
    Min fallible Min([DateTime]) -> DateTime;
    Min fallible Min([Duration]) -> Duration;
    Min fallible Min([Months]) -> Months;
    Max fallible Max([String]) -> String;
    Max fallible Max([Time]) -> Time;
    Max fallible Max([DateTime]) -> DateTime;
    Max fallible Max([Duration]) -> Duration;
    Max fallible Max([Months]) -> Months;
    Date fallible DayOf(DateTime) -> Date;
    Time fallible ParseTime(String) -> Time;
    Time total TimeOf(DateTime) -> Time;
    Time fallible MakeTime(Number, Number, Number) -> Time;
    DateAndTime fallible ParseDateTime(String) -> DateTime;
    DateAndTime fallible OnDay(Date, Time) -> DateTime;
    Time fallible MakeTimeAt(Number, Number, Number, Duration) -> Time;
    DateAndTime fallible OnDayAt(Date, Time, String) -> DateTime;
    DateAndTime fallible SeenAt(DateTime, String) -> DateTime;
    TimeOfLanguage1 fallible ParseTimeOfLanguage1(String) -> Time;
    DateAndTimeOfLanguage1 fallible ParseDateTimeOfLanguage1(String) -> DateTime;
    ParseDuration fallible ParseDuration(String) -> Duration;
    ParseDuration fallible ParseMonths(String) -> Months;
    ZonedTime total ZonedTimeOf(DateTime) -> Time;
    Placed fallible Placed(Time, (Time)) -> Time;
    Identical total AreIdentical(Time, (Time)) -> Boolean;
    Identical total AreIdentical(DateTime, (DateTime)) -> Boolean;
    HasOffset total HasOffset(DateTime) -> Boolean;
    HasOffset total HasOffset(Time) -> Boolean;
    TimeOffset total OffsetOf(DateTime) -> Duration;
    TimeOffset total OffsetOf(Time) -> Duration;
    Timezone total ZoneOf(DateTime) -> String;
    Timezone total ZoneOf(Time) -> String;
    YearsAndMonthsDuration fallible MonthsBetween(Date, Date) -> Months;
    DayOfWeek total DayOfWeek(Date) -> String;
    DayOfYear total DayOfYear(Date) -> Number;
    WeekOfYear total WeekOfYear(Date) -> Number;
    MonthOfYear total MonthOfYear(Date) -> String;
    Year total Year(Date) -> Number;
    Month total Month(Date) -> Number;
    Day total Day(Date) -> Number;
    Weekday total Weekday(Date) -> Number;
    Hour total Hours(DateTime) -> Number;
    Hour total Hours(Time) -> Number;
    Minute total Minutes(DateTime) -> Number;
    Minute total Minutes(Time) -> Number;
    Second total Seconds(DateTime) -> Number;
    Second total Seconds(Time) -> Number;
    Days total Days(Duration) -> Number;
    Hours total Hours(Duration) -> Number;
    Minutes total Minutes(Duration) -> Number;
    Seconds total Seconds(Duration) -> Number;
    Years total Years(Months) -> Number;
    Months total Months(Months) -> Number;
}
