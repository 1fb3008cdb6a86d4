//! Working out two scores from the answers that were stored when there was one.

use std::collections::HashMap;

use spine_runtime::Timestamp;

use crate::tally::Tally;
use crate::{Adjustment, Probability, Scores, Unit};

/// Track records that are learnt afresh from closed units, by today's formulas.
///
/// The scores and the verdict in a unit's links are ignored: only who answered what counts.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    /// By agent, and then by skill.
    tallies: HashMap<String, HashMap<String, Tally>>,
}

impl Replay {
    /// Learns from a unit. Give them in the order in which they closed.
    pub fn learn(&mut self, unit: &Unit) {
        let terms = &unit.opening().terms;
        let as_producer = |skill: &String| Some(self.tally(&unit.opening().producer, skill).score());
        let prior = Probability::standing(terms.producer_competency_names().iter().map(as_producer));
        let mut reviews = unit.reviews().to_vec();
        for review in &mut reviews {
            let skills = terms.reviewer_competency_names().iter();
            let standing = Scores::standing(skills.map(|skill| self.tally(&review.reviewer, skill).scores()));
            review.weigh(standing);
        }
        for lesson in unit.lessons_from(prior, &reviews) {
            let before = self.tally(&lesson.agent, &lesson.competency);
            let after = before.after(&before.recount(&lesson));
            self.tallies.entry(lesson.agent).or_default().insert(lesson.competency, after);
        }
    }

    /// Gives an agent its parent's track records, as they stand now.
    pub fn fork(&mut self, parent: &str, agent: &str) {
        let inherited = self.tallies.get(parent).cloned().unwrap_or_default();
        self.tallies.insert(agent.to_owned(), inherited);
    }

    /// The link that gives a chain its replayed scores, or `None` if its `latest` has two scores already.
    #[must_use]
    pub fn rebuilt(&self, latest: &Adjustment, at: Timestamp) -> Option<Adjustment> {
        let tally = self.tally(&latest.lesson.agent, &latest.lesson.competency);
        latest.predates_two_scores().then(|| latest.rebuilt(tally, at))
    }

    fn tally(&self, agent: &str, skill: &str) -> Tally {
        self.tallies.get(agent).and_then(|skills| skills.get(skill)).copied().unwrap_or(Tally::NEWCOMER)
    }
}
