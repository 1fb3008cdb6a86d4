//! A record is stored bare, with null for its snapshot, so that each snapshot is stored once.

use spine_core::json::Tape;
use spine_runtime::Record;
use spine_runtime::workflow::view::{self, Entry, RecordView};

use crate::problem::{Problem, Result};

pub fn parse(record: &str) -> Result<Tape<'_>> {
    view::parse(record).map_err(|_| Problem::internal("a stored record or snapshot is not JSON"))
}

pub fn bare(record: &Record) -> String {
    whole(record.as_json(), "null").expect("a record is JSON, and has a snapshot")
}

pub fn whole(bare: &str, snapshot: &str) -> Result<String> {
    let place = RecordView::new(parse(bare)?.root()).snapshot().map(|null| null.range());
    let place = place.map_err(|_| Problem::internal("a stored record has no `snapshot`"))?;
    Ok([&bare[..place.start], snapshot, &bare[place.end..]].concat())
}

/// Each node that a person has decided, with that person's name.
pub fn decisions(record: &str) -> Vec<(String, String)> {
    let Ok(tape) = parse(record) else { return Vec::new() };
    let decision = |entry: Entry<'_>| Some((entry.id.to_string(), entry.decision()?.decided_by.to_string()));
    RecordView::new(tape.root()).entries().filter_map(decision).collect()
}
