//! An agent's scores in one skill, as a chain of adjustments. The latest holds all that the next needs.

use spine_core::json::quoted;
use spine_runtime::Timestamp;

use crate::chain::{self, Break, Format, Link};
use crate::tally::Tally;
use crate::{Answer, Probability, Scores, one_score};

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
        /// The chain had one score, and its two were worked out from the stored answers.
        Rebuilt = "rebuilt",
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
    /// The unit's id. A fork and a rebuilding have none.
    pub work_unit: Option<String>,
    /// What the agent said, if it was a reviewer.
    pub answer: Option<Answer>,
    /// Whether all the unit's reviewers said the same.
    pub is_unanimous: bool,
    /// The probability that the agent was right.
    pub target: Probability,
    /// How many outcomes this counts as.
    pub weight: u32,
    /// When the unit closed.
    pub at: Timestamp,
    /// The standing at which the target counts the agent's own part, until it is applied to a score.
    pub(crate) counted_at: Option<Scores>,
}

impl Lesson {
    /// For a link that takes its score from elsewhere, and learns nothing.
    fn taken_over(agent: &str, competency: &str, cause: Cause, score: Probability, at: Timestamp) -> Self {
        Self {
            agent: agent.to_owned(),
            competency: competency.to_owned(),
            cause,
            work_unit: None,
            answer: None,
            is_unanimous: false,
            target: score,
            weight: 0,
            at,
            counted_at: None,
        }
    }
}

/// Where a link leaves its agent.
pub(crate) struct Standing {
    pub score: Probability,
    pub scores: Option<Scores>,
    pub weight: u32,
    pub tally: Tally,
}

impl From<Tally> for Standing {
    fn from(tally: Tally) -> Self {
        Self { score: tally.score(), scores: tally.scores(), weight: tally.weight(), tally }
    }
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
    /// The score afterwards: how often a producer is right, or the mean of a reviewer's `scores`.
    pub score: Probability,
    /// What to weigh the agent's answers by. It is `None` until one of its reviews has counted.
    pub scores: Option<Scores>,
    /// How many outcomes that score counts as.
    pub weight: u32,
    /// Which way it moved.
    pub trend: Trend,
    /// What to store.
    pub link: Link,
    format: Format,
    tally: Tally,
}

impl Adjustment {
    /// Adds the lesson to the agent's outcomes, and works out its scores from them.
    #[must_use]
    pub fn after(latest: Option<&Self>, lesson: &Lesson) -> Self {
        let before = latest.map_or(Tally::NEWCOMER, |latest| latest.tally);
        let lesson = before.recount(lesson);
        let standing = before.after(&lesson).into();
        Self::next(Format::TwoScores, latest, lesson, standing)
    }

    /// The first link of another agent's chain, which takes up the track record from here.
    #[must_use]
    pub fn fork(&self, agent: &str, at: Timestamp) -> Self {
        let lesson = Lesson::taken_over(agent, &self.lesson.competency, Cause::Forked, self.score, at);
        let standing = Standing { score: self.score, scores: self.scores, weight: self.weight, tally: self.tally };
        Self::new(Format::TwoScores, lesson, 1, Some(self.link.sha256.clone()), standing, Trend::Stable)
    }

    /// Whether the link is in the format `spine-review/1`. A [`Replay`](crate::Replay) gives its chain two scores.
    #[must_use]
    pub fn predates_two_scores(&self) -> bool {
        self.format == Format::OneScore
    }

    pub(crate) fn rebuilt(&self, tally: Tally, at: Timestamp) -> Self {
        let Lesson { agent, competency, .. } = &self.lesson;
        let lesson = Lesson::taken_over(agent, competency, Cause::Rebuilt, tally.score(), at);
        Self::next(Format::TwoScores, Some(self), lesson, tally.into())
    }

