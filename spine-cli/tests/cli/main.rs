//! The `spine` binary, run as a user runs it.

mod cells;
mod check;
mod csv;
mod eval;
mod limits;
mod review;
mod saved_files;
mod support;
mod typed_yaml;
