//! Reviewers and producers whose real skill is hidden from the engine.

use spine_random::Rng;
use spine_review::{Answer, Review, Terms, Verdict};
use spine_runtime::Decimal;

use crate::engine::{Engine, NOW, say};

/// How often each reviewer is right, in 100: six experts, eight ordinary, four careless, two contrary.
const REVIEWERS: [usize; 20] = [98, 97, 96, 94, 93, 92, 90, 88, 87, 86, 84, 83, 82, 80, 60, 56, 53, 50, 25, 10];
/// How often each producer's work is right, in 100.
const PRODUCERS: [usize; 5] = [50, 65, 75, 85, 90];
const MOST_REVIEWS: u32 = 7;

/// What every fifth reviewer does: one expert, two ordinary ones and a careless one.
#[derive(Clone, Copy)]
pub enum Fifth {
    /// As the others do.
    Judges,
    Always(Answer),
    /// They pass all the work of the worst producer, and judge the rest.
    Colludes,
}

/// Shares are of 100 units.
#[derive(Clone, Copy)]
pub struct World {
    pub units: usize,
    /// Units on which a trainer gives the third review.
    pub trained: usize,
    /// Units that are equally hard for everyone, so that whoever is weaker than one who errs errs too.
    pub shared: usize,
    /// Units that fool every reviewer but the trainer.
    pub deceptive: usize,
    pub fifth: Fifth,
}

/// Both methods are given the trainer's answer where there is one.
#[derive(Default)]
pub struct Tally {
    pub errors: usize,
    pub majority_errors: usize,
    /// With the trainer's.
    pub reviews: usize,
    pub halted: usize,
    /// Without a trainer.
    pub resolved: usize,
    pub resolved_rightly: usize,
}

impl World {
    pub const INDEPENDENT: Self = Self { units: 10_000, trained: 5, shared: 0, deceptive: 0, fifth: Fifth::Judges };

    /// Every agent starts with no history.
    pub fn run(self, seed: u64, tally: &mut Tally) {
        let (mut rng, mut engine) = (Rng(seed), Engine::default());
        for _ in 0..self.units {
            let producer = rng.below(PRODUCERS.len());
            let (truth, is_trained) = (rng.below(100) < PRODUCERS[producer], rng.below(100) < self.trained);
            let panel = self.panel(producer, truth, &mut rng);

            let (producer, minimum) = (format!("producer {producer}"), if is_trained { 3 } else { 2 });
            let terms = Terms::new(minimum, MOST_REVIEWS, Decimal::new(95, 2)).expect("the terms are valid");
            let mut unit = engine.open(&producer, terms);
            while !unit.evaluation().is_closed() {
                let (reviewer, answer) = &panel[unit.reviews().len()];
                let review = match is_trained && unit.reviews().len() == 2 {
                    true => Review::by_trainer("trainer", say(truth), NOW),
                    false => engine.review(reviewer, *answer),
                };
                unit.answer(review).expect("the unit is open");
            }
            engine.learn(&unit);

            let is_right = unit.evaluation().answer == say(truth);
            let is_resolved = !is_trained && unit.evaluation().verdict == Verdict::Resolve;
            let right_of_five = panel[..5].iter().filter(|(_, answer)| *answer == say(truth)).count();
            tally.errors += usize::from(!is_right);
            tally.majority_errors += usize::from(!is_trained && right_of_five < 3);
            tally.reviews += unit.reviews().len();
            tally.halted += usize::from(unit.evaluation().verdict == Verdict::Halt);
            tally.resolved += usize::from(is_resolved);
            tally.resolved_rightly += usize::from(is_resolved && is_right);
        }
    }

    /// Reviewers drawn at random, with what each would say. Both methods take them in this order.
    fn panel(self, producer: usize, truth: bool, rng: &mut Rng) -> Vec<(String, Answer)> {
        let (is_deceptive, shared) = (rng.below(100) < self.deceptive, rng.below(100) < self.shared);
        let (hardness, mut left): (_, Vec<usize>) = (rng.below(100), (0..REVIEWERS.len()).collect());
        let draw = |_| {
            let reviewer = left.swap_remove(rng.below(left.len()));
            let is_right = (if shared { hardness } else { rng.below(100) }) < REVIEWERS[reviewer];
            let answer = match self.fifth {
                Fifth::Always(answer) if reviewer % 5 == 2 => answer,
                Fifth::Colludes if reviewer % 5 == 2 && producer == 0 => Answer::Yes,
                _ => say(is_right == (truth != is_deceptive)),
            };
            (format!("reviewer {reviewer}"), answer)
        };
        (0..MOST_REVIEWS).map(draw).collect()
    }
}
