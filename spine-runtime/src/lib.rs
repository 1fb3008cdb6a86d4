//! Decision tables as typed Rust that is proved to decide every case, and allocates nothing.
//!
//! ```ignore
//! mod policy {
//!     spine_runtime::include_tables!("tables");
//! }
//!
//! let input: policy::shipping::Input = spine_runtime::from_json(text)?;
//! let verdict = policy::shipping::evaluate(&input)?;
//! let fee: spine_runtime::Decimal = verdict.outputs.fee;
//! ```
//!
//! This is the only crate that a service depends on. With the `load` feature it also reads tables
//! at run time: see `load::Table`. The `prompt` feature asks a person at the terminal, and
//! `tracing` makes a span for each run and node: see `telemetry`.

#![forbid(unsafe_code)]

mod collected;
pub mod guard;
mod json;
#[cfg(feature = "load")]
pub mod load;
mod partial;
#[cfg(feature = "prompt")]
pub mod prompt;
#[cfg(feature = "tracing")]
pub mod telemetry;
mod temporal;
#[cfg(feature = "load")]
pub mod testing;
mod value;
mod verdict;
pub mod workflow;

#[doc(hidden)]
pub mod files;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

pub use collected::{Aggregate, Hits};
#[doc(no_inline)]
pub use guard::evaluate_flow_condition;
pub use jiff::Timestamp;
pub use json::{FromJson, RawJson, ToJson, from_json, to_json};
pub use partial::{Partial, Possible};
pub use spine_core::error::{Error, ErrorKind, Fault};
pub use spine_core::{Date, Decimal};
pub use temporal::{DateTime, Duration, Months, Time};
pub use value::Value;
pub use verdict::Verdict;
#[doc(no_inline)]
pub use workflow::{Decision, Outcome, Record, Step, replay, resume};

/// Compiles decision tables into the module that calls it.
///
/// | Form | Includes |
/// |---|---|
/// | `include_tables!("tables")` | A folder or a file, relative to the package's `Cargo.toml`. |
/// | `include_tables!("tables", allow(gap, overlap))` | The same, with some findings allowed. |
/// | `include_tables!()` | What `spine_compiler::Build` wrote in build.rs. |
/// | `include_tables!(name = "pricing")` | What a `Build` with that name wrote. |
///
/// Each table becomes a module named from its `id`, with `Input`, `Outputs`, `Verdict` and
/// `evaluate`. The types of schema files go in a module named `schemas`.
///
/// Editing a table or a schema rebuilds the crate. Adding a file to the folder does not, because
/// a macro cannot watch a folder on stable Rust. A build script can.
#[macro_export]
macro_rules! include_tables {
    () => {
        $crate::include_tables!(name = "spine");
    };
    (name = $name:literal) => {
        use $crate::__private as __spine;
        ::core::include!(::core::concat!(::core::env!("OUT_DIR", "`include_tables!` needs a path, or a build.rs that calls `spine_compiler::Build`"), "/", $name, ".rs"));
    };
    ($($arguments:tt)+) => {
        $crate::__private::compile_tables!($crate, $($arguments)+);
    };
}
