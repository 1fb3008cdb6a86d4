//! The standard's names for the parameters of each function.

use super::Builtin;

impl Builtin {
    /// One list for each way to call it, shortest first. There is none if it takes any number of arguments.
    pub fn parameter_names(self) -> &'static [&'static [&'static str]] {
        use Builtin::*;
        match self {
            Not => &[&["negand"]],
            Date => &[&["from"], &["year", "month", "day"]],
            Time => &[&["from"], &["hour", "minute", "second"], &["hour", "minute", "second", "offset"]],
            DateAndTime => &[&["from"], &["date", "time"], &["date", "timezone"], &["date", "time", "timezone"]],
            Is => &[&["value1", "value2"]],
            Duration | String => &[&["from"]],
            YearsAndMonthsDuration => &[&["from", "to"]],
            DayOfWeek | DayOfYear | MonthOfYear | WeekOfYear => &[&["date"]],
            Abs => &[&["n"]],
            Floor | Ceiling => &[&["n"], &["n", "scale"]],
            Decimal | RoundUp | RoundDown | RoundHalfUp | RoundHalfDown => &[&["n", "scale"]],
            Modulo => &[&["dividend", "divisor"]],
            Sqrt | Odd | Even => &[&["number"]],
            Number => &[&["from"], &["from", "grouping separator", "decimal separator"]],
            FormatNumber => &[&["n", "scale"], &["n", "scale", "grouping separator", "decimal separator"]],
            GetOrElse => &[&["value", "default"]],
            StringLength | UpperCase | LowerCase | Trim => &[&["string"]],
            Substring => &[&["string", "start position"], &["string", "start position", "length"]],
            SubstringBefore | SubstringAfter | Contains | StartsWith | EndsWith => &[&["string", "match"]],
            Matches => &[&["input", "pattern"], &["input", "pattern", "flags"]],
            Replace => &[&["input", "pattern", "replacement"], &["input", "pattern", "replacement", "flags"]],
            Split => &[&["string", "delimiter"]],
            StringJoin => &[&["list"], &["list", "delimiter"]],
            Count | Sum | Mean | Median | Product | Min | Max | All | Any => &[&["list"]],
            Flatten | DistinctValues | Reverse => &[&["list"]],
            ListContains => &[&["list", "element"]],
            Sublist => &[&["list", "start position"], &["list", "start position", "length"]],
            IndexOf => &[&["list", "match"]],
            InsertBefore => &[&["list", "position", "newItem"]],
            Remove => &[&["list", "position"]],
            Exp | Log => &[&["number"]],
            Mode | Stddev => &[&["list"]],
            Sort => &[&["list", "precedes"]],
            ListReplace => &[&["list", "position", "newItem"], &["list", "match", "newItem"]],
            GetValue => &[&["m", "key"]],
            GetEntries => &[&["m"]],
            Context => &[&["entries"]],
            ContextPut => &[&["context", "key", "value"], &["context", "keys", "value"]],
            ContextMerge => &[&["contexts"]],
            ParseRange => &[&["from"]],
            Before | After => &[&["point1", "point2"], &["point", "range"], &["range1", "range2"]],
            Coincides => &[&["point1", "point2"], &["range1", "range2"]],
            Meets | MetBy | Overlaps | OverlapsBefore | OverlapsAfter => &[&["range1", "range2"]],
            Starts | Finishes | During => &[&["point", "range"], &["range1", "range2"]],
            StartedBy | FinishedBy | Includes => &[&["range", "point"], &["range1", "range2"]],
            Append | Concatenate | Union => &[],
            Plus | Minus | Times | DividedBy | Power | Range | ItemAt | At => &[],
            Year | Month | Day | Weekday | Hour | Minute | Second => &[],
            Years | Months | Days | Hours | Minutes | Seconds | TimeOffset | Timezone => &[],
            TimeOfLanguage1 | DateAndTimeOfLanguage1 | ZonedTime | Placed | HasOffset | Identical | ParseDuration => {
                &[]
            }
            Compare | DaysAsDuration | InForce | Integer => &[],
            ModuloOfLanguage1 | TimesOfLanguage1 | DividedByOfLanguage1 => &[],
        }
    }

    /// The parameters, in order, of the first way to call it that has all these names.
    pub fn parameters_with<'a>(self, names: &[&'a str]) -> Option<Vec<&'a str>> {
        // These two take a point and a range either way round, under the same names.
        if matches!(self, Self::Before | Self::After) && names == ["range", "point"] {
            return Some(names.to_vec());
        }
        let mut ways = self.parameter_names().iter();
        ways.find(|parameters| names.iter().all(|name| parameters.contains(name))).map(|parameters| parameters.to_vec())
    }
}
