//! Generated code, under the strictest lints that a service is likely to turn on.

#![forbid(unsafe_code)]
#![warn(clippy::pedantic)]

pub mod chains;
pub mod schemas;

use decisions::__private::Budget;
use decisions::Error;

/// The tables in `fixtures/`, through the build script.
pub mod fixtures {
    decisions::include_tables!(name = "fixtures");
}

/// The same again, since some lints look only at what a crate does not export.
mod unexported {
    decisions::include_tables!(name = "fixtures");
}

/// The same tables, through the macro.
mod by_macro {
    decisions::include_tables!("fixtures");
}

/// A workflow whose times are in a named zone.
pub mod zoned {
    decisions::include_tables!("deadlines");
}

/// Seeded random tables.
mod random {
    decisions::include_tables!(name = "random");
}

/// One table for each cell case that compiles.
mod cells {
    decisions::include_tables!(name = "cells");
}

/// Seeded random loops.
mod loops {
    decisions::include_tables!(name = "loops");
}

/// Seeded random arithmetic.
mod arithmetic {
    decisions::include_tables!(name = "arithmetic");
}

/// Reads a count, such as that of allocations.
pub type Counter = fn() -> usize;

/// A verdict, and how far the counter moved during `evaluate`.
pub type Measured = Result<(String, usize), Error>;

/// A verdict or an error for each row.
pub type Verdicts = Vec<Result<String, Error>>;

/// One compiled table, behind JSON.
pub struct Engine {
    /// The name of its module and of its files.
    pub name: &'static str,
    /// Reads facts and decides them.
    pub run: fn(&str, Counter) -> Measured,
    /// Decides many rows as a batch, and one at a time.
    pub batch: fn(&[String]) -> [Verdicts; 2],
    /// Decides facts of which some may be missing.
    pub partial: fn(&str) -> Result<String, Error>,
}

macro_rules! engines {
    ($group:ident: $($table:ident)*) => {
        &[$(Engine {
            name: stringify!($table),
            run: |facts, counter| {
                let input = decisions::from_json(facts)?;
                let before = counter();
                let verdict = $group::$table::evaluate(&input)?;
                let moved = counter() - before;
                Ok((decisions::to_json(&verdict), moved))
            },
            batch: |rows| {
                let inputs: Vec<_> = rows.iter().filter_map(|row| decisions::from_json(row).ok()).collect();
                let each = inputs.iter().map($group::$table::evaluate).collect();
                [$group::$table::evaluate_batch(&inputs), each]
                    .map(|all| all.into_iter().map(|one| one.map(|verdict| decisions::to_json(&verdict))).collect())
            },
            partial: |facts| $group::$table::evaluate_partial_json(facts).map(|answer| decisions::to_json(&answer)),
        }),*]
    };
}

macro_rules! fixtures {
    ($group:ident) => {
        engines!($group: any_computed calculation checked clock_cells clocks collect_count collect_distinct
            collect_earliest collect_max collect_min collect_sum defaults feel loop_lists loops names
            no_rules only_default output_order positions pydantic reading_cells roots rt stays structures total zod hiring
            zone_cells zones)
    };
}

/// The tables of [`mod@fixtures`].
pub const FIXTURES: &[Engine] = fixtures!(fixtures);
/// The tables of `by_macro`.
pub const BY_MACRO: &[Engine] = fixtures!(by_macro);
/// The tables of `random`.
pub const RANDOM: &[Engine] = include!(concat!(env!("OUT_DIR"), "/random_engines.rs"));
/// The tables of `cells`.
pub const CELLS: &[Engine] = include!(concat!(env!("OUT_DIR"), "/cells_engines.rs"));
/// The table of `loops`.
pub const LOOPS: &[Engine] = include!(concat!(env!("OUT_DIR"), "/loops_engines.rs"));
/// The tables of `arithmetic`.
pub const ARITHMETIC: &[Engine] = include!(concat!(env!("OUT_DIR"), "/arithmetic_engines.rs"));

/// Reads facts, and decides them within a budget.
pub type Within = fn(&str, &Budget) -> Result<String, Error>;

macro_rules! within {
    ($group:ident: $($table:ident)*) => {
        &[$((stringify!($table), |facts, budget| {
            let verdict = $group::$table::evaluate_within(&decisions::from_json(facts)?, budget)?;
            Ok(decisions::to_json(&verdict))
        })),*]
    };
}

/// The tables of [`mod@fixtures`] that spend steps, by name.
pub const SPENDING_FIXTURES: &[(&str, Within)] =
    within!(fixtures: clocks feel loop_lists loops positions reading_cells structures);
/// The same for `loops`.
pub const SPENDING_LOOPS: &[(&str, Within)] = within!(loops: random_loops);
