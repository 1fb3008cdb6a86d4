//! The links of a work unit. Only what came from outside is read back; the rest is computed again.

use spine_core::json::quoted;

use crate::chain::{self, Format, Members};
use crate::{Answer, Break, Evaluation, Link, Opening, Review, Reweighing, Scores, Terms, Unit};

fn with(evaluation: Evaluation, mut members: Vec<(&str, String)>) -> Vec<(&str, String)> {
    members.extend([
        ("best_answer", quoted(evaluation.answer.as_str())),
        ("confidence", evaluation.confidence.to_string()),
        ("verdict", quoted(evaluation.verdict.as_str())),
    ]);
    members
}

pub(crate) fn opening_link(format: Format, opening: &Opening, evaluation: Evaluation) -> Link {
    let (terms, names) = (&opening.terms, |names: &[String]| chain::strings(names.iter().map(String::as_str)));
    let members = vec![
        ("key", quoted(&opening.key)),
        ("maximum_reviews", terms.maximum_reviews().to_string()),
        ("minimum_confidence", terms.minimum_confidence().to_string()),
        ("minimum_reviews", terms.minimum_reviews().to_string()),
        ("prior", opening.prior.to_string()),
        ("producer_competency_names", names(terms.producer_competency_names())),
        ("producer_name_sha256", quoted(&opening.producer)),
        ("reviewer_competency_names", names(terms.reviewer_competency_names())),
        ("work_sha256", quoted(&opening.work_sha256)),
    ];
    Link::new(format, 1, None, opening.at, with(evaluation, members))
}

fn read_opening(members: Members<'_>) -> Option<Opening> {
    let (minimum, maximum) = (members.count("minimum_reviews")?, members.count("maximum_reviews")?);
    let terms = Terms::new(minimum, maximum, members.decimal("minimum_confidence")?).ok()?;
    let terms = terms.reviewed_in(members.texts("reviewer_competency_names")?).ok()?;
    Some(Opening {
        key: members.text("key")?,
        producer: members.text("producer_name_sha256")?,
        prior: members.probability("prior")?,
        work_sha256: members.text("work_sha256")?,
        terms: terms.produced_in(members.texts("producer_competency_names")?).ok()?,
        at: members.at()?,
    })
}

pub(crate) fn review_link(
    format: Format,
    review: &Review,
    evaluation: Evaluation,
    sequence: u64,
    previous: &str,
) -> Link {
    let mut members = vec![
        ("agent_name_sha256", quoted(&review.reviewer)),
        ("answer", quoted(review.answer.as_str())),
        ("score", review.score.to_string()),
        ("slot", review.slot.unwrap_or_default().to_string()),
        ("trainer", review.is_trainer.to_string()),
    ];
    if format == Format::TwoScores {
        members.extend(Scores::members(Some(review.scores)));
    }
    if let Some(Reweighing { prior, reviewers }) = &review.reweighing {
        let reviewers: Vec<_> = reviewers.iter().map(|scores| scores.to_json()).collect();
        let reweighing = vec![("prior", prior.to_string()), ("reviewers", format!("[{}]", reviewers.join(",")))];
        members.push(("reweighing", chain::object(reweighing)));
    }
    Link::new(format, sequence, Some(previous), review.at, with(evaluation, members))
}

fn read_reweighing(members: Members<'_>) -> Option<Reweighing> {
    let reviewers = members.objects("reviewers")?.into_iter().map(Scores::read).collect::<Option<_>>()?;
    Some(Reweighing { prior: members.probability("prior")?, reviewers })
}

fn read_review(format: Format, members: Members<'_>) -> Option<Review> {
    let score = members.probability("score")?;
    let (scores, reweighing) = match format {
        Format::OneScore => (score.into(), None),
        Format::TwoScores => (Scores::read(members)?, members.object("reweighing").and_then(read_reweighing)),
    };
    Some(Review {
        reviewer: members.text("agent_name_sha256")?,
        scores,
        score,
        is_trainer: members.flag("trainer")?,
        answer: Answer::from_word(&members.text("answer")?)?,
        slot: Some(members.count("slot")?),
        at: members.at()?,
        reweighing,
    })
}

impl Unit {
    /// Takes up a stored unit, by replaying its links. `sha256` and `head` say where they must begin and end.
    ///
    /// # Errors
    ///
    /// The first link that was altered, removed, added or moved, or whose verdict does not follow.
    pub fn restore(links: &[Link], sha256: &str, head: &str) -> Result<Self, Break> {
        let (first, rest) = links.split_first().ok_or_else(|| Break::at(1, "it is missing"))?;
        let mut unit = first.read(1, |format, members| Some(Self::open_in(format, read_opening(members)?)))?;
        first.compare(&unit.links()[0], 1)?;
        if unit.sha256() != sha256 {
            return Err(Break::at(1, "its hash is not the work unit's id"));
        }
        for (sequence, link) in (2..).zip(rest) {
            if unit.head() == head {
                return Err(Break::at(sequence, "it comes after the head of the chain"));
            }
            let (format, review) =
                link.read(sequence, |format, members| Some((format, read_review(format, members)?)))?;
            if format == Format::OneScore && !unit.predates_two_scores() {
                return Err(Break::at(sequence, "it is in an older format than the link before"));
            }
            unit.answer_in(format, review).map_err(|why| Break::at(sequence, why.to_string()))?;
            link.compare(&unit.links()[unit.reviews().len()], sequence)?;
        }
        match unit.head() == head {
            true => Ok(unit),
            false => {
                Err(Break::at(links.len() as u64, "it is not the head: it was replaced, or later links were removed"))
            }
        }
    }
}
