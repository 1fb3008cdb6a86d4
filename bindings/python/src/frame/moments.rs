//! Arrow's dates, times and durations.

use arrow_array::Array;
use arrow_array::types::*;
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use spine_core::temporal::{self, DAY, Temporal, Unit};
use spine_core::zone::Zone;
use spine_core::{Decimal, number};

use super::cells::{Cell, Data, Rare, each};

pub const OUTSIDE_THE_CALENDAR: &str = "it is outside the calendar, whose years are from 0 to 9999";

/// What a column of instants is shown in.
#[derive(Clone, Copy)]
enum Clock {
    Local,
    Offset(i32),
    Zone(Zone),
}

/// `None` if the array holds something else.
pub fn data(array: &dyn Array) -> Option<Data<'_>> {
    let of = |unit: Unit, size: TimeUnit, clock: Clock| move |count: i64| moment(unit, seconds(count, size), clock);
    Some(match array.data_type() {
        DataType::Date32 => each::<Date32Type>(array, |days| Cell::of_day(days.into())),
        DataType::Date64 => each::<Date64Type>(array, |milliseconds| Cell::of_day(milliseconds.div_euclid(1000 * DAY))),
        DataType::Timestamp(size, zone) => {
            let cell = match clock(zone.as_deref().unwrap_or_default()) {
                Ok(clock) => of(Unit::DateTime, *size, clock),
                Err(why) => return Some(Data::Other(Box::new(move |_| Cell::refused(&why)))),
            };
            match size {
                TimeUnit::Second => each::<TimestampSecondType>(array, cell),
                TimeUnit::Millisecond => each::<TimestampMillisecondType>(array, cell),
                TimeUnit::Microsecond => each::<TimestampMicrosecondType>(array, cell),
                TimeUnit::Nanosecond => each::<TimestampNanosecondType>(array, cell),
            }
        }
        DataType::Time32(size) | DataType::Time64(size) => {
            let cell = of(Unit::Time, *size, Clock::Local);
            match size {
                TimeUnit::Second => each::<Time32SecondType>(array, move |count| cell(count.into())),
                TimeUnit::Millisecond => each::<Time32MillisecondType>(array, move |count| cell(count.into())),
                TimeUnit::Microsecond => each::<Time64MicrosecondType>(array, cell),
                TimeUnit::Nanosecond => each::<Time64NanosecondType>(array, cell),
            }
        }
        DataType::Duration(size) => {
            let cell = of(Unit::Duration, *size, Clock::Local);
            match size {
                TimeUnit::Second => each::<DurationSecondType>(array, cell),
                TimeUnit::Millisecond => each::<DurationMillisecondType>(array, cell),
                TimeUnit::Microsecond => each::<DurationMicrosecondType>(array, cell),
                TimeUnit::Nanosecond => each::<DurationNanosecondType>(array, cell),
            }
        }
        DataType::Interval(IntervalUnit::YearMonth) => {
            each::<IntervalYearMonthType>(array, |months| moment(Unit::Months, months.into(), Clock::Local))
        }
        _ => return None,
    })
}

fn clock(name: &str) -> Result<Clock, String> {
    match temporal::parse_offset(name) {
        Some(offset) => Ok(Clock::Offset(offset)),
        None if name.is_empty() => Ok(Clock::Local),
        None => Zone::bundled(name).map(Clock::Zone),
    }
}

fn seconds(count: i64, size: TimeUnit) -> Decimal {
    let places = match size {
        TimeUnit::Second => 0,
        TimeUnit::Millisecond => 3,
        TimeUnit::Microsecond => 6,
        TimeUnit::Nanosecond => 9,
    };
    Decimal::new(count, places).normalize()
}

/// An instant keeps the offset of its column's zone, so that its date and its hour are those that the frame shows.
fn moment<'a>(unit: Unit, amount: Decimal, clock: Clock) -> Cell<'a> {
    let offset = match clock {
        Clock::Local => None,
        Clock::Offset(offset) => Some(offset),
        Clock::Zone(zone) => number::to_integer(amount.floor()).map(|instant| zone.offset_at(instant)),
    };
    let Some(value) = Temporal::new(unit, amount, offset) else {
        return Cell::refused(OUTSIDE_THE_CALENDAR);
    };
    let is_midnight = unit == Unit::DateTime && offset.is_none() && value.local().1.is_zero();
    Cell::rare(Rare::Moment(value.to_string(), value.date().filter(|_| is_midnight)))
}
