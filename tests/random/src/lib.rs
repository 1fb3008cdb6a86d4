//! Seeded random tables, with facts on every side of their cells.

mod column;
mod policy;
mod rng;
mod table;

pub use policy::{FIELDS, Policy, Testable};
pub use rng::Rng;
pub use table::{Size, Table};
