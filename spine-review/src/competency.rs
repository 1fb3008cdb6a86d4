//! An agent's score in one skill, as a chain of adjustments. The latest holds all that the next needs.

use spine_core::json::quoted;
use spine_runtime::Timestamp;

use crate::Probability;
use crate::chain::{self, Break, Link};

/// A newcomer's score counts as this many outcomes.
const FIRST_WEIGHT: u32 = 4;
/// No history counts for more, so that a score follows an agent that changes.
const MOST_WEIGHT: u32 = 200;
/// A score that moves by fewer millionths is stable.
const LEAST_TREND: u32 = 100;

words! {
    /// Which way an adjustment moved a score.
    Trend {
        /// Up by 0.0001 or more.
        Improving = "IMPROVING",
        /// By less than that.
        Stable = "STABLE",
        /// Down by 0.0001 or more.
        Regressing = "REGRESSING",
    }
}

words! {
    /// Why a score was adjusted.
    #[non_exhaustive]
    Cause {
        /// The agent reviewed a unit.
        Reviewed = "reviewed",
        /// The agent's work was reviewed.
        Produced = "produced",
        /// The agent inherited the score from its parent.
        Forked = "forked",
    }
}

/// What a closed unit says of one agent in one skill.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lesson {
    /// The agent.
    pub agent: String,
    /// The skill.
    pub competency: String,
    /// The part that the agent played.
    pub cause: Cause,
    /// The unit's id. A fork has none.
    pub work_unit: Option<String>,
    /// The probability that the agent was right.
    pub target: Probability,
    /// How many outcomes this counts as.
    pub weight: u32,
    /// When the unit closed.
    pub at: Timestamp,
    /// The standing at which the target counts the agent's own part, until it is applied to a score.
    pub(crate) counted_at: Option<Probability>,
}

/// One link of a competency's chain.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adjustment {
    /// What was learnt.
    pub lesson: Lesson,
    /// Its place in the chain, from 1.
    pub sequence: u64,
    /// The hash of the link before. A fork's first link holds its parent's.
    pub previous: Option<String>,
    /// The score afterwards.
    pub score: Probability,
    /// How many outcomes that score counts as.
    pub weight: u32,
    /// Which way it moved.
    pub trend: Trend,
    /// What to store.
    pub link: Link,
}

impl Adjustment {
    /// Moves the score to the weighted mean of itself and the lesson's target.
    ///
    /// The agent's own part is first counted again at this score. It may have been counted at the mean of
    /// several skills, and each would then drift to that mean whatever the answer.
    #[must_use]
    pub fn after(latest: Option<&Self>, lesson: &Lesson) -> Self {
        let (before, weight) = latest.map_or((Probability::NEWCOMER, FIRST_WEIGHT), |it| (it.score, it.weight));
        let target = lesson.counted_at.map_or(lesson.target, |standing| lesson.target.recounted(standing, before));
        let lesson = Lesson { target, counted_at: None, ..lesson.clone() };
        let weighed = |score: Probability, weight: u32| u64::from(score.millionths()) * u64::from(weight);
        let total = (u64::from(weight) + u64::from(lesson.weight)).max(1);
        let mean = (weighed(before, weight) + weighed(lesson.target, lesson.weight) + total / 2) / total;
        let score = Probability::saturating(mean).fallible();
        let trend = match score.millionths().abs_diff(before.millionths()) {
            ..LEAST_TREND => Trend::Stable,
            _ if score > before => Trend::Improving,
            _ => Trend::Regressing,
        };
        let (sequence, previous) = latest.map_or((1, None), |it| (it.sequence + 1, Some(it.link.sha256.clone())));
        let weight = weight.saturating_add(lesson.weight).min(MOST_WEIGHT);
        Self::new(lesson, sequence, previous, score, weight, trend)
    }

    /// The first link of another agent's chain, which takes up the track record from here.
    #[must_use]
    pub fn fork(&self, agent: &str, at: Timestamp) -> Self {
        let (agent, competency) = (agent.to_owned(), self.lesson.competency.clone());
        let lesson = Lesson {
            agent,
            competency,
            cause: Cause::Forked,
            work_unit: None,
            target: self.score,
            weight: 0,
            at,
            counted_at: None,
        };
        Self::new(lesson, 1, Some(self.link.sha256.clone()), self.score, self.weight, Trend::Stable)
    }

    fn new(
        lesson: Lesson,
        sequence: u64,
        previous: Option<String>,
        score: Probability,
        weight: u32,
        trend: Trend,
    ) -> Self {
        let members = vec![
            ("agent_name_sha256", quoted(&lesson.agent)),
            ("cause", quoted(lesson.cause.as_str())),
            ("competency_name", quoted(&lesson.competency)),
            ("score", score.to_string()),
            ("target", lesson.target.to_string()),
            ("target_weight", lesson.weight.to_string()),
            ("trend", quoted(trend.as_str())),
            ("weight", weight.to_string()),
            ("work_unit_sha256", chain::optional(lesson.work_unit.as_deref())),
        ];
        let link = Link::new(sequence, previous.as_deref(), lesson.at, members);
        Self { lesson, sequence, previous, score, weight, trend, link }
    }

    /// Reads the stored link that should stand at `sequence`.
    ///
    /// # Errors
    ///
    /// If it does not match its hash, or belongs elsewhere.
    pub fn read(link: &Link, sequence: u64) -> Result<Self, Break> {
        let read = link.read(sequence, |members| {
            let lesson = Lesson {
                agent: members.text("agent_name_sha256")?,
                competency: members.text("competency_name")?,
                cause: Cause::from_word(&members.text("cause")?)?,
                work_unit: members.text("work_unit_sha256"),
                target: members.probability("target")?,
                weight: members.count("target_weight")?,
                at: members.at()?,
                counted_at: None,
            };
            let (score, trend) = (members.probability("score")?, Trend::from_word(&members.text("trend")?)?);
            Some(Self::new(lesson, sequence, members.text("previous"), score, members.count("weight")?, trend))
        })?;
        link.compare(&read.link, sequence).map(|()| read)
    }

    /// Computes this link again from the one before it.
    ///
    /// With `None` it is the oldest that is kept. If that continues a pruned chain or a parent's, it is
    /// taken as the starting point.
    ///
    /// # Errors
    ///
    /// If it does not follow.
    pub fn follows(&self, before: Option<&Self>) -> Result<(), Break> {
        if before.is_none() && (self.sequence > 1 || self.lesson.cause == Cause::Forked) {
            return Ok(());
        }
        self.link.compare(&Self::after(before, &self.lesson).link, self.sequence)
    }
}
