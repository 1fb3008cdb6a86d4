//! One piece of work, and its family of reviews.

use std::fmt;

use spine_core::digest;
use spine_runtime::Timestamp;

use crate::chain::Format;
use crate::{Answer, Cause, Evaluation, Lesson, Link, Probability, Scores, Terms, evaluation, family};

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
    /// Its standing in the required skills, by which its answer is weighed.
    pub scores: Scores,
    /// The mean of those two.
    pub score: Probability,
    /// Whether its answer is the truth.
    pub is_trainer: bool,
    /// Yes or no.
    pub answer: Answer,
    /// The slot that it claims, from 1. `None` takes the first that is free.
    pub slot: Option<u32>,
    /// When it answered.
    pub at: Timestamp,
    /// For a unit that [predates two scores](Unit::predates_two_scores). Any other ignores it.
    pub reweighing: Option<Reweighing>,
}

/// Present standings, to take the place of those that a unit recorded when there was one score.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reweighing {
    /// The producer's.
    pub prior: Probability,
    /// Those of the reviewers so far, in the order in which they answered.
    pub reviewers: Vec<Scores>,
}

impl Review {
    /// An answer for any free slot.
    #[must_use]
    pub fn new(reviewer: &str, scores: impl Into<Scores>, answer: Answer, at: Timestamp) -> Self {
        let scores = scores.into();
        let reviewer = reviewer.to_owned();
        Self { reviewer, scores, score: scores.mean(), is_trainer: false, answer, slot: None, at, reweighing: None }
    }

    /// A trainer's answer for any free slot.
    #[must_use]
    pub fn by_trainer(reviewer: &str, answer: Answer, at: Timestamp) -> Self {
        Self { is_trainer: true, ..Self::new(reviewer, Probability::CERTAIN, answer, at) }
    }

    pub(crate) fn weigh(&mut self, scores: Scores) {
        self.scores = scores;
        self.score = scores.mean();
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
    /// That of its last link.
    format: Format,
}

impl Unit {
    /// Opens a unit. One that needs no review has resolved already.
    #[must_use]
    pub fn open(opening: Opening) -> Self {
        Self::open_in(Format::TwoScores, opening)
    }

    pub(crate) fn open_in(format: Format, opening: Opening) -> Self {
        let evaluation = Evaluation::of(&opening.terms, opening.prior, &[]);
        let links = vec![family::opening_link(format, &opening, evaluation)];
        Self { opening, reviews: Vec::new(), evaluation, links, format }
    }

    /// Claims a slot, takes the answer, and adds its link.
    ///
    /// # Errors
    ///
    /// If the reviewer may not answer, or the slot is not free. Nothing is changed.
    pub fn answer(&mut self, review: Review) -> Result<Evaluation, Refusal> {
        self.answer_in(Format::TwoScores, review)
    }

    pub(crate) fn answer_in(&mut self, format: Format, mut review: Review) -> Result<Evaluation, Refusal> {
        self.admits(&review.reviewer)?;
        let slot = self.free_slots().find(|&free| review.slot.is_none_or(|wanted| wanted == free));
        review.slot = Some(slot.ok_or(Refusal::SlotNotFree)?);
        review.weigh(review.scores);
        if !self.predates_two_scores() {
            review.reweighing = None;
        }
        if let Some(Reweighing { prior, reviewers }) = &review.reweighing {
            self.opening.prior = *prior;
            self.reviews.iter_mut().zip(reviewers).for_each(|(earlier, scores)| earlier.weigh(*scores));
        }
        self.reviews.push(review.clone());
        self.evaluation = Evaluation::of(&self.opening.terms, self.opening.prior, &self.reviews);
        let sequence = self.links.len() as u64 + 1;
        self.links.push(family::review_link(format, &review, self.evaluation, sequence, self.head()));
        self.format = format;
        Ok(self.evaluation)
    }

    /// Whether all its links are in the format `spine-review/1`. If so, give its next review a [`Reweighing`].
    #[must_use]
    pub fn predates_two_scores(&self) -> bool {
        self.format == Format::OneScore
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
    /// A target counts the agent's own answer at the scores that it has already, so it gains only if the
    /// rest of the evidence agrees. A lone reviewer's lesson has no weight.
    #[must_use]
    pub fn lessons(&self) -> Vec<Lesson> {
        self.lessons_from(self.opening.prior, &self.reviews)
    }

    /// What it teaches if its producer and its reviews are weighed so.
    pub(crate) fn lessons_from(&self, prior: Probability, reviews: &[Review]) -> Vec<Lesson> {
        let Some(last) = reviews.last().filter(|_| self.evaluation.is_closed()) else { return Vec::new() };
        let (likelier, confidence) = evaluation::likelier(prior, reviews);
        let probability_of = |answer| if answer == likelier { confidence } else { confidence.complement() };
        let of_producer = Lesson {
            agent: self.opening.producer.clone(),
            competency: String::new(),
            cause: Cause::Produced,
            work_unit: Some(self.sha256().to_owned()),
            answer: None,
            is_unanimous: reviews.iter().all(|review| review.answer == last.answer),
            target: probability_of(Answer::Yes),
            weight: if last.is_trainer { TRAINER_WEIGHT } else { 1 },
            at: last.at,
            counted_at: Some(prior.into()),
        };
        let mut lessons = Vec::new();
        for review in reviews.iter().filter(|review| !review.is_trainer) {
            lessons.extend(self.opening.terms.reviewer_competency_names().iter().map(|skill| Lesson {
                agent: review.reviewer.clone(),
                competency: skill.clone(),
                cause: Cause::Reviewed,
                answer: Some(review.answer),
                target: probability_of(review.answer),
                weight: if reviews.len() > 1 { of_producer.weight } else { 0 },
                counted_at: Some(review.scores),
                ..of_producer.clone()
            }));
        }
        let skills = self.opening.terms.producer_competency_names().iter();
        lessons.extend(skills.map(|skill| Lesson { competency: skill.clone(), ..of_producer.clone() }));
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
