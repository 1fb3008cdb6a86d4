//! Writing the bitmaps.

use std::collections::BTreeMap;

use super::Term;
use super::set::{self, Bits};
use crate::problem::Result;
use crate::store::{ToParam, Tx, params};

/// The changes of one transaction, by term and block.
#[derive(Default)]
#[must_use]
pub struct Edits(BTreeMap<(String, i64), Edit>);

/// A bit that is in both is set.
#[derive(Default)]
struct Edit {
    set: Bits,
    cleared: Bits,
}

impl Edits {
    pub fn add<'a>(&mut self, seq: i64, terms: impl IntoIterator<Item = Term<'a>>) {
        let (block, bit) = set::place(seq);
        for term in terms {
            let edit = self.0.entry((term.text(), block)).or_default();
            edit.set = edit.set.or(bit);
        }
    }

    pub fn remove<'a>(&mut self, seq: i64, terms: impl IntoIterator<Item = Term<'a>>) {
        let (block, bit) = set::place(seq);
        for term in terms {
            let edit = self.0.entry((term.text(), block)).or_default();
            edit.cleared = edit.cleared.or(bit);
        }
    }

    pub fn store(&self, tx: &mut Tx<'_>) -> Result<()> {
        let rows = self.0.iter().map(|((term, block), edit)| {
            let [bits0, bits1, bits2, bits3] = edit.set.0.each_ref().map(ToParam::to_param);
            [term.to_param(), block.to_param(), bits0, bits1, bits2, bits3]
        });
        // This locks every row, and in one order, so that no two transactions wait for each other.
        tx.insert_or(
            "case_terms AS t (term, block, bits0, bits1, bits2, bits3)",
            &rows.collect::<Vec<_>>(),
            "ON CONFLICT (term, block) DO UPDATE SET bits0 = t.bits0 | excluded.bits0, bits1 = t.bits1 | excluded.bits1,
                 bits2 = t.bits2 | excluded.bits2, bits3 = t.bits3 | excluded.bits3",
        )?;
        for ((term, block), edit) in &self.0 {
            let cleared = edit.cleared.without(edit.set);
            if !cleared.is_empty() {
                clear(tx, term, *block, cleared)?;
            }
        }
        Ok(())
    }
}

/// A row that is left empty goes, since its term may be a name that is being erased.
fn clear(tx: &mut Tx<'_>, term: &str, block: i64, Bits(bits): Bits) -> Result<()> {
    let sql = "UPDATE case_terms SET bits0 = bits0 & $3, bits1 = bits1 & $4, bits2 = bits2 & $5, bits3 = bits3 & $6
               WHERE term = $1 AND block = $2 RETURNING bits0 | bits1 | bits2 | bits3";
    let left: i64 = tx.one(sql, params![term, block, !bits[0], !bits[1], !bits[2], !bits[3]])?.get(0)?;
    if left == 0 {
        tx.execute("DELETE FROM case_terms WHERE term = $1 AND block = $2", params![term, block])?;
    }
    Ok(())
}
