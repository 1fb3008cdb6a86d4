//! A typed, read-only view of a record. Only this module and the writer know a record's keys.
//!
//! A view borrows from a parsed tape, and copies nothing. Whatever came from outside the run is
//! read strictly, with an error that names the key. What a replay computes again is read as it is
//! found, since the replay says more about a fault in it.

#![allow(missing_docs)]

mod entry;
mod verdict;

use std::borrow::Cow;

use spine_core::json::{self, Json, Tape};
use spine_core::{digest, error, limits, read, text};

pub(super) use entry::RawEntry;
pub use entry::{AnswerView, DecisionView, Entry, EntryKind, HumanView, InForceView, TableView};
pub use verdict::{ItemsView, VerdictView};

use super::record::{FORMAT, Status};
use crate::{Error, ErrorKind, Timestamp};

/// A record nests facts and schemas, each as deep as a file may be, a few levels down.
pub fn parse(record: &str) -> Result<Tape<'_>, Error> {
    json::parse_to_depth(record, 2 * limits::DEPTH)
        .map_err(|error| damaged(&read::malformed(record, &error).to_string()))
}

#[derive(Clone, Copy)]
pub struct RecordView<'a>(Json<'a>);

/// What ended a run that has no final verdict.
pub struct ErrorView<'a> {
    pub code: Cow<'a, str>,
    pub message: Cow<'a, str>,
    pub node: Cow<'a, str>,
    pub json: Json<'a>,
}

impl<'a> RecordView<'a> {
    pub fn new(record: Json<'a>) -> Self {
        Self(record)
    }

    pub(super) fn json(self) -> Json<'a> {
        self.0
    }

    pub(super) fn check_format(self) -> Result<(), Error> {
        match optional_text(self.0, "format") {
            Some(format) if format == FORMAT => Ok(()),
            Some(format) => Err(damaged(&format!(
                "the record's format is `{}`, and this Spine reads only `{FORMAT}`",
                text::clip(&format)
            ))),
            None => Err(damaged("this is not a record: it has no `format`")),
        }
    }

    pub fn status(self) -> Result<Status, Error> {
        let word = string(self.0, "status")?;
        let status = Status::ALL.into_iter().find(|status| status.as_str() == word);
        status.ok_or_else(|| damaged("`status` is not one that Spine writes"))
    }

    pub fn started_at(self) -> Result<Timestamp, Error> {
        time(self.0, "started_at")
    }

    pub fn updated_at(self) -> Result<Timestamp, Error> {
        time(self.0, "updated_at")
    }

    pub fn workflow_name(self) -> Option<Cow<'a, str>> {
        optional_text(self.0.get("workflow")?, "name")
    }

    pub fn workflow_version(self) -> Option<Cow<'a, str>> {
        optional_text(self.0.get("workflow")?, "version")
    }

    pub fn facts(self) -> Result<Json<'a>, Error> {
        member(self.0, "facts")
    }

    /// The dated constants that the workflow's own conditions and invariants read.
    pub fn in_force(self) -> Vec<InForceView<'a>> {
        InForceView::all(self.0.get("in_force"))
    }

    pub fn snapshot(self) -> Result<Json<'a>, Error> {
        member(self.0, "snapshot")
    }

    pub fn snapshot_sha256(self) -> Result<Cow<'a, str>, Error> {
        string(self.0, "snapshot_sha256")
    }

    pub fn error(self) -> Option<ErrorView<'a>> {
        self.checked_error().ok()?
    }

    pub(super) fn checked_error(self) -> Result<Option<ErrorView<'a>>, Error> {
        let json = member(self.0, "error")?;
        if json.is_null() {
            return Ok(None);
        }
        Ok(Some(ErrorView {
            code: string(json, "code")?,
            message: string(json, "message")?,
            node: string(json, "node")?,
            json,
        }))
    }

    /// The nodes that the run reached, in order. An entry too damaged to read is left out, so
    /// replay first a record that comes from outside.
    pub fn entries(self) -> impl Iterator<Item = Entry<'a>> {
        self.raw_entries().into_iter().flatten().filter_map(|raw| Entry::read(raw.0))
    }

    pub fn entry(self, node: &str) -> Option<Entry<'a>> {
        Entry::read(self.raw_entries().ok()?.find(|raw| has_id(raw.0, node))?.0)
    }

    /// An object with the entry of each node that gives a verdict. It is empty unless the run
    /// completed.
    pub fn write_verdicts(self, out: &mut String) {
        let is_final = self.status().is_ok_and(|status| status == Status::Completed);
        let verdicts = self.entries().filter(|entry| is_final && entry.kind.has_table());
        let verdicts = verdicts.map(|entry| (entry.id.clone(), entry));
        json::write_object(verdicts, out, |entry, out| entry.write_with_outputs(out));
    }

    pub(super) fn raw_entries(self) -> Result<impl Iterator<Item = RawEntry<'a>>, Error> {
        Ok(member(self.0, "nodes")?.items().map(RawEntry))
    }

    /// The text of all but the snapshot, which a ledger holds once for many records.
    pub fn without_snapshot(self) -> String {
        let kept = self.members_but("snapshot");
        json::written(|out| json::write_object(kept, out, |value, out| out.push_str(value.source())))
    }

    /// Puts a snapshot back in its canonical place, where replay is quickest. If there is one
    /// already, both are kept, so that the replay refuses them.
    pub fn with_snapshot(self, snapshot: &str) -> String {
        let members = self.0.members().map(|(key, value)| (key.string(), value.source()));
        let members = members.chain([("snapshot".into(), snapshot)]);
        json::written(|out| json::write_sorted(members, out, |value, out| out.push_str(value)))
    }

    /// The hash of a record that has no snapshot, without replaying it.
    pub fn computed_sha256(self) -> String {
        let covered = self.covered();
        digest::sha256(json::written(|out| json::write_sorted(covered, out, Json::write_canonical)))
    }

    /// Each member but the hash itself.
    pub(super) fn covered(self) -> impl Iterator<Item = (Cow<'a, str>, Json<'a>)> {
        self.members_but("sha256")
    }

    fn members_but(self, left_out: &str) -> impl Iterator<Item = (Cow<'a, str>, Json<'a>)> {
        let members = self.0.members().map(|(key, value)| (key.string(), value));
        members.filter(move |(key, _)| key != left_out)
    }
}

pub(super) fn damaged(why: &str) -> Error {
    error::new(ErrorKind::DamagedRecord, why)
}

fn member<'a>(object: Json<'a>, key: &str) -> Result<Json<'a>, Error> {
    object.get(key).ok_or_else(|| damaged(&format!("`{key}` is missing")))
}

fn string<'a>(object: Json<'a>, key: &str) -> Result<Cow<'a, str>, Error> {
    member(object, key)?.as_str().ok_or_else(|| damaged(&format!("`{key}` is not a string")))
}

fn time(object: Json<'_>, key: &str) -> Result<Timestamp, Error> {
    string(object, key)?.parse().map_err(|_| damaged(&format!("`{key}` is not a time")))
}

fn optional<'a>(object: Json<'a>, key: &str) -> Option<Json<'a>> {
    object.get(key).filter(|value| !value.is_null())
}

fn optional_text<'a>(object: Json<'a>, key: &str) -> Option<Cow<'a, str>> {
    object.get(key)?.as_str()
}

fn is_set(object: Json<'_>, key: &str) -> bool {
    object.get(key).and_then(Json::as_bool) == Some(true)
}

fn has_id(node: Json<'_>, id: &str) -> bool {
    optional_text(node, "id").is_some_and(|own| own == id)
}
