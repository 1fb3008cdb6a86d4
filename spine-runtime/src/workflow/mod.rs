//! Running a workflow, one step at a time.
//!
//! A run does no I/O and reads no clock. It says what it needs next, and is resumed with that:
//!
//! ```ignore
//! let mut step = policy::refunds::start(facts, now)?;
//! let done = loop {
//!     step = match step {
//!         Step::Agent(ask) => ask.answer(&reply_text, now)?, // the gate is here
//!         Step::Person(ask) => return store(ask.park()),     // later: resume, then decide
//!         Step::Done(done) => break done,                    // done.verdicts, done.record()
//!     };
//! };
//! ```
//!
//! Compiled and loaded workflows share all of this but the tables, so they write the same record.

mod agent;
mod decision;
mod entries;
mod given;
pub(crate) mod graph;
mod interpreted;
mod invariants;
mod loaded;
mod outcome;
pub(crate) mod pass;
mod person;
pub(crate) mod plan;
mod record;
pub(crate) mod replay;
mod review;
pub(crate) mod ruling;
pub(crate) mod run;
mod shown;
pub(crate) mod trace;
#[doc(hidden)]
pub mod view;

pub use agent::{AskAgent, Reply, Request};
pub use decision::{Decision, Determination};
pub use graph::Graph;
pub use loaded::{Facts, Verdicts, Workflow};
pub use outcome::{Outcome, Recommendation};
pub use person::AskPerson;
pub use record::{Status, save};
pub use replay::{Replayed, Resumed, replay, resume};
pub use review::WorkUnit;
pub use run::{Done, Step};
pub use shown::{Choice, Origin, Shown};
pub use spine_core::policy::{InvalidTerms, Terms};
pub use spine_core::record::Record;
