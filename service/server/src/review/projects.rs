//! Projects, which keep one customer's agents and work units from another's.

use crate::auth::{Caller, Kind, Role};
use crate::problem::{Problem, Result};
use crate::store::{Tx, params};

/// The project of the work units that cases open.
pub const CASES: &str = "00000000-0000-0000-0000-000000000000";

pub struct Project {
    pub seq: i64,
    pub uuid: String,
    salt: String,
}

impl Project {
    pub fn find(tx: &mut Tx<'_>, uuid: &str) -> Result<Self> {
        let row = tx.optional("SELECT seq, salt FROM projects WHERE uuid = $1", params![uuid])?.ok_or_else(unknown)?;
        Ok(Self { seq: row.get(0)?, uuid: uuid.to_owned(), salt: row.get(1)? })
    }

    /// Another project's token is told the same as if there were no such project. Of the tokens that name
    /// none, only an administrator's goes beyond the project of cases.
    pub fn for_caller(tx: &mut Tx<'_>, caller: &Caller, uuid: &str) -> Result<Self> {
        let uuid = uuid.to_ascii_lowercase();
        let own = caller.project.as_deref().or((!caller.has(Role::Admin)).then_some(CASES));
        if own.is_some_and(|own| own != uuid) { Err(unknown()) } else { Self::find(tx, &uuid) }
    }

    /// Spaces at the ends of a name do not make another agent.
    pub fn agent_sha256(&self, name: &str) -> String {
        spine_review::agent_sha256(&self.salt, &self.uuid, name.trim())
    }

    /// A project's own service speaks for its agents. Cases are nobody's but the administrator's.
    pub fn require_steward(&self, caller: &Caller, to: &str) -> Result<()> {
        match (caller.has(Role::Admin), caller.kind, self.uuid == CASES) {
            (true, ..) | (_, Kind::Service, false) => Ok(()),
            (.., true) => Err(Problem::forbidden(format!("in the project of cases, only an administrator may {to}"))),
            _ => Err(Problem::forbidden(format!("only a service or an administrator may {to}"))),
        }
    }
}

fn unknown() -> Problem {
    Problem::not_found("there is no such project")
}
