//! An agent's outcomes in one skill, and the scores that follow from them.
//!
//! Nobody is told whether work was right, so a unit counts partly as right work and partly as wrong, as in
//! Dawid and Skene's method. Counts are in millionths of an outcome.

use spine_core::{Decimal, number};

use crate::chain::{self, Members};
use crate::probability::ONE;
use crate::{Answer, Lesson, Probability, Scores};

pub(crate) const OUTCOME: u64 = ONE as u64;
/// A newcomer's scores count as this many outcomes.
const FIRST_WEIGHT: u64 = 4 * OUTCOME;
/// The part of that which is wrong work. Wrong work is rare, so its first few cases must tell.
pub(crate) const FIRST_WRONG_WORK: u64 = OUTCOME / 2;
/// No history counts for more, so that a score follows an agent that changes.
const MOST_WEIGHT: u64 = 200 * OUTCOME;
/// A reviewer's hits fade no further. Otherwise a long run of right work would leave its no worth nothing.
const FEWEST_HITS: u64 = Outcomes::at(Probability::NEWCOMER, FIRST_WRONG_WORK).hits;

/// How often an agent was right, and how often it was not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Outcomes {
    hits: u64,
    misses: u64,
}

impl Outcomes {
    pub const fn at(score: Probability, weight: u64) -> Self {
        let hits = weight * score.millionths() as u64 / OUTCOME;
        Self { hits, misses: weight - hits }
    }

    fn total(self) -> u64 {
        self.hits + self.misses
    }

    fn rate(self) -> Probability {
        Probability::ratio(self.hits, self.total())
    }

    /// Its share of a history of `total` outcomes, once that has been cut to the most that counts.
    fn faded(self, total: u64) -> Self {
        let fade = |count: u64| count * MOST_WEIGHT / total.max(MOST_WEIGHT);
        Self { hits: fade(self.hits), misses: fade(self.misses) }
    }

    fn to_json(self) -> String {
        let written = |count: u64| Decimal::new(count as i64, 6).normalize().to_string();
        chain::object(vec![("hits", written(self.hits)), ("misses", written(self.misses))])
    }

    fn read(members: Members<'_>) -> Option<Self> {
        // Through `u32`, so that no stored count can overflow a product.
        let count = |key| u32::try_from(number::to_integer(members.decimal(key)?.checked_mul(ONE.into())?)?).ok();
        Some(Self { hits: count("hits")?.into(), misses: count("misses")?.into() })
    }
}

/// All that a competency's next adjustment needs of its history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tally {
    /// Right work that it reviewed. A hit is a yes.
    pub right_work: Outcomes,
    /// Wrong work that it reviewed. A hit is a no.
    pub wrong_work: Outcomes,
    /// Work that it produced. This is kept apart, so that good work cannot buy trust as a reviewer.
    pub own_work: Outcomes,
}

impl Tally {
    pub const NEWCOMER: Self = Self {
        right_work: Outcomes::at(Probability::NEWCOMER, FIRST_WEIGHT - FIRST_WRONG_WORK),
        wrong_work: Outcomes::at(Probability::NEWCOMER, FIRST_WRONG_WORK),
        own_work: Outcomes::at(Probability::NEWCOMER, FIRST_WEIGHT),
    };

    /// The lesson, with the agent's own part counted again at these scores. It may have been counted at
    /// the mean of several skills, and each would then drift to that mean whatever the answer.
    pub fn recount(&self, lesson: &Lesson) -> Lesson {
        let Some(counted_at) = lesson.counted_at else { return lesson.clone() };
        let (claim, own) = match lesson.answer {
            Some(answer) => (answer, self.scores().unwrap_or(Scores::NEWCOMER)),
            None => (Answer::Yes, self.score().into()),
        };
        let odds = |scores: Scores| [claim, claim.opposite()].map(|truth| scores.chance(claim, truth));
        Lesson { target: lesson.target.recounted(odds(counted_at), odds(own)), counted_at: None, ..lesson.clone() }
    }

