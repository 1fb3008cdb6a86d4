//! Runs the `*.test.yaml` files of `spine test` against compiled code, under `cargo test`.
//!
//! ```ignore
//! #[test]
//! fn shipping() {
//!     testing::table("tables/shipping.test.yaml", policy::shipping::evaluate).assert_complete();
//! }
//!
//! #[test]
//! fn refunds() {
//!     testing::workflow("refunds/refunds.test.yaml", policy::refunds::start);
//! }
//! ```
//!
//! No agent is ever called: each case holds the answers that it needs.

mod case;
mod compare;
mod coverage;
mod drive;
mod expectation;
mod report;
mod suite;
mod typed;

use std::path::Path;

pub use coverage::Coverage;
use suite::Suite;

use crate::workflow::{Graph, Step};
use crate::{Error, FromJson, Timestamp, ToJson, from_json, to_json};

/// For the `spine` command. Nothing here is stable.
#[doc(hidden)]
pub mod internal {
    pub use super::coverage::reached;
    pub use super::report::{CaseReport, Report, run_file};
}

/// Runs a table's test file against its generated `evaluate`.
///
/// # Panics
///
/// If the file is invalid or is for another table, or a case fails.
#[track_caller]
pub fn table<I: FromJson, V: ToJson>(path: impl AsRef<Path>, evaluate: impl Fn(&I) -> Result<V, Error>) -> Coverage {
    let suite = load(path.as_ref());
    assert!(suite.policy.lone_table().is_some(), "{} tests a workflow: use `testing::workflow`", suite.path);
    suite.run(|case| evaluate(&from_json(&case.input)?).map(|verdict| to_json(&verdict))).passed()
}

/// Runs a workflow's test file against its generated `start`.
///
/// # Panics
///
/// If the file is invalid or is for another workflow, or a case fails.
#[track_caller]
pub fn workflow<G: Graph<Facts: FromJson>>(
    path: impl AsRef<Path>,
    start: impl Fn(G::Facts, Timestamp) -> Result<Step<G>, Error>,
) -> Coverage {
    let suite = load(path.as_ref());
    assert!(suite.policy.lone_table().is_none(), "{} tests a table: use `testing::table`", suite.path);
    suite.run(|case| drive::to_record(start(from_json(&case.input)?, drive::NOW)?, case)).passed()
}

#[track_caller]
fn load(path: &Path) -> Suite {
    match Suite::load(path) {
        Ok(suite) => suite,
        Err(faulty) => panic!("{}", crate::load::LoadError::new(faulty)),
    }
}
