//! Every half hour around the changes of the clocks, against the rules as the law words them.

use jiff::ToSpan;
use jiff::civil::{Date, DateTime, Weekday, date};
use serde_json::json;

use crate::support::Folder;

const TABLE: &str = r#"id: t
version: 1
inputs:
  - {name: zone, type: string, values: [Europe/Paris, America/New_York]}
  - {name: utc, type: date-time}
  - {name: local, type: date-time}
outputs:
  - {name: offset, expression: 'date and time(utc, zone).time offset / duration("PT1H")'}
  - {name: instant, expression: 'date and time(date and time(date(local), time(local), zone), "Z")'}
"#;

/// A zone in one year. Summer time is from `starts` until `ends`, which are in UTC.
struct Year {
    zone: &'static str,
    winter_hours: i64,
    starts: DateTime,
    ends: DateTime,
}

impl Year {
    fn both(year: i16) -> [Self; 2] {
        let sunday =
            |month: i8, nth: i8| -> Date { date(year, month, 1).nth_weekday_of_month(nth, Weekday::Sunday).unwrap() };
        let at = |day: Date, hour: i8| day.at(hour, 0, 0, 0);
        [
            Self { zone: "Europe/Paris", winter_hours: 1, starts: at(sunday(3, -1), 1), ends: at(sunday(10, -1), 1) },
            Self {
                zone: "America/New_York",
                winter_hours: -5,
                starts: at(sunday(3, 2), 7),
                ends: at(sunday(11, 1), 6),
            },
        ]
    }

    fn hours_at(&self, utc: DateTime) -> i64 {
        self.winter_hours + i64::from((self.starts..self.ends).contains(&utc))
    }

    /// The first instant with this reading. One that is skipped is read as winter time.
    fn instant_of(&self, local: DateTime) -> DateTime {
        let in_summer = local - (self.winter_hours + 1).hours();
        if self.hours_at(in_summer) > self.winter_hours { in_summer } else { local - self.winter_hours.hours() }
    }
}

#[test]
fn gaps_and_overlaps_follow_the_law() {
    let (mut rows, mut expected) = (String::new(), Vec::new());
    for year in [2008, 2016, 2024, 2037, 2038, 2100, 9998].into_iter().flat_map(Year::both) {
        for (change, step) in [year.starts, year.ends].into_iter().flat_map(|at| (-6..=6).map(move |n: i64| (at, n))) {
            let utc = change + (30 * step).minutes();
            let local = utc + year.winter_hours.hours();
            rows += &format!("{}\n", json!({"zone": year.zone, "utc": format!("{utc}Z"), "local": local.to_string()}));
            expected.push(json!({"offset": year.hours_at(utc), "instant": format!("{}Z", year.instant_of(local))}));
        }
    }
    let run = Folder::empty().table(TABLE).with("rows.jsonl", &rows).eval("rows.jsonl");
    let verdicts = run.lines();
    assert_eq!(verdicts.len(), expected.len(), "{}", run.stderr);
    for ((verdict, expected), row) in verdicts.iter().zip(&expected).zip(rows.lines()) {
        assert_eq!(&verdict["outputs"], expected, "{row}");
    }
}
