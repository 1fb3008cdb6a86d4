//! The open units of a project, a page at a time: all of them, those for one reviewer, or those that are stuck.

use spine_review::Break;

use super::projects::Project;
use super::units::{Held, IS_OPEN, Stored};
use crate::http::Page;
use crate::problem::Result;
use crate::store::{self, Param, Store, ToParam, params};

/// The most agents that can have a part in an open unit: its producer, and one reviewer fewer than the maximum.
const MOST_PARTS: usize = 100;
/// A reviewing agent that has failed this often in a row is no longer counted on.
const KEEPS_FAILING: i64 = 2;

#[derive(Clone, Copy)]
pub enum Filter<'a> {
    All,
    /// This agent neither made the work nor has answered.
    For(&'a str),
    /// Each of these reviewers made the work or has answered, and no reviewing agent is about to.
    StuckAmong(&'a [String]),
}

pub struct Queue {
    /// On every page.
    pub count: i64,
    /// Oldest first.
    pub entries: Vec<Entry>,
    /// What the next page starts after.
    pub next: Option<i64>,
}

/// An open unit. Its work, which may be large, has not been read.
pub struct Entry {
    pub sha256: String,
    /// Whether one of its node's reviewing agents is being asked, or will be.
    pub is_agent_due: bool,
    /// The place of that agent in the node's `reviewers`, and how often it has failed.
    pub turn: usize,
    pub failures: i64,
}

impl Filter<'_> {
    /// A condition on the unit `u`.
    fn condition<'a>(&'a self, params: &mut Vec<Param<'a>>) -> String {
        let parts = "FROM work_unit_links l WHERE l.unit_seq = u.seq AND l.agent_sha256";
        let lacks_agent = format!("(u.due_at IS NULL OR u.failures >= {KEEPS_FAILING})");
        match self {
            Self::All => "TRUE".to_owned(),
            Self::For(agent) => {
                params.push(agent.to_param());
                format!("NOT EXISTS (SELECT 1 {parts} = ${})", params.len())
            }
            Self::StuckAmong([]) => lacks_agent,
            Self::StuckAmong(reviewers) if reviewers.len() > MOST_PARTS => "FALSE".to_owned(),
            Self::StuckAmong(reviewers) => {
                let each = store::list(params, reviewers);
                params.push(Param::Integer(Some(reviewers.len() as i64)));
                format!("{lacks_agent} AND (SELECT COUNT(*) {parts} IN {each}) = ${}", params.len())
            }
        }
    }

    pub fn count(&self, store: &Store, project: &Project) -> Result<i64> {
        let mut params = vec![project.seq.to_param()];
        let sql = self.count_sql(&mut params);
        store.read(|tx| tx.one(&sql, &params))?.get(0)
    }

    /// Without the bound on `seq`, SQLite takes an index that holds the closed units too.
    fn count_sql<'a>(&'a self, params: &mut Vec<Param<'a>>) -> String {
        format!("SELECT COUNT(*) {} AND u.seq > 0", self.units(params))
    }

    pub fn page(&self, store: &Store, project: &Project, page: &Page) -> Result<Queue> {
        let (after, one_too_many) = (page.after.unwrap_or(0), page.limit + 1);
        let mut params = params![project.seq, after, one_too_many].to_vec();
        let units = self.units(&mut params);
        let sql = format!(
            "SELECT u.seq, u.sha256, u.due_at, u.turn, u.failures {units} AND u.seq > $2 ORDER BY u.seq LIMIT $3"
        );
        let rows = store.read(|tx| tx.query(&sql, &params))?;
        let (shown, more) = rows.split_at(rows.len().min(page.limit as usize));
        let mut entries = Vec::new();
        for row in shown {
            entries.push(Entry {
                sha256: row.get(1)?,
                is_agent_due: row.get::<Option<i64>>(2)?.is_some(),
                turn: row.get::<i64>(3)? as usize,
                failures: row.get(4)?,
            });
        }
        let next = shown.last().filter(|_| !more.is_empty()).map(|row| row.get(0)).transpose()?;
        // To find a short list, every open unit has been looked at already.
        let is_whole = page.after.is_none() && next.is_none();
        let count = if is_whole { entries.len() as i64 } else { self.count(store, project)? };
        Ok(Queue { count, entries, next })
    }

    /// The first parameter is the project.
    fn units<'a>(&'a self, params: &mut Vec<Param<'a>>) -> String {
        format!("FROM work_units u WHERE u.project_seq = $1 AND {IS_OPEN} AND {}", self.condition(params))
    }
}

impl Entry {
    /// The chain is replayed after the connection has been given back.
    pub fn load(&self, store: &Store, project: &Project) -> Result<Result<Stored, Break>> {
        let (chain, held) = store.read(|tx| {
            let held = Held::find(tx, project, &self.sha256)?;
            Ok((held.chain(tx)?, held))
        })?;
        Ok(held.restore(&chain))
    }

    /// Whether a reviewing agent can be counted on for an answer.
    pub fn expects_agent(&self) -> bool {
        self.is_agent_due && self.failures < KEEPS_FAILING
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::modules::MIGRATIONS;

    #[test]
    fn a_count_reads_only_the_open_units() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path().join("spine.db").to_str().unwrap()).unwrap();
        store.migrate(MIGRATIONS).unwrap();
        for filter in [Filter::All, Filter::For("a"), Filter::StuckAmong(&["a".to_owned()])] {
            let mut params = vec![Param::Integer(Some(1))];
            let explain = format!("EXPLAIN QUERY PLAN {}", filter.count_sql(&mut params));
            let plan = format!("{:?}", store.read(|tx| tx.query(&explain, &params)).unwrap());
            assert!(plan.contains("INDEX work_units_open (") && !plan.contains("SCAN"), "{plan}");
        }
    }
}
