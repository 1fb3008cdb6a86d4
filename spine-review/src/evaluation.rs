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
    pub answer: Answer,
    /// The probability of that answer, rounded down.
    pub confidence: Probability,
}

impl Evaluation {
    pub(crate) fn of(terms: &Terms, prior: Probability, reviews: &[Review]) -> Self {
        let trainer = reviews.iter().find(|review| review.is_trainer);
        let (answer, confidence) = match trainer {
            Some(review) => (review.answer, Probability::CERTAIN),
            // A poor record alone must not reject work that nobody has looked at.
            None if reviews.is_empty() => (Answer::Yes, prior.fallible()),
            None => posterior(prior, reviews),
        };
        let answered = reviews.len() as i64;
        let input = ladder::Input {
            exempt: terms.maximum_reviews() == 0,
            trainer: trainer.is_some(),
            owed: i64::from(terms.minimum_reviews()) - answered,
            margin: confidence.decimal() - terms.minimum_confidence(),
            spare: i64::from(terms.maximum_reviews()) - answered,
        };
        let verdict = match ladder::decide(&input).outputs.rung {
            Rung::Continue => Verdict::Continue,
            Rung::Resolve => Verdict::Resolve,
            Rung::AddReview => Verdict::AddReview,
            Rung::Halt => Verdict::Halt,
        };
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

    pub(crate) fn probability_of(&self, answer: Answer) -> Probability {
        if answer == self.answer { self.confidence } else { self.confidence.complement() }
    }
}

/// Bayes' rule. The products are exact, so the order of the answers cannot matter.
fn posterior(prior: Probability, reviews: &[Review]) -> (Answer, Probability) {
    let likelihood = |truth: Answer| -> BigUint {
        let evidence = reviews.iter().map(|review| (review.answer, review.score)).chain([(Answer::Yes, prior)]);
        let chances = evidence.map(|(answer, score)| if answer == truth { score } else { score.complement() });
        chances.map(|chance| BigUint::from(chance.fallible().millionths())).product()
    };
    let (yes, no) = (likelihood(Answer::Yes), likelihood(Answer::No));
    let (answer, likelier) = if yes > no { (Answer::Yes, &yes) } else { (Answer::No, &no) };
    let millionths = likelier * Probability::CERTAIN.millionths() / (&yes + &no);
    (answer, Probability::saturating(millionths.iter_u64_digits().next().unwrap_or(0)))
}
