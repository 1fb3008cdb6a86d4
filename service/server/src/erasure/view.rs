//! Whether a case has been erased, or when it will be.

use serde_json::{Value, json};

use crate::app::App;
use crate::clock;
use crate::problem::Result;
use crate::store::{Tx, params};

/// In each, `by` is the admin who asked for it or set its time. There is none if it is the retention's doing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Erasure {
    /// It is open, or nothing is going to erase it.
    Kept,
    Due {
        at: i64,
        by: Option<String>,
    },
    Erased {
        at: i64,
        by: Option<String>,
        reason: Option<String>,
        /// The webhook had not taken it, and never will.
        was_undelivered: bool,
    },
}

pub fn of_case(app: &App, tx: &mut Tx<'_>, seq: i64) -> Result<Erasure> {
    let sql = "SELECT c.erased_at, x.erased_by, x.reason, COALESCE(x.was_undelivered, 0), c.erase_at, s.set_by,
                   CASE WHEN c.outcome IS NOT NULL THEN c.updated_at END
               FROM cases c LEFT JOIN erasures x ON x.case_seq = c.seq
               LEFT JOIN erasure_schedules s ON s.case_seq = c.seq WHERE c.seq = $1";
    let row = tx.one(sql, params![seq])?;
    if let Some(at) = row.get(0)? {
        return Ok(Erasure::Erased { at, by: row.get(1)?, reason: row.get(2)?, was_undelivered: row.get(3)? });
    }
    if let Some(at) = row.get(4)? {
        return Ok(Erasure::Due { at, by: row.get(5)? });
    }
    Ok(match (row.get::<Option<i64>>(6)?, app.options.erase_after_days) {
        (Some(ended_at), Some(days)) => Erasure::Due { at: ended_at + super::milliseconds(days), by: None },
        _ => Erasure::Kept,
    })
}

impl Erasure {
    /// Adds `erased` and `erase_at` to a case as the API shows it.
    pub fn add_to(&self, case: &mut Value) {
        (case["erased"], case["erase_at"]) = match self {
            Self::Kept => (Value::Null, Value::Null),
            Self::Due { at, .. } => (Value::Null, json!(clock::text(*at))),
            Self::Erased { at, by, reason, was_undelivered } => {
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
