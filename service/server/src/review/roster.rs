//! Who a project's agents are, and which of them can be expected to review.
//!
//! No agent's name is stored. Those of tokens and of deployed agents are found by hashing them.

use std::collections::{BTreeSet, HashMap};

use super::projects::{CASES, Project};
use super::waiting;
use crate::app::App;
use crate::auth::{Kind, Role};
use crate::problem::Result;
use crate::store::{Tx, params};

/// Each agent is its hash.
pub struct Roster {
    names: HashMap<String, String>,
    /// Those who hold a live token with the role `review`, and answer for themselves.
    pub holders: BTreeSet<String>,
    /// When each agent last lost such a token.
    pub revoked_at: HashMap<String, i64>,
    /// The project's services that can answer for its registered agents.
    pub stewards: BTreeSet<String>,
}

impl Roster {
    pub fn of(app: &App, tx: &mut Tx<'_>, project: &Project) -> Result<Self> {
        let mut roster = Self {
            names: HashMap::new(),
            holders: BTreeSet::new(),
            revoked_at: HashMap::new(),
            stewards: BTreeSet::new(),
        };
        let sql = "SELECT name, kind, roles, revoked_at FROM tokens WHERE LOWER(COALESCE(project, $2)) = $1";
        for token in tx.query(sql, params![project.uuid, CASES])? {
            let agent = roster.learn_name(project, token.get(0)?);
            // An administrator can always answer. If that counted, no review would ever be stuck.
            if !token.get::<String>(2)?.split(' ').any(|role| role == Role::Review.as_str()) {
                continue;
            }
            if let Some(revoked_at) = token.get::<Option<i64>>(3)? {
                let latest = roster.revoked_at.entry(agent).or_default();
                *latest = revoked_at.max(*latest);
            } else if token.get::<Kind>(1)? == Kind::Service && project.uuid != CASES {
                roster.stewards.insert(agent);
            } else {
                roster.holders.insert(agent);
            }
        }
        if project.uuid == CASES {
            for workflow in app.policies.all().map(|policy| &policy.checked) {
                let units = workflow.nodes.iter().filter_map(|node| node.work_unit());
                let producers = workflow.nodes.iter().filter_map(|node| node.agent());
                for agent in producers.chain(units.flat_map(|unit| &unit.reviewers)) {
                    roster.learn_name(project, waiting::agent_name(&workflow.name, &agent.path));
                }
            }
        }
        Ok(roster)
    }

    /// Gives the agent that has this name.
    fn learn_name(&mut self, project: &Project, name: String) -> String {
        let agent = project.agent_sha256(&name);
        self.names.insert(agent.clone(), name);
        agent
    }

    pub fn name(&self, agent: &str) -> Option<&str> {
        self.names.get(agent).map(String::as_str)
    }

    /// Everyone who can be expected to answer, apart from the agents that a workflow asks.
    ///
    /// A project's service needs `review` just to open units. So it counts only once it has answered in its own
    /// name, and it stands for each registered agent that is not known only as a producer.
    pub fn reviewers(&self, tx: &mut Tx<'_>, project: &Project) -> Result<Vec<String>> {
        let mut reviewers = self.holders.clone();
        if !self.stewards.is_empty() {
            // A fork of a producer has its scores, before it has produced anything.
            let sql = "SELECT g.sha256 FROM agents g WHERE g.project_seq = $1 AND (
                           EXISTS (SELECT 1 FROM answer_counts n WHERE n.agent_seq = g.seq)
                           OR NOT EXISTS (SELECT 1 FROM producers p WHERE p.agent_seq = g.seq)
                           AND NOT EXISTS (
                               SELECT 1 FROM competencies c
                               JOIN adjustments a ON a.competency_seq = c.seq AND a.sequence = c.last_sequence
                               WHERE c.agent_seq = g.seq AND a.passes_right IS NULL))";
            for row in tx.query(sql, params![project.seq])? {
                let agent: String = row.get(0)?;
                if self.stewards.contains(&agent) || !self.revoked_at.contains_key(&agent) {
                    reviewers.insert(agent);
                }
            }
        }
        Ok(reviewers.into_iter().collect())
    }
}
