//! The signed statement that takes the place of an erased record.
//!
//! It is signed when the record is erased, and says only what the signer saw for itself. What the signer had from
//! its store, a schedule or the age of a case, is there for the verifier to check against other signatures.

use std::collections::BTreeSet;

use spine_core::json::{self, Json, Kind, ObjectWriter};
use spine_runtime::Timestamp;
use spine_runtime::workflow::view::RecordView;

use crate::{SigningKey, line};

/// Why a record is erased.
#[derive(Clone, Copy, Debug)]
pub enum Grounds<'a> {
    Request {
        by: &'a str,
        reason: Option<&'a str>,
    },
    /// `line` is what [`sign_schedule`] gave.
    Schedule {
        by: &'a str,
        line: &'a str,
    },
    Retention {
        days: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Erasure<'a> {
    pub entry: u64,
    pub case: &'a str,
    /// The record as it is stored, with or without its snapshot.
    pub record: &'a str,
    /// The answers that came with the case, as a JSON object by node. The record lacks those that its run did not take.
    pub supplied: &'a str,
    pub at: Timestamp,
    pub grounds: Grounds<'a>,
}

/// Someone's word that a case is to be erased from `due` on.
pub fn sign_schedule(case: &str, by: &str, due: Timestamp, key: &SigningKey) -> String {
    let members = [("by", by), ("case", case), ("due", &format!("{due:.3}"))];
    line::sign("schedule", &json::written(|out| json::write_object(members, out, json::write_string)), key)
}

/// Who decided in a run, at any node.
pub(crate) fn people(record: RecordView<'_>) -> BTreeSet<String> {
    record.entries().filter_map(|entry| Some(entry.decision()?.decided_by.to_string())).collect()
}

/// What is still said of a record once it is gone. It holds no value of a fact or an answer.
#[derive(Default)]
struct Outline {
    sha256: String,
    workflow: String,
    version: String,
    facts: BTreeSet<String>,
    nodes: BTreeSet<String>,
    people: BTreeSet<String>,
}

impl Outline {
    /// The hash is computed, so that erasing a record that was tampered with does not hide the tampering.
    fn of(stored: &str) -> Option<Self> {
        let (body, _) = crate::record::split(stored)?;
        let tape = line::parse(&body).ok()?;
        let record = RecordView::new(tape.root());
        let facts = record.facts().into_iter().flat_map(Json::members);
        Some(Self {
            sha256: record.computed_sha256(),
            workflow: record.workflow_name().unwrap_or_default().into_owned(),
            version: record.workflow_version().unwrap_or_default().into_owned(),
            facts: facts.map(|(name, _)| name.string().into_owned()).collect(),
            nodes: record.entries().map(|entry| entry.id.to_string()).collect(),
            people: people(record),
        })
    }
}

impl Erasure<'_> {
    /// The line that an export holds in the record's place.
    pub fn sign(&self, key: &SigningKey) -> String {
        let mut outline = Outline::of(self.record).unwrap_or_default();
        if let Ok(supplied) = line::parse(self.supplied) {
            outline.nodes.extend(supplied.root().members().map(|(node, _)| node.string().into_owned()));
        }
        let (by, reason, schedule, days) = match self.grounds {
            Grounds::Request { by, reason } => (Some(by), reason, None, None),
            Grounds::Schedule { by, line } => (Some(by), None, Some(embedded(line)), None),
            Grounds::Retention { days } => (None, None, None, Some(days.to_string())),
        };
        let or_null = |json: Option<String>| json.unwrap_or_else(|| "null".to_owned());
        let statement = json::written(|out| {
            let mut statement = ObjectWriter::new(out);
            statement.string("at", &format!("{:.3}", self.at));
            statement.raw("by", &or_null(by.map(json::quoted)));
            statement.string("case", self.case);
            statement.raw("entry", &self.entry.to_string());
            write_names(&outline.facts, statement.key("facts"));
            write_names(&outline.nodes, statement.key("nodes"));
            write_names(&outline.people, statement.key("people"));
            statement.raw("reason", &or_null(reason.map(json::quoted)));
            statement.string("record_sha256", &outline.sha256);
            statement.raw("retention_days", &or_null(days));
            statement.raw("schedule", &or_null(schedule));
            statement.string("version", &outline.version);
            statement.string("workflow", &outline.workflow);
            statement.end();
        });
        line::sign("erasure", &statement, key)
    }
}

fn write_names(names: &BTreeSet<String>, out: &mut String) {
    json::write_array(names.iter().map(String::as_str), out, json::write_string);
}

/// A schedule that is damaged must not become null, which would say that its erasure was asked for.
fn embedded(schedule: &str) -> String {
    match line::parse(schedule) {
        Ok(tape) if tape.root().kind() == Kind::Object => tape.root().canonical(),
        _ => "{}".to_owned(),
    }
}
