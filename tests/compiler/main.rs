//! The core and the compiler, held to oracles and to known answers.

mod action_gate;
mod analysis;
mod arithmetic;
mod chains;
mod diagnostics;
mod editor_schema;
mod editor_schema_workflows;
mod json;
mod known_analyses;
mod libraries;
mod mutation;
mod proofs;
mod rejections;
mod schema_suite;
mod support;
mod survey;
mod syntax;