    pub(crate) fn next(format: Format, latest: Option<&Self>, lesson: Lesson, standing: Standing) -> Self {
        let before = latest.map_or(Probability::NEWCOMER, |latest| latest.score);
        let trend = match standing.score.millionths().abs_diff(before.millionths()) {
            ..LEAST_TREND => Trend::Stable,
            _ if standing.score > before => Trend::Improving,
            _ => Trend::Regressing,
        };
        let sequence = latest.map_or(1, |latest| latest.sequence + 1);
        let previous = latest.map(|latest| latest.link.sha256.clone());
        Self::new(format, lesson, sequence, previous, standing, trend)
    }

    fn new(
        format: Format,
        lesson: Lesson,
        sequence: u64,
        previous: Option<String>,
        standing: Standing,
        trend: Trend,
    ) -> Self {
        let Standing { score, scores, weight, tally } = standing;
        let mut members = vec![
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
        if format == Format::TwoScores {
            members.push(("answer", chain::optional(lesson.answer.map(Answer::as_str))));
            members.push(("tally", tally.to_json()));
            members.push(("unanimous", lesson.is_unanimous.to_string()));
            members.extend(Scores::members(scores));
        }
        let link = Link::new(format, sequence, previous.as_deref(), lesson.at, members);
        Self { lesson, sequence, previous, score, scores, weight, trend, link, format, tally }
    }

    /// Reads the stored link that should stand at `sequence`.
    ///
    /// # Errors
    ///
    /// If it does not match its hash, or belongs elsewhere.
    pub fn read(link: &Link, sequence: u64) -> Result<Self, Break> {
        let read = link.read(sequence, |format, members| {
            let lesson = Lesson {
                agent: members.text("agent_name_sha256")?,
                competency: members.text("competency_name")?,
                cause: Cause::from_word(&members.text("cause")?)?,
                work_unit: members.text("work_unit_sha256"),
                answer: members.text("answer").and_then(|word| Answer::from_word(&word)),
                is_unanimous: members.flag("unanimous").unwrap_or(false),
                target: members.probability("target")?,
                weight: members.count("target_weight")?,
                at: members.at()?,
                counted_at: None,
            };
            let score = members.probability("score")?;
            let weight = members.count("weight")?;
            let standing = match format {
                Format::OneScore => one_score::standing(lesson.cause, score, weight),
                Format::TwoScores => {
                    let tally = Tally::read(members.object("tally")?)?;
                    Standing { score, scores: Scores::read(members), weight, tally }
                }
            };
            let trend = Trend::from_word(&members.text("trend")?)?;
            Some(Self::new(format, lesson, sequence, members.text("previous"), standing, trend))
        })?;
        link.compare(&read.link, sequence).map(|()| read)
    }

    /// Computes this link again from the one before it.
    ///
    /// With `None` it is the oldest that is kept. If that continues a pruned chain or a parent's, it is
    /// taken as the starting point. So are the outcomes in the one link that rebuilds a chain's scores.
    ///
    /// # Errors
    ///
    /// If it does not follow.
    pub fn follows(&self, before: Option<&Self>) -> Result<(), Break> {
        if before.is_none() && (self.sequence > 1 || self.lesson.cause == Cause::Forked) {
            return Ok(());
        }
        let had_two_scores = before.is_some_and(|before| !before.predates_two_scores());
        let computed = match (self.format, self.lesson.cause, before) {
            (Format::OneScore, ..) if had_two_scores => {
                return Err(Break::at(self.sequence, "it is in an older format than the link before"));
            }
            (Format::OneScore, ..) => one_score::after(before, &self.lesson),
            (_, Cause::Rebuilt, Some(before)) if !had_two_scores => before.rebuilt(self.tally, self.lesson.at),
            (_, Cause::Rebuilt, _) => {
                return Err(Break::at(self.sequence, "only a chain with one score can be rebuilt"));
            }
            _ => Self::after(before, &self.lesson),
        };
        self.link.compare(&computed.link, self.sequence)
    }
}
