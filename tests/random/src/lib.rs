//! Seeded random tables, with facts on every side of their cells.

mod column;
mod rng;
mod table;

pub use rng::Rng;
pub use table::{Size, Table};
