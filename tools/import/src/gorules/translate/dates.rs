//! Dates: `d()` with its methods, and the older functions, in which a date is a number of seconds.
//!
//! `d()` takes the zone of the machine that ZEN runs on. Here that is UTC.

use super::access::whole;
use super::functions::unknown_function;
use super::needs::mixed;
use super::units::{self, DAY, Unit};
use super::{Fault, Translated, Translator, negative, refused};
use crate::gorules::syntax::Ast;
use crate::gorules::term::{Kind, Op, Term, Type};

const PASS_IT_IN: &str = "compute it first, and pass the result in the request";

impl Translator<'_> {
    pub(super) fn date_function(&mut self, function: &str, arguments: &[Ast]) -> Translated {
        let abbreviated = |name, date: Term| {
            let word = Term::call(name, [day(date)], Kind::Text);
            Term::call("substring", [word, Term::number(1), Term::number(3)], Kind::Text)
        };
        Ok(match (function, arguments) {
            ("d", []) => self.now(),
            ("d", [value]) => self.date_of(value)?,
            ("d", [value, Ast::Text(zone)]) if zone == "UTC" => self.date_of(value)?,
            ("d", [_, _]) => return Err(refused("`d` in a time zone", PASS_IT_IN)),
            ("date", [value]) => self.seconds(value, "unix_time")?,
            ("time", [value]) => self.seconds(value, "seconds_of_day")?,
            ("duration", [Ast::Text(text)]) => {
                Term::number(units::seconds(text).ok_or_else(|| refused("this duration", "write it as in `1h 30m`"))?)
            }
            ("duration", [value]) => {
                let value = self.value(value)?;
                if matches!(value.ty.kind, Kind::Text) {
                    return Err(refused("`duration` of a computed string", "pass a number of seconds"));
                }
                whole(self.needed_as(value, Kind::Number)?)
            }
            ("year", [value]) => property(self.older_date(value)?, "year"),
            ("monthOfYear", [value]) => property(self.older_date(value)?, "month"),
            ("dayOfMonth", [value]) => property(self.older_date(value)?, "day"),
            ("dayOfWeek", [value]) => property(self.older_date(value)?, "weekday"),
            ("dayOfYear", [value]) => Term::call("day of year", [day(self.older_date(value)?)], Kind::Number),
            ("weekOfYear", [value]) => Term::call("week of year", [day(self.older_date(value)?)], Kind::Number),
            ("monthString", [value]) => abbreviated("month of year", self.older_date(value)?),
            ("weekdayString", [value]) => abbreviated("day of week", self.older_date(value)?),
            ("dateString", [value]) => {
                self.differs("`dateString` stops at a fraction of a second, which ZEN writes out");
                units::formatted(&from_seconds(self.seconds(value, "exact_unix_time")?), "%F %T")?
            }
            ("startOf", [value, unit]) => whole_seconds(Unit::of(unit)?.start(self.older_date(value)?)),
            ("endOf", [value, unit]) => match Unit::of(unit)? {
                // ZEN keeps the length of the date's own month.
                Unit::Years => return Err(refused("`endOf` a year", "use `d(...).endOf('year')`")),
                unit => whole_seconds(unit.end(self.older_date(value)?)),
            },
            _ => return Err(unknown_function(function, arguments)),
        })
    }

    pub(super) fn method(&mut self, of: &Ast, method: &str, arguments: &[Ast]) -> Translated {
        let Some(of) = self.known(of, &Kind::Text)? else { return Ok(Term::unknown()) };
        let of = if of.ty.is_declared_date { of } else { self.typed(of, Kind::Date)? };
        let date = self.needed_date(of)?;
        let days_away = |translator: &mut Self, days: i32| {
            day(date.clone()).compare("=", day(DAY.added(translator.now(), Term::number(days))))
        };
        Ok(match (method, arguments) {
            ("add" | "sub", [_] | [_, _]) => self.moved(date, arguments, method == "sub")?,
            ("startOf", [unit]) => Unit::of(unit)?.start(date),
            ("endOf", [unit]) => Unit::of(unit)?.end(date),
            ("diff", [other]) => milliseconds(date).apply("-", milliseconds(self.date_of(other)?)),
            ("diff", [other, unit]) => Unit::of(unit)?.between(self.date_of(other)?, date),
            ("isSame", _) => self.compared(date, "=", arguments)?,
            ("isBefore", _) => self.compared(date, "<", arguments)?,
            ("isAfter", _) => self.compared(date, ">", arguments)?,
            ("isSameOrBefore", _) => self.compared(date, "<=", arguments)?,
            ("isSameOrAfter", _) => self.compared(date, ">=", arguments)?,
            ("year" | "month" | "day" | "weekday" | "hour" | "minute", []) => property(date, method),
            ("second", []) => whole(property(date, method)),
            ("dayOfYear", []) => Term::call("day of year", [day(date)], Kind::Number),
            ("week", []) => Term::call("week of year", [day(date)], Kind::Number),
            ("quarter", []) => {
                Term::call("ceiling", [property(date, "month").apply("/", Term::number(3))], Kind::Number)
            }
            ("timestamp", []) => milliseconds(date),
            ("isLeapYear", []) => Term::call("is_in_leap_year", [date], Kind::Boolean),
            ("isYesterday", []) => days_away(self, -1),
            ("isToday", []) => days_away(self, 0),
            ("isTomorrow", []) => days_away(self, 1),
            // Spine has stopped by now on a date that is not.
            ("isValid", []) => property(date, "month").compare(">", Term::number(0)),
            ("format", []) => units::formatted(&date, "%F %T UTC")?,
            ("format", [Ast::Text(format)]) => units::formatted(&date, format)?,
            ("tz", [Ast::Text(zone)]) if zone == "UTC" => date,
            ("set" | "tz" | "offsetName" | "format", _) => {
                return Err(refused(&format!("this use of `{method}`"), PASS_IT_IN));
            }
            _ => return Err(unknown_function(method, arguments)),
        })
    }

    fn moved(&mut self, date: Term, arguments: &[Ast], is_back: bool) -> Translated {
        let unreadable = || refused("this duration", "give a number and a unit, as in `add(3, 'days')`");
        let amounts = match arguments {
            [amount, unit] => vec![(self.number(amount)?, Unit::of(unit)?)],
            [Ast::Text(text)] => units::amounts(text).ok_or_else(unreadable)?,
            _ => return Err(unreadable()),
        };
        let add =
            |date, (amount, unit): (Term, Unit)| unit.added(date, if is_back { negative(amount) } else { amount });
        Ok(amounts.into_iter().fold(date, add))
    }

    fn compared(&mut self, date: Term, sign: &'static str, arguments: &[Ast]) -> Translated {
        match arguments {
            [other] => Ok(date.compare(sign, self.date_of(other)?)),
            [other, unit] => {
                let unit = Unit::of(unit)?;
                Ok(unit.start(date).compare(sign, unit.start(self.date_of(other)?)))
            }
            _ => Err(Fault::Fails("a comparison of dates takes a date, and perhaps a unit".to_owned())),
        }
    }

    fn now(&mut self) -> Term {
        Term::call("in_utc", [self.facts.read_clock()], Kind::Date)
    }

    fn date_of(&mut self, ast: &Ast) -> Translated {
        let value = self.value(ast)?;
        self.date(value)
    }

    /// What `d` makes of a value.
    pub(super) fn date(&mut self, value: Term) -> Translated {
        if value.as_text().is_none() && (value.ty.nullable || !matches!(value.ty.kind, Kind::Date)) {
            self.differs("dates are in UTC, and Spine stops at one that is null or not valid, where ZEN goes on");
        }
        match &value.ty.kind {
            Kind::Date => Ok(value.present()),
            Kind::Number => Ok(from_seconds(whole(value.present()).apply("/", Term::number(1000)))),
            Kind::Text if value.as_text() == Some("UTC") => Ok(self.now()),
            Kind::Text | Kind::Unknown => {
                self.facts.guess(&value.ty, &Kind::Text);
                Ok(Term::call("instant", [value], Kind::Date))
            }
            Kind::Mixed(_) => Err(mixed(&value)),
            kind => Err(refused(&format!("a date made of {kind}"), "give `d` a string or a number")),
        }
    }

    /// For an operand that ZEN takes as a date, and fails on if it is null.
    pub(super) fn needed_date(&mut self, value: Term) -> Translated {
        let kind = if matches!(value.ty.kind, Kind::Date) { Kind::Date } else { Kind::Text };
        let value = self.needed_as(value, kind)?;
        self.date(value)
    }

    /// `date` or `time`, each of which reads a string with its function of the library.
    fn seconds(&mut self, ast: &Ast, function: &'static str) -> Translated {
        let Some(value) = self.known(ast, &Kind::Text)? else { return Ok(Term::unknown()) };
        let value = if value.as_text() == Some("now") { self.now() } else { value };
        if matches!(value.ty.kind, Kind::Number) {
            return Ok(whole(self.needed_as(value, Kind::Number)?));
        }
        if matches!(value.ty.kind, Kind::Date) {
            let seconds = whole_seconds(self.needed_as(value, Kind::Date)?);
            let of_day = Term::call("modulo", [seconds.clone(), Term::number(86_400)], Kind::Number);
            return Ok(if function == "seconds_of_day" { of_day } else { seconds });
        }
        if value.as_text().is_none() {
            self.stops("the string is no date or time");
        }
        Ok(Term::call(function, [self.needed_as(value, Kind::Text)?], Kind::Number))
    }

    fn older_date(&mut self, ast: &Ast) -> Translated {
        self.seconds(ast, "unix_time").map(from_seconds)
    }
}

