//! An entry whose record has been erased, and whether the key stands behind that.

use spine_core::json::Json;
use spine_core::text::{clip, counted};
use spine_runtime::Timestamp;

use super::roll::{Held, Holding, Named};
use super::{Verifier, terms};
use crate::line::{self, Signed, count, members, string};
use crate::{Entry, FORMAT_WITH_ERASURES, export};

const DAY_MS: i128 = 86_400_000;

const STATED: [&str; 13] = [
    "at",
    "by",
    "case",
    "entry",
    "facts",
    "nodes",
    "people",
    "reason",
    "record_sha256",
    "retention_days",
    "schedule",
    "version",
    "workflow",
];

/// What the erasure of one entry's record says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Erased {
    pub entry: u64,
    pub case: String,
    pub at: String,
    /// Who asked for it or scheduled it. Nobody did if it was the retention's doing.
    pub by: Option<String>,
    pub reason: Option<String>,
    /// The time that it was scheduled for.
    pub due: Option<String>,
    pub retention_days: Option<u64>,
    /// The names of the facts that were erased.
    pub facts: Vec<String>,
    /// The nodes whose answers, verdicts and decisions were erased.
    pub nodes: Vec<String>,
}

fn unless_null(value: Json<'_>) -> Option<Json<'_>> {
    (value.source() != "null").then_some(value)
}

fn strings(list: Json<'_>) -> Result<Vec<String>, String> {
    list.items().map(string).collect()
}

fn milliseconds(time: &str) -> Option<i128> {
    time.parse::<Timestamp>().ok().map(|time| time.as_millisecond().into())
}

impl Verifier {
    pub(super) fn erased_entry(&mut self, line: Json<'_>) -> Result<(), String> {
        if !self.may_hold_erasures {
            return Err(format!("only `{FORMAT_WITH_ERASURES}` can hold an erased entry"));
        }
        let [case, number, erasure, outcome] = members(line, ["case", "entry", "erased", "outcome"])?;
        let (named, outcome) = (Named { number: count(number)?, case: string(case)? }, string(outcome)?);
        let (statement, signed) = line::open("erasure", erasure, &self.keys)?;
        let [at, by, case, entry, facts, nodes, people, reason, record_sha256, days, schedule, version, workflow] =
            members(statement, STATED)?;
        let mut erased = Erased {
            entry: count(entry)?,
            case: string(case)?,
            at: string(at)?,
            by: unless_null(by).map(string).transpose()?,
            reason: unless_null(reason).map(string).transpose()?,
            due: None,
            retention_days: unless_null(days).map(count).transpose()?,
            facts: strings(facts)?,
            nodes: strings(nodes)?,
        };
        let record_sha256 = string(record_sha256)?;
        let sha256 = Entry { case: &named.case, outcome: &outcome, record_sha256: &record_sha256 }.sha256(named.number);
        self.terms.see(&named, terms::of(&outcome, Some(string(workflow)?), Some(string(version)?), strings(people)?));

        let objection = match signed {
            Signed::Falsely => Some("the signature of its erasure is false".to_owned()),
            Signed::ByAnother(key) => Some(format!("its erasure is signed by a key that was not given: {key}")),
            Signed::Truly if (erased.entry, &erased.case) != (named.number, &named.case) => {
                Some(format!("the erasure is that of entry {} (case {})", erased.entry, clip(&erased.case)))
            }
            Signed::Truly => self.check_grounds(&mut erased, unless_null(schedule)).err(),
        };
        export::fold(&mut self.erased_sha256, &named.number.to_string());
        self.erased.push(erased);
        let held = Held { named, sha256, holding: Holding::Erasure { objection }, line: self.line };
        self.roll.hold(held, &mut self.faults);
        Ok(())
    }

    /// The server takes a schedule and a case's age from its database, where anyone might have put them.
    fn check_grounds(&self, erased: &mut Erased, schedule: Option<Json<'_>>) -> Result<(), String> {
        let at = milliseconds(&erased.at).ok_or("its erasure has no time")?;
        if let Some(schedule) = schedule {
            let due = self.due(erased, schedule)?;
            if milliseconds(&due).is_none_or(|due| at < due) {
                return Err(format!("it was not to be erased until {}", clip(&due)));
            }
            erased.due = Some(due);
        }
        if let Some(days) = erased.retention_days
            && milliseconds(&self.checkpoint_at).is_none_or(|ended| at < ended + i128::from(days) * DAY_MS)
        {
            let (days, ended) = (counted(days as usize, "day"), clip(&self.checkpoint_at));
            return Err(format!("it was to be kept for {days} from {ended}"));
        }
        Ok(())
    }

    fn due(&self, erased: &Erased, schedule: Json<'_>) -> Result<String, String> {
        let unsigned = || "the time for its erasure was set without the key".to_owned();
        let (statement, signed) = line::open("schedule", schedule, &self.keys).map_err(|_| unsigned())?;
        match signed {
            Signed::Truly => {}
            Signed::Falsely => return Err(unsigned()),
            Signed::ByAnother(key) => {
                return Err(format!("the time for its erasure is signed by a key that was not given: {key}"));
            }
        }
        let [by, case, due] = members(statement, ["by", "case", "due"])?.map(string);
        if Some(by?) != erased.by || case? != erased.case {
            return Err("the time for its erasure was set for another case, or by someone else".to_owned());
        }
        due
    }
}
