//! Proves decision tables and compiles them to Rust, from a build script.
//!
//! ```no_run
//! // In the `main` of build.rs:
//! spine_compiler::Build::new("tables").compile();
//! ```
//!
//! The crate then includes the result with `spine_runtime::include_tables!()`. Unlike the macro
//! on its own, a build script also notices files that are added to the folder.

#![forbid(unsafe_code)]

mod analyse;
mod build;
mod emit;
mod expand;
mod load;
mod pipeline;
mod render;

pub use build::{Build, Error, Lint};

/// For Spine's other crates, which are pinned to this exact version. Nothing here is stable.
#[doc(hidden)]
pub mod internal {
    pub use crate::analyse::{Claims, Example, Status, Subject, boundaries, diff};
    pub use crate::emit::Runtime;
    pub use crate::expand::expand;
    pub use crate::load::agent::{self, AgentFile};
    pub use crate::load::{Either, Faulty, Kind, Loader, Sources, is_workflow};
    pub use crate::pipeline::{Compilation, Policy, Proved, ProvedWorkflow, Settings, findings_of};
    pub use crate::render::Style;
}
