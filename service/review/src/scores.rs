//! A reviewer's two scores. One alone cannot tell agreeing from judging.

use crate::chain::{self, Members};
use crate::{Answer, Probability};

/// A reviewer leans to one answer if it gives the other rightly less often than this, in millionths,
const LEANING_BELOW: u32 = 600_000;
/// and its two scores are further apart than this. A reviewer that is merely poor does not lean.
const LEANING_GAP: u32 = 300_000;

/// How a reviewer treats right work, and how it treats wrong work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scores {
    /// The probability that it says yes to work that is right.
    pub passes_right: Probability,
    /// The probability that it says no to work that is wrong.
    pub stops_wrong: Probability,
}

/// A reviewer that is as good with right work as with wrong.
impl From<Probability> for Scores {
    fn from(score: Probability) -> Self {
        Self { passes_right: score, stops_wrong: score }
    }
}

impl Scores {
    /// The scores of a reviewer with no history.
    pub const NEWCOMER: Self = Self { passes_right: Probability::NEWCOMER, stops_wrong: Probability::NEWCOMER };

    /// A reviewer's standing in several skills: the mean of each score, where `None` is no history.
    #[must_use]
    pub fn standing(skills: impl IntoIterator<Item = Option<Self>>) -> Self {
        let skills: Vec<_> = skills.into_iter().map(|scores| scores.unwrap_or(Self::NEWCOMER)).collect();
        Self {
            passes_right: Probability::standing(skills.iter().map(|scores| Some(scores.passes_right))),
            stops_wrong: Probability::standing(skills.iter().map(|scores| Some(scores.stops_wrong))),
        }
    }

    /// The mean of the two. It is 0.5 for a reviewer whose answers do not depend on the work.
    #[must_use]
    pub fn mean(self) -> Probability {
        Probability::standing([Some(self.passes_right), Some(self.stops_wrong)])
    }

    /// The probability of an answer, for work that deserves `truth`. It is never 0 or 1.
    pub(crate) fn chance(self, answer: Answer, truth: Answer) -> Probability {
        let of_truth = match truth {
            Answer::Yes => self.passes_right.fallible(),
            Answer::No => self.stops_wrong.fallible(),
        };
        if answer == truth { of_truth } else { of_truth.complement() }
    }

    /// Whether the reviewer gives this answer so readily that it is not a second opinion.
    #[must_use]
    pub fn leans_to(self, answer: Answer) -> bool {
        let favoured = self.chance(answer, answer).millionths();
        let other = self.chance(answer.opposite(), answer.opposite()).millionths();
        other < LEANING_BELOW && favoured > other + LEANING_GAP
    }

    /// What a link holds of them.
    pub(crate) fn members(scores: Option<Self>) -> Vec<(&'static str, String)> {
        let written = |score: Option<Probability>| score.map_or_else(|| "null".to_owned(), |score| score.to_string());
        vec![
            ("passes_right", written(scores.map(|scores| scores.passes_right))),
            ("stops_wrong", written(scores.map(|scores| scores.stops_wrong))),
        ]
    }

    pub(crate) fn to_json(self) -> String {
        chain::object(Self::members(Some(self)))
    }

    pub(crate) fn read(members: Members<'_>) -> Option<Self> {
        let passes_right = members.probability("passes_right")?;
        Some(Self { passes_right, stops_wrong: members.probability("stops_wrong")? })
    }
}
