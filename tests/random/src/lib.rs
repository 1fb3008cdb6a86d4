//! Seeded random tables, with facts on every side of their cells.

mod arithmetic;
mod chain;
mod column;
mod forms;
mod loops;
mod policy;
mod rng;
mod schema;
mod table;
mod trap;

pub use arithmetic::write_arithmetic;
pub use chain::{CHAIN_INPUTS, chain_case, chain_choices, write_chain};
pub use forms::Forms;
pub use loops::write_loops;
pub use policy::{FIELDS, Policy, Testable};
pub use rng::Rng;
pub use schema::write_schema;
pub use table::{Size, Table};
pub use trap::{TRAPS, Trap};
