//! Turns DMN XML, GoRules graphs and spreadsheets into Spine's files, and back.
//!
//! This crate serves the `spine` command and promises nothing to anyone else.

#![forbid(unsafe_code)]
#![allow(missing_docs)]

pub mod dmn;
pub mod draft;
mod error;
pub mod export;
mod folder;
pub mod gorules;
pub mod sheet;
mod xml_limits;
mod yaml;

pub use error::Error;
pub use folder::{Folder, WriteError};

/// What an import made. Nothing has been written yet.
#[derive(Debug, Default)]
pub struct Imported {
    pub folder: Folder,
    /// What the user should know about the result, a sentence each.
    pub notes: Vec<String>,
    /// Gaps, overlaps and dead rules, as the compiler renders them.
    pub findings: String,
}
