//! `spine run` and `spine replay` from the outside, on a copy of the claims workflow.

#![cfg(unix)]

mod agents;
mod case;
mod dialogue;
mod exits;
mod files;
mod mock;
mod privacy;
mod records;
mod reviewed;
mod signing;
mod telemetry;
mod terminal;
