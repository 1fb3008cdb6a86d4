//! The engine against a majority of five, on the same seeded units. Nothing here is timed.

mod world;

use world::{Tally, World};

const SEEDS: u64 = 5;

fn main() {
    let base = World::INDEPENDENT;
    let worlds = [
        ("Independent", base),
        ("Independent, first 500 units only", World { units: 500, ..base }),
        ("Independent, no trainer", World { trained: 0, ..base }),
        ("30% of units equally hard for all", World { shared: 30, ..base }),
        ("Every unit equally hard for all", World { shared: 100, ..base }),
        ("5% of units fool everyone", World { deceptive: 5, ..base }),
        ("15% of units fool everyone", World { deceptive: 15, ..base }),
    ];
    println!(
        "| Reviewers' errors | Wrong | Wrong by a majority of five | Reviews a unit | Halted | Right when resolved |"
    );
    println!("|---|---|---|---|---|---|");
    for (name, world) in worlds {
        let mut tally = Tally::default();
        (1..=SEEDS).for_each(|seed| world.run(seed, &mut tally));
        let each = |count: usize| count as f64 / (world.units as f64 * SEEDS as f64);
        println!(
            "| {name} | {:.1}% | {:.1}% | {:.2} | {:.1}% | {:.1}% |",
            100.0 * each(tally.errors),
            100.0 * each(tally.majority_errors),
            each(tally.reviews),
            100.0 * each(tally.halted),
            100.0 * tally.resolved_rightly as f64 / tally.resolved as f64,
        );
    }
}
