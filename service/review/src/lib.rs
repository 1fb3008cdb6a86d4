//! Calculates how far reviewed work can be trusted. It does no I/O and calls no model.
//!
//! Reviewers answer yes or no, each answer is weighed by its reviewer's track record, and a ladder
//! says whether to go on, resolve or halt. A unit that has closed then teaches the track records.
//!
//! ```
//! use spine_review::{Adjustment, Answer, Opening, Probability, Review, Scores, Terms, Unit, Verdict};
//!
//! let (now, new) = (spine_runtime::Timestamp::UNIX_EPOCH, Scores::NEWCOMER);
//! let terms = Terms::new(2, 5, "0.9".parse()?)?;
//! let opening = Opening::new("draft-17", "writer", Probability::NEWCOMER, b"The work.", terms, now);
//! let mut unit = Unit::open(opening);
//! assert_eq!(unit.answer(Review::new("ada", new, Answer::Yes, now))?.verdict, Verdict::Continue);
//! assert_eq!(unit.answer(Review::new("bo", new, Answer::Yes, now))?.verdict, Verdict::Resolve);
//! assert_eq!(unit.evaluation().confidence.to_string(), "0.927027");
//!
//! let ada = Adjustment::after(None, &unit.lessons()[0]);
//! assert_eq!(ada.score.to_string(), "0.745405");
//!
//! // Her next answer is weighed by how often she passes right work, and how often she stops wrong work.
//! let next = Review::new("ada", Scores::standing([ada.scores]), Answer::No, now);
//! assert_eq!(next.scores.stops_wrong.to_string(), "0.745405");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Units and competencies are stored as their [`Link`]s. Reading one back computes every link again.

#![forbid(unsafe_code)]

/// An enum that is stored as one of a few words.
macro_rules! words {
    ($(#[$about:meta])* $name:ident { $($(#[$each:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$each])* $variant),+ }

        impl $name {
            /// The word that is stored and served.
            #[must_use]
            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }

            /// The value for exactly that word.
            #[must_use]
            pub fn from_word(word: &str) -> Option<Self> {
                match word { $($word => Some(Self::$variant),)+ _ => None }
            }
        }
    };
}

mod chain;
mod competency;
mod evaluation;
mod family;
mod one_score;
mod probability;
mod replay;
mod scores;
mod tally;
mod unit;

pub use chain::{Break, Link, agent_sha256, commitment};
pub use competency::{Adjustment, Cause, Lesson, Trend};
pub use evaluation::{Answer, Evaluation, Verdict};
pub use probability::Probability;
pub use replay::Replay;
pub use scores::Scores;
pub use spine_runtime::workflow::{InvalidTerms, Terms};
pub use unit::{Opening, Refusal, Review, Reweighing, Unit};
