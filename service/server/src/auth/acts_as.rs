//! The `decided_by` roles that a token acts as.

use std::collections::BTreeSet;

use super::{Caller, Kind};
use crate::app::App;
use crate::cases;
use crate::http::{self, Fields};
use crate::problem::{Problem, Result};
use crate::store::{ToParam, Tx, params};

pub const MOST: usize = 64;

/// From a request's body. A role that no workflow names is taken, since its workflow may be deployed later.
pub fn read(app: &App, fields: &Fields) -> Result<Option<BTreeSet<String>>> {
    let Some(given) = fields.optional::<Vec<String>>("acts_as")? else { return Ok(None) };
    if given.len() > MOST {
        return Err(Problem::invalid("/acts_as", format!("give at most {MOST} roles")));
    }
    let mut roles = BTreeSet::new();
    for (place, role) in given.iter().enumerate() {
        // A workflow may name any text, and its cases could otherwise never be decided.
        if let Err(refusal) = http::check_name(&format!("/acts_as/{place}"), role)
            && !cases::is_role_in_use(app, role.trim())?
        {
            return Err(refusal);
        }
        roles.insert(role.trim().to_owned());
    }
    Ok(Some(roles))
}

pub fn replace(tx: &mut Tx<'_>, token: &Caller, roles: &BTreeSet<String>) -> Result<()> {
    if !roles.is_empty() && token.kind == Kind::Service {
        return Err(Problem::invalid("/acts_as", "a service can never decide, so it acts as nobody"));
    }
    tx.execute("DELETE FROM token_roles WHERE token_id = $1", params![token.token_id])?;
    let rows: Vec<_> = roles.iter().map(|role| [token.token_id.to_param(), role.to_param()]).collect();
    tx.insert("token_roles (token_id, role)", &rows)
}
