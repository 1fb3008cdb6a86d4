//! A project's reviewers, best first. It reads one count for each and the head of each chain, never a history.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use spine_review::{Answer, Probability, Scores};

use super::agents::Agent;
use super::projects::Project;
use super::roster::Roster;
use crate::problem::{Problem, Result};
use crate::store::{Row, Tx, params};

#[derive(Default)]
pub struct Reviewer {
    pub agent: String,
    pub is_trainer: bool,
    /// Every answer that it has given, whether or not the unit has closed.
    pub said_yes: i64,
    pub said_no: i64,
    /// The skills in which one of its reviews has counted.
    pub skills: Vec<(String, Scores)>,
}

impl Reviewer {
    /// The mean over its skills.
    pub fn scores(&self) -> Option<Scores> {
        (!self.skills.is_empty()).then(|| Scores::standing(self.skills.iter().map(|(_, scores)| Some(*scores))))
    }

    pub fn answers(&self) -> i64 {
        self.said_yes + self.said_no
    }
}

/// It must come last in an answer's transaction, so that its lock is never held while another is waited for.
pub fn count_answer(tx: &mut Tx<'_>, by: &Agent, answer: Answer) -> Result<()> {
    let sql = "INSERT INTO answer_counts (agent_seq, said_yes, said_no) VALUES ($1, $2, $3) ON CONFLICT (agent_seq)
               DO UPDATE SET said_yes = answer_counts.said_yes + $2, said_no = answer_counts.said_no + $3";
    tx.execute(sql, params![by.seq, answer == Answer::Yes, answer == Answer::No]).map(drop)
}

/// Everyone who has answered, or holds a token to. Those with no score come last.
pub fn ranking(tx: &mut Tx<'_>, project: &Project, roster: &Roster) -> Result<Vec<Reviewer>> {
    let sql = "SELECT g.sha256, g.trainer, n.said_yes, n.said_no, c.name, a.passes_right, a.stops_wrong
               FROM agents g JOIN answer_counts n ON n.agent_seq = g.seq
               LEFT JOIN competencies c ON c.agent_seq = g.seq
               LEFT JOIN adjustments a ON a.competency_seq = c.seq AND a.sequence = c.last_sequence
               WHERE g.project_seq = $1 ORDER BY c.seq";
    let mut by_agent: BTreeMap<_, _> =
        roster.holders.iter().map(|agent| (agent.clone(), Reviewer::default())).collect();
    for row in tx.query(sql, params![project.seq])? {
        let reviewer = by_agent.entry(row.get(0)?).or_default();
        reviewer.is_trainer = row.get(1)?;
        reviewer.said_yes = row.get(2)?;
        reviewer.said_no = row.get(3)?;
        if let Some((passes_right, stops_wrong)) = probability(&row, 5)?.zip(probability(&row, 6)?) {
            reviewer.skills.push((row.get(4)?, Scores { passes_right, stops_wrong }));
        }
    }
    let mut reviewers: Vec<_> = by_agent.into_iter().map(|(agent, reviewer)| Reviewer { agent, ..reviewer }).collect();
    reviewers.sort_by_cached_key(|reviewer| {
        (Reverse(reviewer.scores().map(Scores::mean)), Reverse(reviewer.answers()), roster.name(&reviewer.agent))
    });
    Ok(reviewers)
}

fn probability(row: &Row, column: usize) -> Result<Option<Probability>> {
    let Some(millionths) = row.get::<Option<i64>>(column)? else { return Ok(None) };
    let probability = millionths.try_into().ok().and_then(Probability::from_millionths);
    probability.map(Some).ok_or_else(|| Problem::internal(format_args!("{millionths} is stored as a score")))
}
