//! The prover against the row scan, on random policies whose every case can be tried. `SPINE_CASES` sets how many.

mod chains;
mod formulas;
mod known;
mod lists;
mod support;
mod times;
