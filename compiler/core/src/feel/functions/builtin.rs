//! FEEL's operators, functions and properties, as they are written.

macro_rules! builtins {
    ($($variant:ident $name:literal,)*) => {
        /// What a name in a call means. The types of the arguments then choose an overload.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Builtin {
            $($variant),*
        }

        impl Builtin {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }
        }
    };
}

builtins! {
    // Operators.
    Plus "+", Minus "-", Times "*", DividedBy "/", Power "**", Range "..", ItemAt "[]", At "@",

    // Numbers.
    Abs "abs", Floor "floor", Ceiling "ceiling", Decimal "decimal", RoundUp "round up",
    RoundDown "round down", RoundHalfUp "round half up", RoundHalfDown "round half down",
    Modulo "modulo", Sqrt "sqrt", Odd "odd", Even "even", Number "number",
    FormatNumber "format number", Exp "exp", Log "log",

    // Booleans.
    Not "not", Any "any", All "all",

    // Any value.
    GetOrElse "get or else", Is "is",

    // Strings.
    String "string", StringLength "string length", Contains "contains", StartsWith "starts with",
    EndsWith "ends with", Substring "substring", SubstringBefore "substring before",
    SubstringAfter "substring after", UpperCase "upper case", LowerCase "lower case", Trim "trim",
    Matches "matches", Replace "replace", Split "split", StringJoin "string join",

    // Lists.
    Count "count", Sum "sum", Product "product", Min "min", Max "max", Mean "mean", Median "median",
    ListContains "list contains", IndexOf "index of", Sublist "sublist", Append "append",
    Concatenate "concatenate", InsertBefore "insert before", Remove "remove", Reverse "reverse",
    Union "union", DistinctValues "distinct values", Flatten "flatten", Sort "sort",
    Mode "mode", Stddev "stddev", ListReplace "list replace",

    // Contexts.
    GetValue "get value", GetEntries "get entries", Context "context", ContextPut "context put",
    ContextMerge "context merge",

    // Ranges.
    ParseRange "range", Before "before", After "after", Meets "meets", MetBy "met by",
    Overlaps "overlaps", OverlapsBefore "overlaps before", OverlapsAfter "overlaps after",
    Finishes "finishes", FinishedBy "finished by", Includes "includes", During "during",
    Starts "starts", StartedBy "started by", Coincides "coincides",

    // Dates, times and durations.
    Date "date", Time "time", DateAndTime "date and time", Duration "duration",
    YearsAndMonthsDuration "years and months duration", DayOfWeek "day of week",
    DayOfYear "day of year", WeekOfYear "week of year", MonthOfYear "month of year",

    // Properties.
    Year ".year", Month ".month", Day ".day", Weekday ".weekday", Hour ".hour", Minute ".minute",
    Second ".second", Days ".days", Hours ".hours", Minutes ".minutes", Seconds ".seconds",
    Years ".years", Months ".months", TimeOffset ".time offset", Timezone ".timezone",

    // What only the checker writes. `<=>` gives -1, 0 or 1, for cells that read other values.
    Compare "<=>", DaysAsDuration "(days)", InForce "(in force)", Integer "(integer)",
    ModuloOfLanguage1 "(modulo)", TimesOfLanguage1 "(*)", DividedByOfLanguage1 "(/)",
    TimeOfLanguage1 "(time)", DateAndTimeOfLanguage1 "(date and time)", ZonedTime "(zoned time)",
    Placed "(placed)", HasOffset "(has offset)", Identical "(is)", ParseDuration "(duration)",
}

impl Builtin {
    /// What `value.name` is, if the value is a date, a time or a duration.
    pub fn property(name: &str) -> Option<Self> {
        Self::named(&format!(".{name}")).filter(|builtin| builtin.is_property())
    }

    pub fn is_property(self) -> bool {
        self != Self::Range && self.name().starts_with('.')
    }

    /// Whether a library may have a function of this name, which then hides it. These are everyday words.
    pub fn gives_way(self) -> bool {
        self.is_relation()
            || matches!(self, Self::Exp | Self::Log | Self::Mode | Self::Context | Self::ParseRange | Self::Is)
    }

    /// Whether it is called by name, as `f(x)`.
    pub fn is_function(self) -> bool {
        self.name().starts_with(char::is_alphabetic)
    }
}

impl std::fmt::Display for Builtin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
