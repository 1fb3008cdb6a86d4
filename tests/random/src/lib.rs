//! Seeded random tables, with facts on every side of their cells.

mod column;
mod loops;
mod policy;
mod rng;
mod table;
mod trap;

pub use loops::write_loops;
pub use policy::{FIELDS, Policy, Testable};
pub use rng::Rng;
pub use table::{Size, Table};
pub use trap::{TRAPS, Trap};
