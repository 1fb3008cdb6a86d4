//! One piece of work, and its family of reviews.

use std::fmt;

use spine_core::digest;
use spine_runtime::Timestamp;

use crate::{Answer, Cause, Evaluation, Lesson, Link, Probability, Terms, family};

/// An outcome that a trainer settled counts as this many others.
const TRAINER_WEIGHT: u32 = 4;

/// What a work unit begins with.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opening {
    /// Anything that tells this unit from another with the same work.
    pub key: String,
    /// The agent whose work it is.
    pub producer: String,
    /// That agent's standing in the required skills.
    pub prior: Probability,
    /// The digest of the work.
    pub work_sha256: String,
    /// How much review it needs.
    pub terms: Terms,
    /// When it was opened.
    pub at: Timestamp,
}

impl Opening {
    /// Only a digest of the `work` is kept.
    #[must_use]
    pub fn new(key: &str, producer: &str, prior: Probability, work: &[u8], terms: Terms, at: Timestamp) -> Self {
        Self { key: key.to_owned(), producer: producer.to_owned(), prior, work_sha256: digest::sha256(work), terms, at }
    }
}

/// One reviewer's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Review {
    /// The agent.
    pub reviewer: String,
    /// Its standing in the required skills, when it answered.
    pub score: Probability,
    /// Whether its answer is the truth.
    pub is_trainer: bool,
    /// Yes or no.
    pub answer: Answer,
    /// The slot that it claims, from 1. `None` takes the first that is free.
    pub slot: Option<u32>,
    /// When it answered.
    pub at: Timestamp,
}

impl Review {
    /// An answer for any free slot.
    #[must_use]
    pub fn new(reviewer: &str, score: Probability, answer: Answer, at: Timestamp) -> Self {
        Self { reviewer: reviewer.to_owned(), score, is_trainer: false, answer, slot: None, at }
    }

    /// A trainer's answer for any free slot.
    #[must_use]
    pub fn by_trainer(reviewer: &str, answer: Answer, at: Timestamp) -> Self {
        Self { is_trainer: true, ..Self::new(reviewer, Probability::CERTAIN, answer, at) }
    }
}

/// Why an answer was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The reviewer produced the work.
    OwnWork,
    /// The reviewer has answered already.
    AnsweredAlready,
    /// The unit has resolved or halted.
    Closed,
    /// The slot is taken, or has not been opened.
    SlotNotFree,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OwnWork => "nobody reviews their own work",
            Self::AnsweredAlready => "this reviewer has answered already",
            Self::Closed => "the work unit has closed, and takes no more answers",
            Self::SlotNotFree => "that slot is taken, or has not been opened",
        })
    }
}

impl std::error::Error for Refusal {}

/// A work unit: the opening, the reviews, and a link for each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    opening: Opening,
    reviews: Vec<Review>,
    evaluation: Evaluation,
    links: Vec<Link>,
}

impl Unit {
    /// Opens a unit. One that needs no review has resolved already.
    #[must_use]
    pub fn open(opening: Opening) -> Self {
        let evaluation = Evaluation::of(&opening.terms, opening.prior, &[]);
        Self { links: vec![family::opening_link(&opening, evaluation)], opening, reviews: Vec::new(), evaluation }
    }

    /// Claims a slot, takes the answer, and adds its link.
    ///
    /// # Errors
    ///
    /// If the reviewer may not answer, or the slot is not free. Nothing is changed.
    pub fn answer(&mut self, review: Review) -> Result<Evaluation, Refusal> {
        self.admits(&review.reviewer)?;
        let slot = self.free_slots().find(|&free| review.slot.is_none_or(|wanted| wanted == free));
        let review = Review { slot: Some(slot.ok_or(Refusal::SlotNotFree)?), ..review };
        self.reviews.push(review.clone());
        self.evaluation = Evaluation::of(&self.opening.terms, self.opening.prior, &self.reviews);
        self.links.push(family::review_link(&review, self.evaluation, self.links.len() as u64 + 1, self.head()));
        Ok(self.evaluation)
    }

    /// Whether an agent may answer now.
    ///
    /// # Errors
    ///
    /// Why it may not.
    pub fn admits(&self, reviewer: &str) -> Result<(), Refusal> {
        if reviewer == self.opening.producer {
            Err(Refusal::OwnWork)
        } else if self.reviews.iter().any(|review| review.reviewer == reviewer) {
            Err(Refusal::AnsweredAlready)
        } else if self.evaluation.is_closed() {
            Err(Refusal::Closed)
        } else {
            Ok(())
        }
    }

    /// The minimum's slots open together. After them, each `add_review` opens one.
    pub fn free_slots(&self) -> impl Iterator<Item = u32> {
        let opened = self.opening.terms.minimum_reviews().max(self.reviews.len() as u32 + 1);
        let is_free = |slot: &u32| self.reviews.iter().all(|review| review.slot != Some(*slot));
        (1..=opened).filter(|_| !self.evaluation.is_closed()).filter(is_free)
    }

    /// What a closed unit teaches: each reviewer in turn, and then the producer.
    ///
    /// A target counts the agent's own answer at the score that it has already, so it is above that
    /// score only if the rest of the evidence agrees. A lone reviewer's lesson has no weight.
    #[must_use]
    pub fn lessons(&self) -> Vec<Lesson> {
        let Some(last) = self.reviews.last().filter(|_| self.evaluation.is_closed()) else { return Vec::new() };
        let (terms, weight) = (&self.opening.terms, if last.is_trainer { TRAINER_WEIGHT } else { 1 });
        let lesson = |agent: &str, competency: &str, cause, (claimed, standing), weight| Lesson {
            agent: agent.to_owned(),
            competency: competency.to_owned(),
            cause,
            work_unit: Some(self.sha256().to_owned()),
            target: self.evaluation.probability_of(claimed),
            weight,
            at: last.at,
            counted_at: Some(standing),
        };
        let (mut lessons, corroborated) = (Vec::new(), if self.reviews.len() > 1 { weight } else { 0 });
        for Review { reviewer, answer, score, .. } in self.reviews.iter().filter(|review| !review.is_trainer) {
            let skills = terms.reviewer_competency_names().iter();
            lessons
                .extend(skills.map(|skill| lesson(reviewer, skill, Cause::Reviewed, (*answer, *score), corroborated)));
        }
        let skills = terms.producer_competency_names().iter();
        let Opening { producer, prior, .. } = &self.opening;
        lessons.extend(skills.map(|skill| lesson(producer, skill, Cause::Produced, (Answer::Yes, *prior), weight)));
        lessons
    }

    /// The unit's id, which is the hash of its first link.
    #[must_use]
    pub fn sha256(&self) -> &str {
        &self.links[0].sha256
    }

    /// The hash of its last link.
    #[must_use]
    pub fn head(&self) -> &str {
        &self.links[self.links.len() - 1].sha256
    }

    /// The opening's link, and then one for each review.
    #[must_use]
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// What it began with.
    #[must_use]
    pub fn opening(&self) -> &Opening {
        &self.opening
    }

    /// The reviews, in the order in which they came.
    #[must_use]
    pub fn reviews(&self) -> &[Review] {
        &self.reviews
    }

    /// Where it stands.
    #[must_use]
    pub fn evaluation(&self) -> Evaluation {
        self.evaluation
    }
}