    pub fn after(mut self, lesson: &Lesson) -> Self {
        let weight = (u64::from(lesson.weight) * OUTCOME).min(MOST_WEIGHT);
        let Outcomes { hits, mut misses } = Outcomes::at(lesson.target, weight);
        if lesson.is_unanimous && lesson.answer.is_some_and(|answer| self.is_doubted_enough(answer)) {
            misses = 0;
        }
        match lesson.answer {
            Some(Answer::Yes) => {
                self.right_work.hits += hits;
                self.wrong_work.misses += misses;
            }
            Some(Answer::No) => {
                self.wrong_work.hits += hits;
                self.right_work.misses += misses;
            }
            None => {
                self.own_work.hits += hits;
                self.own_work.misses += misses;
            }
        }
        let reviewed = self.reviewed().total();
        for outcomes in [&mut self.right_work, &mut self.wrong_work] {
            *outcomes = outcomes.faded(reviewed);
            outcomes.hits = outcomes.hits.max(FEWEST_HITS);
        }
        self.own_work = self.own_work.faded(self.own_work.total());
        self
    }

    /// Whether units on which all agree should stop lowering the score for the other answer, now that it is a third.
    ///
    /// Their misses are only supposed, and each makes the next likelier. In a long run of right work they would
    /// take every reviewer for one who always says yes, and then ignore them all when they said no.
    fn is_doubted_enough(&self, answer: Answer) -> bool {
        let other = if answer == Answer::Yes { self.wrong_work } else { self.right_work };
        other.misses >= 2 * other.hits && self.scores().is_some_and(|scores| scores.leans_to(answer))
    }

    fn reviewed(&self) -> Outcomes {
        let Self { right_work, wrong_work, .. } = self;
        Outcomes { hits: right_work.hits + wrong_work.hits, misses: right_work.misses + wrong_work.misses }
    }

    /// `None` until one of the agent's reviews has counted.
    ///
    /// Each score is its own rate of hits, drawn towards the rate over all work. Chance, and work that is
    /// hard for everyone, open a gap between the two rates of a fair reviewer, and believing that gap costs
    /// accuracy. The more rarely a reviewer gives one of the answers, the less of a gap is excused.
    pub fn scores(&self) -> Option<Scores> {
        if self.right_work == Self::NEWCOMER.right_work && self.wrong_work == Self::NEWCOMER.wrong_work {
            return None;
        }
        let millionths = |probability: Probability| u128::from(probability.millionths());
        let reviewed = self.reviewed();
        let says_yes = Probability::ratio(self.right_work.hits + self.wrong_work.misses, reviewed.total());
        let excused = millionths(says_yes.min(says_yes.complement())) * 5 / 4;
        let gap = millionths(self.right_work.rate()).abs_diff(millionths(self.wrong_work.rate()));
        if gap <= excused {
            return Some(reviewed.rate().fallible().into());
        }
        let (whole, drawn) = (gap * gap, excused * excused);
        let score = |own: Outcomes| {
            let sum = millionths(own.rate()) * (whole - drawn) + millionths(reviewed.rate()) * drawn;
            Probability::saturating((sum / whole) as u64).fallible()
        };
        Some(Scores { passes_right: score(self.right_work), stops_wrong: score(self.wrong_work) })
    }

    /// One figure for the skill. If the agent both reviews and produces in it, each counts by its outcomes.
    pub fn score(&self) -> Probability {
        let as_producer = self.own_work.rate().fallible();
        let Some(as_reviewer) = self.scores().map(Scores::mean) else { return as_producer };
        let [reviewed, produced] = self.earned();
        if produced == 0 {
            return as_reviewer;
        }
        let hits = Outcomes::at(as_reviewer, reviewed).hits + Outcomes::at(as_producer, produced).hits;
        Probability::ratio(hits, reviewed + produced)
    }

    /// How many whole outcomes the score counts as.
    pub fn weight(&self) -> u32 {
        let [reviewed, produced] = self.earned();
        (((FIRST_WEIGHT + reviewed + produced).min(MOST_WEIGHT) + OUTCOME / 2) / OUTCOME) as u32
    }

    /// The outcomes beyond a newcomer's, as a reviewer and as a producer.
    fn earned(&self) -> [u64; 2] {
        [self.reviewed(), self.own_work].map(|outcomes| outcomes.total().saturating_sub(FIRST_WEIGHT))
    }

    pub fn to_json(self) -> String {
        chain::object(vec![
            ("own_work", self.own_work.to_json()),
            ("right_work", self.right_work.to_json()),
            ("wrong_work", self.wrong_work.to_json()),
        ])
    }

    pub fn read(members: Members<'_>) -> Option<Self> {
        Some(Self {
            right_work: Outcomes::read(members.object("right_work")?)?,
            wrong_work: Outcomes::read(members.object("wrong_work")?)?,
            own_work: Outcomes::read(members.object("own_work")?)?,
        })
    }
}