/// ZEN reads a string as a date where it is compared with one.
pub(super) fn are_compared_as_dates(left: &Term, right: &Term) -> bool {
    let is_date = |term: &Term| matches!(term.ty.kind, Kind::Date) || term.ty.is_declared_date;
    let may_be_date = |term: &Term| matches!(term.ty.kind, Kind::Date | Kind::Text | Kind::Unknown);
    (is_date(left) || is_date(right)) && may_be_date(left) && may_be_date(right)
}

/// A date as ZEN writes it, to the second. Any other value stays as it is.
pub fn as_text(value: Term) -> Term {
    if !matches!(value.ty.kind, Kind::Date) {
        return value;
    }
    Term::choose(value.is_present(), Term::call("date_text", [value], Kind::Text), Term::null())
}

fn property(date: Term, name: &str) -> Term {
    Term::new(Op::Field(name.to_owned()), vec![date], Type::of(Kind::Number))
}

fn day(date: Term) -> Term {
    Term::call("date", [date], Kind::Date)
}

fn from_seconds(seconds: Term) -> Term {
    Term::call("from_seconds", [seconds], Kind::Date)
}

fn whole_seconds(date: Term) -> Term {
    Term::call("floor", [Term::call("to_seconds", [date], Kind::Number)], Kind::Number)
}

fn milliseconds(date: Term) -> Term {
    Term::call("floor", [Term::call("to_seconds", [date], Kind::Number).apply("*", Term::number(1000))], Kind::Number)
}
