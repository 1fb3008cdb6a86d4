//! Whether a case has been erased, or when it will be.

use serde_json::{Value, json};

use crate::app::App;
use crate::cases::search::{self, Term};
use crate::problem::Result;
use crate::store::{Tx, params};
use crate::{clock, delivery};

/// In each, `by` is the admin who asked for it or set its time. There is none if it is the retention's doing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Erasure {
    /// It is open, or nothing is going to erase it.
    Kept,
    Due {
        at: i64,
        by: Option<String>,
        /// The webhook has not taken it, and the erasure waits for that.
        is_undelivered: bool,
    },
    Erased {
        at: i64,
        by: Option<String>,
        reason: Option<String>,
        /// The webhook had not taken it, and never will.
        was_undelivered: bool,
        deciders: Deciders,
    },
}

/// What is known of a case's decisions without its record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deciders {
    pub names: Vec<String>,
    /// Whether any of them did.
    pub overrode: bool,
}

impl Deciders {
    fn of_case(tx: &mut Tx<'_>, seq: i64) -> Result<Self> {
        let rows = tx.query("SELECT person FROM deciders WHERE case_seq = $1 ORDER BY person", params![seq])?;
        let names = rows.iter().map(|row| row.get(0)).collect::<Result<_>>()?;
        Ok(Self { names, overrode: search::having(tx, Term::Overridden, &[seq])? == [true] })
    }
}

pub fn of_case(app: &App, tx: &mut Tx<'_>, seq: i64) -> Result<Erasure> {
    let sql = "SELECT c.erased_at, x.erased_by, x.reason, COALESCE(x.was_undelivered, 0), c.erase_at, s.set_by,
                   CASE WHEN c.outcome IS NOT NULL THEN c.updated_at END
               FROM cases c LEFT JOIN erasures x ON x.case_seq = c.seq
               LEFT JOIN erasure_schedules s ON s.case_seq = c.seq WHERE c.seq = $1";
    let row = tx.one(sql, params![seq])?;
    if let Some(at) = row.get(0)? {
        let deciders = Deciders::of_case(tx, seq)?;
        return Ok(Erasure::Erased {
            at,
            by: row.get(1)?,
            reason: row.get(2)?,
            was_undelivered: row.get(3)?,
            deciders,
        });
    }
    let (at, by) = match (row.get::<Option<i64>>(4)?, row.get::<Option<i64>>(6)?, app.options.erase_after_days) {
        (Some(at), _, _) => (at, row.get(5)?),
        (None, Some(ended_at), Some(days)) => (ended_at + super::milliseconds(days), None),
        _ => return Ok(Erasure::Kept),
    };
    Ok(Erasure::Due { at, by, is_undelivered: delivery::is_pending(tx, seq)? })
}

impl Erasure {
    /// Adds `erased` and `erase_at` to a case as the API shows it.
    pub fn add_to(&self, case: &mut Value) {
        (case["erased"], case["erase_at"]) = match self {
            Self::Kept => (Value::Null, Value::Null),
            Self::Due { at, .. } => (Value::Null, json!(clock::text(*at))),
            Self::Erased { at, by, reason, was_undelivered, .. } => {
                let at = clock::text(*at);
                (json!({"at": at, "by": by, "reason": reason, "delivery_discarded": was_undelivered}), Value::Null)
            }
        };
    }

    /// Adds those two to the `properties` of a schema.
    pub fn add_to_schema(properties: &mut Value) {
        properties["erased"] = json!({
            "type": ["object", "null"],
            "description": "Set once the case's facts and answers have been erased. A list leaves it out",
            "properties": {
                "at": {"type": "string", "format": "date-time"},
                "by": {"type": ["string", "null"], "description": "Null if the server's retention erased it"},
                "reason": {"type": ["string", "null"]},
                "delivery_discarded": {"type": "boolean"},
            },
        });
        properties["erase_at"] = json!({
            "type": ["string", "null"],
            "description": "When it is to be erased: the time that was set, or the retention's. A list leaves it out",
        });
    }
}
