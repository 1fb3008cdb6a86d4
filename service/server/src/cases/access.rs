//! Who may see a case.
//!
//! `read` sees them all, and `submit` its own. `decide` sees those that wait for its roles, and those that it decided.

use super::{Case, State, no_such_case};
use crate::app::App;
use crate::auth::{Caller, Role};
use crate::log;
use crate::problem::{Problem, Result};
use crate::store::{self, Param, ToParam, Tx, params};

/// A condition in SQL: the case `c` waits for a role that no token which can decide acts as.
pub const IS_UNHELD: &str = "(c.state = 'awaiting_person' AND c.role IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM token_roles r JOIN tokens t ON t.id = r.token_id
    WHERE r.role = c.role AND t.revoked_at IS NULL AND t.project IS NULL AND t.roles LIKE '%decide%'))";

/// What it takes to let a caller in to a case. The facts and the record, which may be large, are not read.
pub struct Heading {
    pub seq: i64,
    pub state: State,
    role: Option<String>,
    submitted_by: String,
}

impl Heading {
    pub fn find(tx: &mut Tx<'_>, id: &str) -> Result<Self> {
        let sql = "SELECT seq, state, role, submitted_by FROM cases WHERE id = $1";
        let row = tx.optional(sql, params![id])?.ok_or_else(no_such_case)?;
        Ok(Self { seq: row.get(0)?, state: row.get(1)?, role: row.get(2)?, submitted_by: row.get(3)? })
    }

    pub fn of(case: &Case) -> Self {
        Self { seq: case.seq, state: case.state, role: case.role.clone(), submitted_by: case.submitted_by.clone() }
    }

    /// A submitter may follow and cancel its own cases. Any other case needs `role`.
    pub fn require(&self, caller: &Caller, role: Role) -> Result<()> {
        if caller.has(Role::Submit) && caller.name == self.submitted_by { Ok(()) } else { caller.require(role) }
    }

    pub fn require_visible(&self, tx: &mut Tx<'_>, caller: &Caller) -> Result<()> {
        let as_reader = self.require(caller, Role::Read);
        if as_reader.is_ok() || !caller.has(Role::Decide) {
            return as_reader;
        }
        let is_waiting = self.state == State::AwaitingPerson;
        if is_waiting && caller.acts_as(self.role.as_deref()) {
            return Ok(());
        }
        let sql = "SELECT case_seq FROM deciders WHERE person = $1 AND case_seq = $2";
        match tx.optional(sql, params![caller.name, self.seq])? {
            Some(_) => Ok(()),
            None if is_waiting => caller.require_to_act_as(self.role.as_deref()),
            None => Err(not_theirs()),
        }
    }
}

pub(super) fn not_theirs() -> Problem {
    Problem::forbidden("this case does not wait for you, and you did not decide it: to see it needs the role `read`")
}

/// A condition in SQL: a caller with `decide` alone may see the case `c`.
pub(super) fn is_seen_by_decider<'a>(caller: &'a Caller, params: &mut Vec<Param<'a>>) -> String {
    let mut is_theirs = "c.role IS NULL".to_owned();
    if !caller.acts_as.is_empty() {
        is_theirs += &format!(" OR c.role IN {}", store::list(params, &caller.acts_as));
    }
    params.push(caller.name.to_param());
    format!(
        "(c.state = 'awaiting_person' AND ({is_theirs})
          OR (SELECT COUNT(*) FROM deciders WHERE person = ${} AND case_seq = c.seq) > 0)",
        params.len()
    )
}

/// The roles that some token which can decide acts as.
pub(super) fn held_roles(tx: &mut Tx<'_>) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT r.role FROM token_roles r JOIN tokens t ON t.id = r.token_id
               WHERE t.revoked_at IS NULL AND t.project IS NULL AND t.roles LIKE '%decide%'";
    tx.query(sql, &[])?.iter().map(|row| row.get(0)).collect()
}

/// Tokens of the first release act as no role, so after an upgrade this says what is left to do.
pub fn warn_of_unheld(app: &App) -> Result<()> {
    let sql = format!("SELECT c.role, COUNT(*) FROM cases c WHERE {IS_UNHELD} GROUP BY c.role");
    for row in app.store.read(|tx| tx.query(&sql, &[]))? {
        let (role, count): (String, i64) = (row.get(0)?, row.get(1)?);
        log::warn(format_args!(
            "no token acts as `{role}`, and cases that wait for it: {count}; set `acts_as` with `PATCH /api/v1/tokens/ID`"
        ));
    }
    Ok(())
}
