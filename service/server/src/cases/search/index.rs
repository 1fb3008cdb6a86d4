//! Writing the bitmaps.

use std::collections::BTreeMap;

use super::{Term, set};
use crate::problem::Result;
use crate::store::{ToParam, Tx, params};

/// The changes of one transaction, by term and block.
#[derive(Default)]
#[must_use]
pub struct Edits(BTreeMap<(String, i64), Edit>);

/// A bit that is in both is set.
#[derive(Default)]
struct Edit {
    set: i64,
    cleared: i64,
}

impl Edits {
    pub fn add<'a>(&mut self, seq: i64, terms: impl IntoIterator<Item = Term<'a>>) {
        let (block, bit) = set::place(seq);
        for term in terms {
            self.0.entry((term.text(), block)).or_default().set |= bit;
        }
    }

    pub fn remove<'a>(&mut self, seq: i64, terms: impl IntoIterator<Item = Term<'a>>) {
        let (block, bit) = set::place(seq);
        for term in terms {
            self.0.entry((term.text(), block)).or_default().cleared |= bit;
        }
    }

    pub fn store(&self, tx: &mut Tx<'_>) -> Result<()> {
        // This locks every row, and in one order, so that no two transactions wait for each other.
        let rows = self.0.iter().map(|((term, block), edit)| [term.to_param(), block.to_param(), edit.set.to_param()]);
        tx.insert_or(
            "case_terms (term, block, bits)",
            &rows.collect::<Vec<_>>(),
            "ON CONFLICT (term, block) DO UPDATE SET bits = case_terms.bits | excluded.bits",
        )?;
        for ((term, block), edit) in &self.0 {
            let cleared = edit.cleared & !edit.set;
            if cleared == 0 {
                continue;
            }
            let sql = "UPDATE case_terms SET bits = bits & $3 WHERE term = $1 AND block = $2 RETURNING bits";
            if tx.one(sql, params![term, block, !cleared])?.get::<i64>(0)? == 0 {
                tx.execute("DELETE FROM case_terms WHERE term = $1 AND block = $2", params![term, block])?;
            }
        }
        Ok(())
    }
}
