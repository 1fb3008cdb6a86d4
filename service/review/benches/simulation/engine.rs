//! The engine, with each agent's latest adjustment kept in memory. An agent has one skill.

use std::collections::HashMap;

use spine_review::{Adjustment, Answer, Opening, Probability, Review, Scores, Terms, Unit};
use spine_runtime::Timestamp;

pub const NOW: Timestamp = Timestamp::UNIX_EPOCH;

pub fn say(is_right: bool) -> Answer {
    if is_right { Answer::Yes } else { Answer::No }
}

#[derive(Default)]
pub struct Engine(HashMap<String, Adjustment>);

impl Engine {
    pub fn score(&self, agent: &str) -> Probability {
        Probability::standing([self.0.get(agent).map(|latest| latest.score)])
    }

    pub fn open(&self, producer: &str, terms: Terms) -> Unit {
        Unit::open(Opening::new("", producer, self.score(producer), b"", terms, NOW))
    }

    pub fn review(&self, reviewer: &str, answer: Answer) -> Review {
        let scores = Scores::standing([self.0.get(reviewer).and_then(|latest| latest.scores)]);
        Review::new(reviewer, scores, answer, NOW)
    }

    pub fn learn(&mut self, unit: &Unit) {
        for lesson in unit.lessons() {
            let adjustment = Adjustment::after(self.0.get(&lesson.agent), &lesson);
            self.0.insert(lesson.agent, adjustment);
        }
    }
}
