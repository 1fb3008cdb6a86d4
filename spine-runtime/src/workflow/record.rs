//! The envelope of a record, its hash, and writing it to disk.
//!
//! The hash covers the canonical JSON of everything but `sha256` and `snapshot`. The snapshot is
//! covered through `snapshot_sha256`, so it is hashed once for a policy and never for a run.

use std::io;
use std::path::Path;

use spine_core::json::{self, ObjectWriter};
use spine_core::policy::outline::DatedOutline;
use spine_core::record::{self, Record};
use spine_core::{digest, limits};

use super::graph::Graph;
use super::run::{Evaluated, Run};
use super::{entries, review};
use crate::Timestamp;

pub(super) const FORMAT: &str = "spine-record/1";
/// A record wraps values that may each be nested as deeply as the limit allows.
pub(super) const DEPTH: usize = limits::DEPTH + 8;

/// Room for the rest of a usual record, beside its snapshot.
const SPARE_BYTES: usize = 4096;

/// How far a run got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// Every node has its verdict.
    Completed,
    /// It is parked, and can be resumed.
    Waiting,
    /// An agent or a table failed. There is no final verdict.
    Failed,
    /// The person made no determination. There is no final verdict.
    NoDetermination,
}

impl Status {
    pub(super) const ALL: [Self; 4] = [Self::Completed, Self::Waiting, Self::Failed, Self::NoDetermination];

    /// The word that a record holds, such as `completed`.
    #[must_use]
    pub const fn as_str(self) -> &'static str {
        ["completed", "waiting", "failed", "no-determination"][self as usize]
    }
}

/// What ended a run that has no final verdict.
pub(super) struct Ending<'a> {
    pub code: &'a str,
    pub message: &'a str,
    pub node: &'a str,
}

pub(super) fn write_time(time: Timestamp, out: &mut String) {
    out.push('"');
    _ = jiff::fmt::temporal::DateTimePrinter::new().precision(Some(3)).print_timestamp(&time, &mut *out);
    out.push('"');
}

impl<G: Graph> Run<G> {
    pub(super) fn record(&self, status: Status, ending: Option<&Ending<'_>>) -> Record {
        self.record_and_result(status, ending).0
    }

    /// The record, and what came of the tables while it was written.
    pub(super) fn record_and_result(&self, status: Status, ending: Option<&Ending<'_>>) -> (Record, Evaluated<G>) {
        let workflow = &self.graph.plan().outline;
        let mut json = String::with_capacity(workflow.snapshot.len() + SPARE_BYTES);
        let mut body = ObjectWriter::new(&mut json);
        match ending {
            Some(Ending { code, message, node }) => {
                json::write_object(
                    [("code", code), ("message", message), ("node", node)],
                    body.key("error"),
                    |text, out| json::write_string(text, out),
                );
            }
            None => body.raw("error", "null"),
        }
        self.graph.write_facts(&self.facts, body.key("facts"));
        body.string("format", FORMAT);
        if let Some(day) = self.graph.day(&self.facts) {
            DatedOutline::write_in_force(&workflow.dated, day, body.key("in_force"));
        }
        let evaluated = self.write_nodes(body.key("nodes"));
        let digest = body.key("snapshot_sha256");
        let middle = digest.len() - r#""snapshot_sha256":"#.len();
        json::write_string(&workflow.snapshot_sha256, digest);
        write_time(self.started_at, body.key("started_at"));
        body.string("status", status.as_str());
        write_time(self.updated_at, body.key("updated_at"));
        json::write_object(
            [("name", &workflow.name), ("version", &workflow.version)],
            body.key("workflow"),
            |text, out| json::write_string(text, out),
        );
        body.end();

        let (sha256, rest) = (digest::sha256(&json), json.split_off(middle));
        json.extend([r#""sha256":""#, &sha256, r#"","snapshot":"#, &workflow.snapshot, ",", &rest]);
        // The entry of a node that was too costly has been taken back, and its room must not stay with the record.
        json.shrink_to(2 * json.len() + SPARE_BYTES);
        (record::new(json, sha256), evaluated)
    }

    /// An entry for each node that the run has reached.
    pub(super) fn write_nodes(&self, out: &mut String) -> Evaluated<G> {
        let plan = self.graph.plan();
        out.push('[');
        for node in &plan.outline.nodes[..plan.outline.edges] {
            let given = self.given(node.place);
            if given.is_skipped {
                entries::skipped(node, true, out);
            } else if let Some(answer) = &given.answer {
                let write = if node.review_of.is_some() { review::entry } else { entries::edge };
                write(&node.id, answer, out);
            }
        }
        let evaluated = self.evaluate(Some(out));
        out.truncate(out.trim_end_matches(',').len());
        out.push(']');
        evaluated
    }
}

/// Writes a record so that the file is either whole or absent, even after a crash.
///
/// On Unix, only its owner can read it. A file that is there already is replaced. Missing folders are
/// made, and one named `.spine` is private and ignored by git.
///
/// # Errors
///
/// If the record is not safely on disk.
pub fn save(record: &Record, path: impl AsRef<Path>) -> io::Result<()> {
    crate::files::write_private(path.as_ref(), record.as_ref())
}
