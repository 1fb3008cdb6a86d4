//! Generated code, held to the row scan and to known answers.

mod agreement;
mod allocation;
mod api;
mod budget;
mod cells;
mod chains;
mod clocks;
mod defaults;
mod engines;
mod expressions;
mod partial;
mod policies;
mod scaled;
mod schemas;
mod serde_traits;
mod zones;
