//! How much review a piece of work needs. A workflow and the review engine share these rules.

use std::fmt;

use crate::{Decimal, text};

const MOST_REVIEWS: u32 = 100;
const MOST_COMPETENCIES: usize = 16;
const LONGEST_NAME: usize = 100;

/// How much review a work unit needs, and in which skills.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terms {
    minimum_reviews: u32,
    maximum_reviews: u32,
    minimum_confidence: Decimal,
    reviewer_competency_names: Vec<String>,
    producer_competency_names: Vec<String>,
}

/// Why some [`Terms`] cannot be met.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InvalidTerms {
    /// The field at fault, such as `minimum_reviews`.
    pub field: &'static str,
    /// What is wrong with it.
    pub message: String,
}

impl Terms {
    /// Terms in the competencies `reviewing` and `producing`.
    ///
    /// # Errors
    ///
    /// If the minimum is above the maximum, the maximum is above 100, or the confidence is outside 0 to 1.
    pub fn new(minimum_reviews: u32, maximum_reviews: u32, minimum_confidence: Decimal) -> Result<Self, InvalidTerms> {
        let invalid = |field, message| Err(InvalidTerms { field, message });
        if maximum_reviews > MOST_REVIEWS {
            return invalid("maximum_reviews", format!("a work unit has at most {MOST_REVIEWS} reviews"));
        }
        if minimum_reviews > maximum_reviews {
            let message = format!("{minimum_reviews} is above `maximum_reviews`, which is {maximum_reviews}");
            return invalid("minimum_reviews", message);
        }
        if !(Decimal::ZERO..=Decimal::ONE).contains(&minimum_confidence) {
            return invalid("minimum_confidence", format!("{minimum_confidence} is not from 0 to 1, as 0.95 is"));
        }
        Ok(Self {
            minimum_reviews,
            maximum_reviews,
            minimum_confidence: minimum_confidence.normalize(),
            reviewer_competency_names: vec!["reviewing".to_owned()],
            producer_competency_names: vec!["producing".to_owned()],
        })
    }

    /// Sets the skills by which reviewers are weighed.
    ///
    /// # Errors
    ///
    /// Unless there are 1 to 16 different names, each one line of 1 to 100 characters.
    pub fn reviewed_in(self, names: Vec<String>) -> Result<Self, InvalidTerms> {
        Ok(Self { reviewer_competency_names: checked("reviewer_competency_names", names)?, ..self })
    }

    /// Sets the skills by which the producer is weighed.
    ///
    /// # Errors
    ///
    /// As [`reviewed_in`](Self::reviewed_in).
    pub fn produced_in(self, names: Vec<String>) -> Result<Self, InvalidTerms> {
        Ok(Self { producer_competency_names: checked("producer_competency_names", names)?, ..self })
    }

    /// The reviews to collect before confidence counts.
    #[must_use]
    pub fn minimum_reviews(&self) -> u32 {
        self.minimum_reviews
    }

    /// The reviews after which an unresolved unit halts. With 0, the work is approved unreviewed.
    #[must_use]
    pub fn maximum_reviews(&self) -> u32 {
        self.maximum_reviews
    }

    /// The confidence at which a unit resolves.
    #[must_use]
    pub fn minimum_confidence(&self) -> Decimal {
        self.minimum_confidence
    }

    /// The skills by which reviewers are weighed.
    #[must_use]
    pub fn reviewer_competency_names(&self) -> &[String] {
        &self.reviewer_competency_names
    }

    /// The skills by which the producer is weighed.
    #[must_use]
    pub fn producer_competency_names(&self) -> &[String] {
        &self.producer_competency_names
    }
}

fn checked(field: &'static str, names: Vec<String>) -> Result<Vec<String>, InvalidTerms> {
    let invalid = |message| Err(InvalidTerms { field, message });
    if !(1..=MOST_COMPETENCIES).contains(&names.len()) {
        return invalid(format!("name 1 to {MOST_COMPETENCIES} competencies"));
    }
    for (place, name) in names.iter().enumerate() {
        let is_one_line = name.trim() == name && !name.contains(char::is_control);
        if !is_one_line || !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            return invalid(format!("a name is one line of 1 to {LONGEST_NAME} characters, with no space at its ends"));
        }
        if names[..place].contains(name) {
            return invalid(format!("`{}` appears twice", text::clip(name)));
        }
    }
    Ok(names)
}

impl fmt::Display for InvalidTerms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`: {}", self.field, self.message)
    }
}

impl std::error::Error for InvalidTerms {}
