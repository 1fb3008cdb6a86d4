//! Opens a policy and answers questions about it. Every front end goes through here.
//!
//! Each answer is data: nothing here prints, exits or draws. This crate is shared by Spine's own
//! tools and promises nothing to anyone else.

#![forbid(unsafe_code)]
#![allow(missing_docs)]

mod check;

pub use check::{Checked, check, check_snapshot};
pub use spine_prove::{Claims, Example, Proved, ProvedPolicy, Status};
pub use spine_prove::{boundaries, diff};
pub use spine_source::{Faulty, Kind, Loader, Sources, Style, is_workflow};
