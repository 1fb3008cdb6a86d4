//! Which entries a query or an export asks for.

use crate::cases::Outcome;
use crate::clock::span;
use crate::http::Request;
use crate::problem::{Problem, Result};
use crate::store::{Row, ToParam, Tx, params};

/// Each query parameter, and what OpenAPI says of it.
pub const PARAMETERS: [(&str, &str); 6] = [
    ("workflow", "The workflow's name"),
    ("version", "The workflow's version"),
    ("outcome", "The case's outcome"),
    ("person", "The name of a person who decided in the case"),
    ("from", "Finished on or after this day (UTC) or RFC 3339 instant"),
    ("to", "Finished on or before this day (UTC) or RFC 3339 instant"),
];

pub struct Filter {
    /// As they were given, for an export's seal.
    pub terms: Vec<(&'static str, String)>,
    /// Only entries past `after`, up to `last`, can match.
    after: i64,
    last: i64,
}

impl Filter {
    /// `head` is the last entry to consider, so that an export is of one moment.
    pub fn read(request: &Request, tx: &mut Tx<'_>, head: u64) -> Result<Self> {
        let mut filter = Self { terms: Vec::new(), after: 0, last: head as i64 };
        let (mut from, mut to) = (i64::MIN, i64::MAX);
        for (name, _) in PARAMETERS {
            let Some(value) = request.query(name) else { continue };
            match name {
                _ if value.is_empty() => {
                    return Err(Problem::invalid(name, "it is empty: give a value, or leave it out"));
                }

                // A misspelt outcome would give an empty export that verifies.
                "outcome" => _ = Outcome::parse(value).map_err(|why| Problem::invalid(name, why))?,
                "from" => {
                    from = span(name, value)?[0];
                    filter.after = last_entry_by(tx, from - 1)?;
                }
                "to" => {
                    to = span(name, value)?[1];
                    filter.last = filter.last.min(last_entry_by(tx, to)?);
                }
                _ => {}
            }
            filter.terms.push((name, value.to_owned()));
        }
        if from > to { Err(Problem::invalid("to", "it is before `from`")) } else { Ok(filter) }
    }

    /// The matching entries past `after`, in order. Each row is `e.entry`, and then `columns`.
    pub fn select(&self, tx: &mut Tx<'_>, columns: &str, join: &str, after: i64, limit: i64) -> Result<Vec<Row>> {
        // Ordering by the person's own index spares a sort. PostgreSQL does not carry a range across a join.
        let (source, entry) = match self.terms.iter().any(|(name, _)| *name == "person") {
            true => ("ledger_people p JOIN ledger_entries e ON e.entry = p.entry AND e.entry > $1", "p.entry"),
            false => ("ledger_entries e", "e.entry"),
        };
        let after = after.max(self.after);
        let mut values = vec![after.to_param(), self.last.to_param()];
        let mut sql = format!("SELECT e.entry, {columns} FROM {source} {join} WHERE {entry} > $1 AND {entry} <= $2");
        for (name, value) in self.terms.iter().filter(|(name, _)| !matches!(*name, "from" | "to")) {
            values.push(value.to_param());
            sql += &format!(" AND {}.{name} = ${}", if *name == "person" { "p" } else { "e" }, values.len());
        }

        tx.query(&format!("{sql} ORDER BY {entry} LIMIT {limit}"), &values)
    }
}

fn last_entry_by(tx: &mut Tx<'_>, time: i64) -> Result<i64> {
    let sql = "SELECT last_entry FROM ledger_checkpoints WHERE signed_at <= $1
               ORDER BY signed_at DESC, last_entry DESC LIMIT 1";
    Ok(tx.optional(sql, params![time])?.map(|row| row.get(0)).transpose()?.unwrap_or(0))
}
