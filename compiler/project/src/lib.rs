//! Opens a policy and answers questions about it. Every front end goes through here.
//!
//! | To | Call |
//! |---|---|
//! | Open one | [`open()`], [`open_reviewed`] |
//! | Check and prove | [`check()`] |
//! | Decide a case | [`evaluate::decide`] |
//! | Decide a file of them | [`evaluate::Answerer`], [`rows`] |
//! | Find what would change its verdict | [`whatif::Wish`] |
//! | Keep a durable case going | [`hosting`] |
//! | Help someone who is writing it | [`editing`] |
//! | Run its tests | [`test::run`] |
//! | Add a review to a table | [`review::Reviewed`] |
//! | Compare two versions | [`Versions`], [`backtest`] |
//!
//! Each answer is data: nothing here prints, exits or draws. This crate is shared by Spine's own
//! tools and promises nothing to anyone else.

#![forbid(unsafe_code)]
#![allow(missing_docs)]

pub mod backtest;
mod case;
mod check;
pub mod diff;
pub mod editing;
pub mod evaluate;
pub mod files;
pub mod hosting;
mod names;
pub mod notation;
mod open;
mod refusal;
pub mod review;
pub mod rows;
pub mod schema;
pub mod test;
pub mod whatif;
pub mod wording;

pub use case::{Case, Given, shape as shape_of_case};
pub use check::{Checked, check, check_paths, check_snapshot, check_with};
pub use names::Names;
pub use open::{Versions, open, open_as_of, open_reviewed, open_with, require_dated, workflow_in};
pub use refusal::Refusal;
pub use spine_prove::{Claims, Effort, Example, Proved, ProvedPolicy, Status, boundaries};
pub use spine_source::{Faulty, Kind as FileKind, Loader, Sources, Style, identity, is_workflow};
