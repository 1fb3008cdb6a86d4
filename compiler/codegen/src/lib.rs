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

mod build;
mod emit;
mod expand;
mod pipeline;

pub use build::{Build, Error, Lint};
// The other two ways in, for `include_tables!` and `spine generate`. Neither is stable.
#[doc(hidden)]
pub use {expand::expand, pipeline::Compilation};
