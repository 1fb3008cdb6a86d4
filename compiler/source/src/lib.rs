//! Reads policy files from disk or memory, checks their types, and renders diagnostics.
//!
//! Nothing here proves or emits anything. This crate is shared by Spine's other crates and promises
//! nothing to anyone else.

#![forbid(unsafe_code)]
#![allow(missing_docs)]

mod find;
mod gather;
mod hints;
mod loader;
mod policies;
mod render;
mod schemas;
mod sources;
mod store;
mod yaml;

pub use find::Kind;
pub use gather::{Gathered, Untyped};
pub use loader::Loader;
pub use policies::{Faulty, is_library, is_workflow};
pub use render::Style;
pub use sources::Sources;
pub use store::identity;
