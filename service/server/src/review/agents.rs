//! Agents. Their names are never stored.

use serde_json::json;
use spine_core::digest;
use spine_review::Adjustment;

use super::competencies::{self, Competency};
use super::projects::Project;
use crate::clock;
use crate::problem::{Problem, Result};
use crate::store::{Tx, params};

#[derive(Clone)]
pub struct Agent {
    pub seq: i64,
    pub project_seq: i64,
    pub sha256: String,
    pub origin: Origin,
    pub created_at: i64,
    /// Whether its origin is as it was registered.
    pub is_intact: bool,
}

/// What an agent is registered as. It never changes.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Origin {
    pub is_trainer: bool,
    pub parent_sha256: Option<String>,
    pub fork_point: Option<String>,
}

impl Origin {
    fn seal(&self, agent: &str) -> String {
        digest::sha256(json!([agent, self.is_trainer, self.parent_sha256, self.fork_point]).to_string())
    }
}

impl Agent {
    pub fn find(tx: &mut Tx<'_>, project: &Project, sha256: &str) -> Result<Option<Self>> {
        Self::select(tx, project, sha256, "")
    }

    /// For an agent that a unit or a chain names.
    pub fn get(tx: &mut Tx<'_>, project: &Project, sha256: &str) -> Result<Self> {
        Self::select(tx, project, sha256, "")?.ok_or_else(|| gone(sha256))
    }

    pub fn lock(tx: &mut Tx<'_>, project: &Project, sha256: &str) -> Result<Self> {
        Self::select(tx, project, sha256, " FOR UPDATE")?.ok_or_else(|| gone(sha256))
    }

    fn select(tx: &mut Tx<'_>, project: &Project, sha256: &str, lock: &str) -> Result<Option<Self>> {
        let sql = "SELECT seq, trainer, parent_sha256, fork_point, seal, created_at FROM agents WHERE project_seq = $1 AND sha256 = $2";
        let Some(row) = tx.optional(&format!("{sql}{lock}"), params![project.seq, sha256])? else { return Ok(None) };
        let origin = Origin { is_trainer: row.get(1)?, parent_sha256: row.get(2)?, fork_point: row.get(3)? };
        Ok(Some(Self {
            seq: row.get(0)?,
            project_seq: project.seq,
            sha256: sha256.to_owned(),
            is_intact: origin.seal(sha256) == row.get::<String>(4)?,
            origin,
            created_at: row.get(5)?,
        }))
    }

    /// The agent with that name, and whether it is new. One that is there already is left as it is.
    pub fn register(tx: &mut Tx<'_>, project: &Project, name: &str, origin: &Origin) -> Result<(Self, bool)> {
        let sha256 = project.agent_sha256(name);
        if let Some(known) = Self::find(tx, project, &sha256)? {
            return Ok((known, false));
        }
        let Origin { is_trainer, parent_sha256, fork_point } = origin;
        let added = tx.execute(
            "INSERT INTO agents (project_seq, sha256, trainer, parent_sha256, fork_point, seal, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
            params![project.seq, sha256, is_trainer, parent_sha256, fork_point, origin.seal(&sha256), clock::now()],
        )?;
        let agent = Self::find(tx, project, &sha256)?.ok_or_else(|| Problem::internal("a new agent is not there"))?;
        Ok((agent, added == 1))
    }

    /// For a token's owner or a workflow's agent, who are known by other means.
    pub fn enrol(tx: &mut Tx<'_>, project: &Project, name: &str) -> Result<Self> {
        Self::register(tx, project, name, &Origin::default()).map(|(agent, _)| agent)
    }

    /// Gives a new agent each of its parent's scores as it stood just after one adjustment, or stands now.
    pub fn inherit(&self, tx: &mut Tx<'_>, parent: &Self) -> Result<()> {
        let sql = "SELECT seq FROM adjustments WHERE agent_seq = $1 AND sha256 = $2";
        let unknown = || Problem::invalid("/fork_point", "the parent has no such adjustment, or it has been pruned");
        let until: i64 = match &self.origin.fork_point {
            Some(point) => tx.optional(sql, params![parent.seq, point])?.ok_or_else(unknown)?.get(0)?,
            None => i64::MAX,
        };
        for competency in Competency::all(tx, parent)? {
            if let Some(then) = competency.as_of(tx, until)? {
                let link: Adjustment = then.fork(&self.sha256, clock::timestamp(self.created_at));
                competencies::append(tx, self, &link)?;
            }
        }
        Ok(())
    }
}

fn gone(sha256: &str) -> Problem {
    Problem::internal(format_args!("the agent {sha256} is gone"))
}
