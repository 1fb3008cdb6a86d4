//! The Rust functions that FEEL's come down to. Proofs, plans and the emitter tell calls apart by these.

macro_rules! operations {
    ($(#[$doc:meta])* $name:ident in $module:ident: $($variant:ident $rust:ident,)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($variant),*
        }

        impl $name {
            pub fn rust_name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($rust)),*
                }
            }
        }

        /// Each function under its variant's name. One that no overload calls is an unused import.
        pub(in crate::feel) mod $module {
            $(pub(in crate::feel) use crate::feel::$module::$rust as $variant;)*
        }
    };
}

operations! {
    /// A function in [`ops`](crate::feel::ops), which takes and gives Rust's own types.
    Operation in ops:
    Add add, Concatenate concatenate, Later later, LaterBy later_by, AddDays add_days,
    AddMonths add_months, AddDuration add_duration, DaysAfter days_after, MonthsAfter months_after,
    Subtract subtract, DaysBetween days_between, Earlier earlier, Between between,
    SubtractDays subtract_days, SubtractMonths subtract_months, SubtractDuration subtract_duration,
    Negate negate, Reversed reversed, Multiply multiply, Times times, Scaled scaled, Divide divide,
    Divided divided, Ratio ratio, Power power, Compare compare, DaysAsDuration days_as_duration,
    Not not, Abs abs, Floor floor, Ceiling ceiling, Decimal decimal, ParseDate parse_date,
    MakeDate make_date, Sum sum, Min min, Max max, Any any, All all, Contains contains,
    StartsWith starts_with, EndsWith ends_with, StringLength string_length,
    SubstringFrom substring_from, Substring substring, SubstringBefore substring_before,
    SubstringAfter substring_after, UpperCase upper_case, LowerCase lower_case, Trim trim,
    Matches matches, MatchesWith matches_with, Replace replace, ReplaceWith replace_with, Join join,
    JoinWith join_with, ParseNumber parse_number, ParseGrouped parse_grouped, Size size,
    FloorTo floor_to, CeilingTo ceiling_to, RoundUp round_up, RoundDown round_down,
    RoundHalfUp round_half_up, RoundHalfDown round_half_down, Modulo modulo,
    ModuloOfLanguage1 modulo_of_language_1, Sqrt sqrt, Odd odd, Even even, Product product,
    Mean mean, Median median, DayOf day_of, ParseTime parse_time, TimeOf time_of,
    MakeTime make_time, ParseDateTime parse_date_time, OnDay on_day, MonthsBetween months_between,
    DayOfWeek day_of_week, DayOfYear day_of_year, WeekOfYear week_of_year,
    MonthOfYear month_of_year, Year year, Month month, Day day, Weekday weekday, Hours hours,
    Minutes minutes, Seconds seconds, Days days, Years years, Months months,
    TimesMonths times_months, MonthsScaled months_scaled, MonthsDivided months_divided,
    FormatNumber format_number, FormatGrouped format_grouped, InForce in_force, Integer integer,
    Exp exp, Log log, Stddev stddev, ParseTimeOfLanguage1 parse_time_of_language_1,
    ParseDateTimeOfLanguage1 parse_date_time_of_language_1, ParseDuration parse_duration,
    ParseMonths parse_months, ZonedTimeOf zoned_time_of, Placed placed, MakeTimeAt make_time_at,
    OnDayAt on_day_at, SeenAt seen_at, HasOffset has_offset, OffsetOf offset_of, ZoneOf zone_of,
    AreIdentical are_identical,
}

operations! {
    /// A function in [`lists`](crate::feel::lists), which takes and gives values of any type.
    ListOperation in lists:
    Append append, Concatenate concatenate, Union union, Reverse reverse, Flatten flatten,
    Sublist sublist, Remove remove, InsertBefore insert_before, IndexOf index_of, Split split,
    Counted counted, ItemAt item_at, String string, Mode mode, Replace replace,
}
