//! Adjustments in the format `spine-review/1`, which kept one score. Stored links are verified by this
//! calculation, so it must never change.
//!
//! That format's work units need none of their own: one score weighs an answer as two equal ones do.

use crate::chain::Format;
use crate::competency::Standing;
use crate::tally::{FIRST_WRONG_WORK, OUTCOME, Outcomes, Tally};
use crate::{Adjustment, Cause, Lesson, Probability};

const FIRST_WEIGHT: u32 = 4;
const MOST_WEIGHT: u32 = 200;

/// Moves the score to the weighted mean of itself and the lesson's target.
pub(crate) fn after(latest: Option<&Adjustment>, lesson: &Lesson) -> Adjustment {
    let (before, weight) = latest.map_or((Probability::NEWCOMER, FIRST_WEIGHT), |it| (it.score, it.weight));
    let weighed = |score: Probability, weight: u32| u64::from(score.millionths()) * u64::from(weight);
    let total = (u64::from(weight) + u64::from(lesson.weight)).max(1);
    let mean = (weighed(before, weight) + weighed(lesson.target, lesson.weight) + total / 2) / total;
    let score = Probability::saturating(mean).fallible();
    let weight = weight.saturating_add(lesson.weight).min(MOST_WEIGHT);
    Adjustment::next(Format::OneScore, latest, lesson.clone(), standing(lesson.cause, score, weight))
}

/// What one score is taken for, where the answers behind it are not replayed.
///
/// It may have been earned by agreeing, so it says only how often the reviewer passes right work. At
/// stopping wrong work the reviewer is a newcomer. A fork's link does not say which part its parent played.
pub(crate) fn standing(cause: Cause, score: Probability, weight: u32) -> Standing {
    let outcomes = u64::from(weight.clamp(FIRST_WEIGHT, MOST_WEIGHT)) * OUTCOME;
    let mut tally = Tally::NEWCOMER;
    if cause != Cause::Produced {
        tally.right_work = Outcomes::at(score, outcomes - FIRST_WRONG_WORK);
    }
    if cause != Cause::Reviewed {
        tally.own_work = Outcomes::at(score, outcomes);
    }
    Standing { score, scores: tally.scores(), weight, tally }
}
