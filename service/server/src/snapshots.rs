//! A record is stored bare, with null for its snapshot, so that each snapshot is stored once.

use spine_core::json::{self, Json, Tape};
use spine_core::limits;
use spine_runtime::Record;

use crate::problem::{Problem, Result};

/// A record wraps values that may each be nested as deeply as the limit allows.
pub fn parse(record: &str) -> Result<Tape<'_>> {
    json::parse_to_depth(record, 2 * limits::DEPTH)
        .map_err(|why| Problem::internal(format_args!("a stored record or snapshot is not JSON: {}", why.message)))
}

pub fn bare(record: &Record) -> String {
    whole(record.as_json(), "null").expect("a record is JSON, and has a snapshot")
}

pub fn whole(bare: &str, snapshot: &str) -> Result<String> {
    let place = parse(bare)?.root().get("snapshot").map(|null| null.range());
    let place = place.ok_or_else(|| Problem::internal("a stored record has no `snapshot`"))?;
    Ok([&bare[..place.start], snapshot, &bare[place.end..]].concat())
}

/// Each node that a person has decided, with that person's name.
pub fn decisions(record: &str) -> Vec<(String, String)> {
    let Ok(tape) = parse(record) else { return Vec::new() };
    let entries = tape.root().get("nodes").into_iter().flat_map(Json::items);
    let decision = |entry: Json<'_>| {
        let person = entry.get("decision")?.get("decided_by")?.as_str()?;
        Some((entry.get("id")?.as_str()?.into_owned(), person.into_owned()))
    };
    entries.filter_map(decision).collect()
}
