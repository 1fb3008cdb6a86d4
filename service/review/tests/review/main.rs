//! The engine on its own, with no store.

mod chains;
#[path = "../../benches/simulation/engine.rs"]
mod engine;
mod leaning;
#[path = "../../benches/simulation/panel.rs"]
#[allow(dead_code, reason = "the benchmark uses the rest")]
mod panel;
mod units;
mod upgrade;
#[path = "../../benches/simulation/world.rs"]
#[allow(dead_code, reason = "the benchmark uses the rest")]
mod world;

use spine_review::{Answer, Opening, Probability, Review, Scores, Terms, Unit};
use spine_runtime::Timestamp;
use world::{Tally, World};

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 250_000_000);

fn percent(share: u32) -> Probability {
    Probability::from_millionths(share * 10_000).unwrap()
}

fn open(minimum: u32, maximum: u32, confidence: &str, prior: u32) -> Unit {
    let terms = Terms::new(minimum, maximum, confidence.parse().unwrap()).unwrap();
    Unit::open(Opening::new("key", "writer", percent(prior), b"work", terms, NOW))
}

fn review(reviewer: &str, score: u32, answer: Answer) -> Review {
    Review::new(reviewer, percent(score), answer, NOW)
}

fn scores(passes_right: u32, stops_wrong: u32) -> Scores {
    Scores { passes_right: percent(passes_right), stops_wrong: percent(stops_wrong) }
}

#[test]
fn it_beats_a_majority_of_five_with_fewer_reviews_and_is_calibrated() {
    let (world, mut tally) = (World { units: 2000, ..World::INDEPENDENT }, Tally::default());
    world.run(99, &mut tally);
    assert!(tally.errors < tally.majority_errors, "{} against {}", tally.errors, tally.majority_errors);
    assert!(tally.reviews * 100 <= world.units * 5 * 70, "{} reviews", tally.reviews);
    assert!(tally.resolved_rightly * 100 >= tally.resolved * 94);
    assert!(tally.halted * 5 < world.units, "{} halted", tally.halted);
}
