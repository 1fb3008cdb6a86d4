//! Times Spine and zen-engine on the same rows, in interleaved rounds, after comparing their answers.
//!
//! `cargo run --release [NAME...]` prints Markdown tables of nanoseconds per row.

mod by_hand;
mod policies;
mod tables;
mod zen;

use std::time::{Duration, Instant};

/// A shared machine has slow spells, and each contender must have a round outside them.
const ROUNDS: usize = 30;
/// A quick pass over the rows is repeated for this long, so that the clock does not matter.
const LEAST: Duration = Duration::from_millis(30);

/// The best time of each contender, in nanoseconds per row.
fn race<const N: usize>(rows: usize, mut contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [f64::MAX; N];
    for _ in 0..ROUNDS {
        for (pass, best) in contenders.iter_mut().zip(&mut best) {
            let (start, mut passes) = (Instant::now(), 0);
            while start.elapsed() < LEAST {
                pass();
                passes += 1;
            }
            *best = best.min(start.elapsed().as_nanos() as f64 / (passes * rows) as f64);
        }
    }
    best
}

fn is_wanted(name: &str) -> bool {
    std::env::args().len() == 1 || std::env::args().any(|wanted| wanted == name)
}

fn main() {
    let tokio = tokio::runtime::Builder::new_current_thread().build().unwrap();
    policies::compare(&tokio);
    tables::compare(&tokio);
}
