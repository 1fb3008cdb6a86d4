//! Stores and serves the review engine. What is calculated is all in `spine_review`.
//!
//! An answer is one transaction. It locks the case that waits for it, if there is one, then the work
//! unit, then agents in the order of their hashes, and last its reviewer's counts.

mod agents;
mod api;
mod audit;
mod competencies;
mod pages;
mod projects;
mod queue;
mod ranking;
mod rebuild;
mod reviewers;
mod roster;
mod series;
mod units;
mod waiting;

pub use competencies::prune;
pub use pages::SECTIONS;
pub use rebuild::rebuild_scores;
pub use reviewers::ask_reviewers;
pub use waiting::{Wanted, abandon, give_results, open_units};

use crate::http::Route;
use crate::problem::Problem;

pub const BROKEN: &str = "chain-broken";

pub fn routes() -> Vec<Route> {
    api::routes().into_iter().chain(pages::routes()).collect()
}

/// Nothing is calculated from, or added to, a chain that does not verify.
fn broken(what: &str, found: &dyn std::fmt::Display) -> Problem {
    Problem::conflict(BROKEN, format!("{what} has been altered in the database: {found}"))
}
