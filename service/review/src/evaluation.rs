//! From the answers so far to a confidence, and from that to a rung of the ladder.

use num_bigint::BigUint;

use crate::{Probability, Review, Terms};

mod policy {
    spine_runtime::include_tables!("ladder.dmn.yaml");
}

use policy::ladder::{self, Rung};

words! {
    /// What a reviewer says of the work.
    Answer {
        /// It is right.
        Yes = "yes",
        /// It is not.
        No = "no",
    }
}

impl Answer {
    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::Yes => Self::No,
            Self::No => Self::Yes,
        }
    }
}

words! {
    /// What is to happen to a work unit.
    Verdict {
        /// It has fewer than its minimum of reviews.
        Continue = "continue",
        /// Its answer, yes or no, can be trusted.
        Resolve = "resolve",
        /// It is in doubt, and takes one more review.
        AddReview = "add_review",
        /// It is in doubt, and has had its maximum of reviews.
        Halt = "halt",
    }
}

/// Where a work unit stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evaluation {
    /// What is to happen next.
    pub verdict: Verdict,
    /// The likelier answer. A tie is no, and unreviewed work is yes.
    ///
    /// A halt counts as a tie if one answer is what its reviewer nearly always says, and the rest hold a no and
    /// fewer than two of yes.
    pub answer: Answer,
    /// The probability of that answer, rounded down.
    pub confidence: Probability,
}

impl Evaluation {
    pub(crate) fn of(terms: &Terms, prior: Probability, reviews: &[Review]) -> Self {
        let (answer, confidence) = likelier(prior, reviews);
        let answered = reviews.len() as i64;
        let minimum = i64::from(terms.minimum_reviews());
        let input = ladder::Input {
            exempt: terms.maximum_reviews() == 0,
            trainer: reviews.iter().any(|review| review.is_trainer),
            owed: minimum - answered,
            unseconded: answered - leaning(reviews, answer) < minimum,
            margin: confidence.decimal() - terms.minimum_confidence(),
            spare: i64::from(terms.maximum_reviews()) - answered,
        };
        let verdict = match ladder::decide(&input).outputs.rung {
            Rung::Continue => Verdict::Continue,
            Rung::Resolve => Verdict::Resolve,
            Rung::AddReview => Verdict::AddReview,
            Rung::Halt => Verdict::Halt,
        };
        if verdict == Verdict::Halt && answer == Answer::Yes && objection_stands(reviews) {
            return Self { verdict, answer: Answer::No, confidence: Probability::EVEN };
        }
        Self { verdict, answer, confidence }
    }

    /// Whether the unit has resolved or halted.
    #[must_use]
    pub fn is_closed(&self) -> bool {
        matches!(self.verdict, Verdict::Resolve | Verdict::Halt)
    }

    /// The JSON that a workflow takes as a review's result, once the unit has closed.
    #[must_use]
    pub fn result(&self) -> Option<String> {
        let status = if self.verdict == Verdict::Halt { "halted" } else { "resolved" };
        let (answer, confidence) = (self.answer.as_str(), self.confidence);
        self.is_closed().then(|| format!(r#"{{"answer":"{answer}","confidence":{confidence},"status":"{status}"}}"#))
    }
}

/// How many gave this answer, and lean to it.
fn leaning(reviews: &[Review], answer: Answer) -> i64 {
    reviews.iter().filter(|review| review.answer == answer && review.scores.leans_to(answer)).count() as i64
}

/// Whether a reviewer that leans has taken a slot, and of those who judge, at most one stands against a no.
///
/// Answers alone cannot show which of two reviewers is right when they differ: that takes a third who judges.
/// Without one, the scores and the producer's record would favour the work on no evidence.
fn objection_stands(reviews: &[Review]) -> bool {
    let judged = |answer: Answer| {
        let given = reviews.iter().filter(|review| review.answer == answer).count() as i64;
        given - leaning(reviews, answer)
    };
    let is_short_of_judges = reviews.iter().any(|review| review.scores.leans_to(review.answer));
    is_short_of_judges && judged(Answer::No) > 0 && judged(Answer::Yes) < 2
}

/// The likelier answer on all the evidence, and its probability.
pub(crate) fn likelier(prior: Probability, reviews: &[Review]) -> (Answer, Probability) {
    match reviews.iter().find(|review| review.is_trainer) {
        Some(review) => (review.answer, Probability::CERTAIN),
        // A poor record alone must not reject work that nobody has looked at.
        None if reviews.is_empty() => (Answer::Yes, prior.fallible()),
        None => posterior(prior, reviews),
    }
}

/// Bayes' rule. The products are exact, so the order of the answers cannot matter.
fn posterior(prior: Probability, reviews: &[Review]) -> (Answer, Probability) {
    let likelihood = |truth: Answer| -> BigUint {
        let answers = reviews.iter().map(|review| (review.answer, review.scores));
        let evidence = answers.chain([(Answer::Yes, prior.into())]);
        evidence.map(|(answer, scores)| BigUint::from(scores.chance(answer, truth).millionths())).product()
    };
    let (yes, no) = (likelihood(Answer::Yes), likelihood(Answer::No));
    let (answer, likelier) = if yes > no { (Answer::Yes, &yes) } else { (Answer::No, &no) };
    let millionths = likelier * Probability::CERTAIN.millionths() / (&yes + &no);
    (answer, Probability::saturating(millionths.iter_u64_digits().next().unwrap_or(0)))
}
