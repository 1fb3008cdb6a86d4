//! Which entries a query or an export asks for.

use super::times::{self, Run};
use crate::cases::Outcome;
use crate::clock::span;
use crate::http::Request;
use crate::problem::{Problem, Result};
use crate::store::{Row, ToParam, Tx};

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
    /// The first and last millisecond, if either was given.
    period: Option<[i64; 2]>,
    /// Only entries in these can match.
    runs: Vec<Run>,
}

impl Filter {
    pub fn everything(within: Run) -> Self {
        Self { terms: Vec::new(), period: None, runs: vec![within] }
    }

    /// `within` ends at the last entry to consider, so that an export is of one moment.
    pub fn read(request: &Request, tx: &mut Tx<'_>, within: Run) -> Result<Self> {
        let mut filter = Self::everything(within);
        let (mut from, mut to) = (None, None);
        for (name, _) in PARAMETERS {
            let Some(value) = request.query(name) else { continue };
            match name {
                _ if value.is_empty() => {
                    return Err(Problem::invalid(name, "it is empty: give a value, or leave it out"));
                }

                // A misspelt outcome would give an empty export that verifies.
                "outcome" => _ = Outcome::parse(value).map_err(|why| Problem::invalid(name, why))?,
                "from" => from = Some(span(name, value)?[0]),
                "to" => to = Some(span(name, value)?[1]),
                _ => {}
            }
            filter.terms.push((name, value.to_owned()));
        }
        if from.is_some() || to.is_some() {
            let period = [from.unwrap_or(i64::MIN), to.unwrap_or(i64::MAX)];
            if period[0] > period[1] {
                return Err(Problem::invalid("to", "it is before `from`"));
            }
            filter.period = Some(period);
            filter.runs = times::runs(tx, within, period)?;
        }
        Ok(filter)
    }

    /// The matching entries past `after`, in order. Each row is `e.entry`, and then `columns`.
    pub fn select(&self, tx: &mut Tx<'_>, columns: &str, join: &str, after: i64, limit: i64) -> Result<Vec<Row>> {
        // Ordering by the person's own index spares a sort. PostgreSQL does not carry a range across a join.
        let (source, entry) = match self.terms.iter().any(|(name, _)| *name == "person") {
            true => ("ledger_people p JOIN ledger_entries e ON e.entry = p.entry AND e.entry > $1", "p.entry"),
            false => ("ledger_entries e", "e.entry"),
        };
        let mut sql = format!("SELECT e.entry, {columns} FROM {source} {join} WHERE {entry} > $1 AND {entry} <= $2");
        let mut values = Vec::new();
        if let Some([from, to]) = &self.period {
            values.extend([from.to_param(), to.to_param()]);
            sql += " AND (SELECT signed_at FROM ledger_checkpoints WHERE last_entry = e.checkpoint) BETWEEN $3 AND $4";
        }
        for (name, value) in self.terms.iter().filter(|(name, _)| !matches!(*name, "from" | "to")) {
            values.push(value.to_param());
            sql += &format!(" AND {}.{name} = ${}", if *name == "person" { "p" } else { "e" }, 2 + values.len());
        }
        sql += &format!(" ORDER BY {entry} LIMIT {limit}");

        let mut rows = Vec::new();
        for run in self.runs.iter().filter(|run| run.last > after) {
            let after = after.max(run.after);
            let bounds = [after.to_param(), run.last.to_param()];
            rows.extend(tx.query(&sql, &[&bounds[..], &values].concat())?);
            if rows.len() >= limit as usize {
                rows.truncate(limit as usize);
                break;
            }
        }
        Ok(rows)
    }
}
