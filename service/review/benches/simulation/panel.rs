//! Three new reviewers, one producer and no trainer. A unit takes 2 to 3 reviews, at a confidence of 0.9.

use spine_random::Rng;
use spine_review::{Answer, Probability, Terms, Verdict};
use spine_runtime::Decimal;

use crate::engine::{Engine, say};

const UNITS: usize = 200;
const NAMES: [&str; 3] = ["first", "second", "third"];
const PERMUTATIONS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

#[derive(Clone, Copy)]
pub enum Reviewer {
    /// It is right this often, in 100.
    Judge(usize),
    Always(Answer),
    /// It passes all right work, and this much wrong work, in 100.
    Lenient(usize),
    /// It is right for this many units, and then always says yes.
    Turncoat(usize),
    /// It says what the earlier reviewer at this place says.
    Copies(usize),
}

/// Who answers when.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    Random,
    Rotating,
    Fixed([usize; 3]),
}

impl Order {
    pub const ALL: [Self; 8] = [
        Self::Random,
        Self::Rotating,
        Self::Fixed(PERMUTATIONS[0]),
        Self::Fixed(PERMUTATIONS[1]),
        Self::Fixed(PERMUTATIONS[2]),
        Self::Fixed(PERMUTATIONS[3]),
        Self::Fixed(PERMUTATIONS[4]),
        Self::Fixed(PERMUTATIONS[5]),
    ];

    fn places(self, unit: usize, rng: &mut Rng) -> [usize; 3] {
        match self {
            Self::Random => rng.pick(&PERMUTATIONS),
            Self::Rotating => [0, 1, 2].map(|turn| (unit + turn) % 3),
            Self::Fixed(places) => places,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Panel {
    pub reviewers: [Reviewer; 3],
    /// How often the work is right, in 100.
    pub right_work: usize,
}

/// Each share is counted in the way that is hardest on the engine.
#[derive(Default)]
pub struct Outcome {
    wrong: usize,
    /// Resolved or halted.
    wrong_with_yes: usize,
    right_resolved_yes: usize,
    pub reviews_a_unit: f64,
    /// Each reviewer's, at the end.
    #[allow(dead_code, reason = "only the tests read it")]
    pub scores: Vec<Probability>,
}

impl Outcome {
    /// In percent.
    pub fn wrong_approved(&self) -> f64 {
        100.0 * self.wrong_with_yes as f64 / self.wrong.max(1) as f64
    }

    /// In percent.
    pub fn right_resolved(&self) -> f64 {
        100.0 * self.right_resolved_yes as f64 / (UNITS - self.wrong) as f64
    }
}

impl Panel {
    pub const WITH_ALWAYS_YES: Self =
        Self { reviewers: [Reviewer::Judge(100), Reviewer::Judge(90), Reviewer::Always(Answer::Yes)], right_work: 75 };

    pub fn run(self, order: Order, seed: u64) -> Outcome {
        let mut rng = Rng(seed);
        let mut engine = Engine::default();
        let mut outcome = Outcome::default();
        for number in 0..UNITS {
            let is_right = rng.below(100) < self.right_work;
            let answers = self.answers(number, is_right, &mut rng);
            let places = order.places(number, &mut rng);

            let terms = Terms::new(2, 3, Decimal::new(9, 1)).expect("the terms are valid");
            let mut unit = engine.open("producer", terms);
            while !unit.evaluation().is_closed() {
                let place = places[unit.reviews().len()];
                unit.answer(engine.review(NAMES[place], answers[place])).expect("the unit is open");
            }
            engine.learn(&unit);

            let is_yes = unit.evaluation().answer == Answer::Yes;
            let is_resolved = unit.evaluation().verdict == Verdict::Resolve;
            outcome.wrong += usize::from(!is_right);
            outcome.wrong_with_yes += usize::from(!is_right && is_yes);
            outcome.right_resolved_yes += usize::from(is_right && is_yes && is_resolved);
            outcome.reviews_a_unit += unit.reviews().len() as f64 / UNITS as f64;
        }
        outcome.scores = NAMES.map(|name| engine.score(name)).into();
        outcome
    }

    /// What each would say of one unit.
    fn answers(self, number: usize, is_right: bool, rng: &mut Rng) -> Vec<Answer> {
        let mut answers = Vec::new();
        for reviewer in self.reviewers {
            answers.push(match reviewer {
                Reviewer::Judge(skill) => say((rng.below(100) < skill) == is_right),
                Reviewer::Always(answer) => answer,
                Reviewer::Lenient(share) => say(is_right || rng.below(100) < share),
                Reviewer::Turncoat(honest_units) => say(is_right || number >= honest_units),
                Reviewer::Copies(place) => answers[place],
            });
        }
        answers
    }
}
