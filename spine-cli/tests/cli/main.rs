//! The `spine` binary, run as a user runs it.

mod backtest;
mod batch;
mod cells;
mod check;
mod csv;
mod diff_edges;
mod dmn;
mod eval;
mod export;
mod functions;
mod limits;
mod manual;
mod new;
mod policy_tests;
mod proof_edges;
mod proofs;
mod report;
mod review;
mod review_command;
mod saved_files;
mod sheets;
mod support;
mod typed_yaml;
mod workbooks;
