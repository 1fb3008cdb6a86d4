//! Finding cases by their words and by filters.
//!
//! Everything that a case can be found by is a [`Term`], and the database keeps a bitmap of cases for each. A search
//! reads the bitmaps of its terms and intersects them. So its cost is bounded however they overlap, and its count is
//! exact. A case's terms change in the transaction that changes the case.

mod backfill;
mod filter;
mod index;
mod label;
mod matching;
mod set;
mod term;
mod words;

pub use backfill::index_earlier_cases;
pub use filter::{FILTERS, Filter};
pub use index::Edits;
pub use label::{Naming, SUPERSEDED_BY, forget};
pub use matching::{Found, count, find, having};
pub use term::Term;
