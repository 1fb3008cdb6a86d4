//! Bearer tokens: whose they are, and what they may do.

mod acts_as;
mod routes;

pub use routes::routes;
use spine_core::digest;

use crate::app::App;
use crate::problem::{Problem, Result};
use crate::store::{Row, Tx, params, words};
use crate::{clock, log, random};

/// The owner of `SPINE_ADMIN_TOKEN`, and that token's id.
const ADMIN: &str = "admin";

words! {
    pub enum Role {
        /// Manages tokens, and has every other role but `Decide`.
        Admin = "admin",
        Submit = "submit",
        SupplyEdges = "supply_edges",
        Read = "read",
        Decide = "decide",
        Operate = "operate",
        Review = "review",
    }
}

words! {
    pub enum Kind {
        Person = "person",
        Service = "service",
    }
}

#[derive(Clone, Debug)]
pub struct Caller {
    pub token_id: String,
    pub name: String,
    pub kind: Kind,
    pub project: Option<String>,
    roles: Vec<Role>,
    /// The `decided_by` roles whose cases it may decide.
    pub acts_as: Vec<String>,
}

impl Caller {
    const COLUMNS: &str = "id, name, kind, project, roles";

    fn read(tx: &mut Tx<'_>, row: &Row) -> Result<Self> {
        let mut caller = Self {
            token_id: row.get(0)?,
            name: row.get(1)?,
            kind: row.get(2)?,
            project: row.get(3)?,
            roles: row.get::<String>(4)?.split(' ').filter_map(|word| Role::parse(word).ok()).collect(),
            acts_as: Vec::new(),
        };
        if caller.kind == Kind::Person {
            for row in tx.query("SELECT role FROM token_roles WHERE token_id = $1", params![caller.token_id])? {
                caller.acts_as.push(row.get(0)?);
            }
            caller.acts_as.sort();
        }
        Ok(caller)
    }

    /// Whether a node with this `decided_by` is for the caller. One with none is for anyone.
    pub fn acts_as(&self, decided_by: Option<&str>) -> bool {
        decided_by.is_none_or(|wanted| self.acts_as.iter().any(|held| held == wanted))
    }

    pub fn require_to_act_as(&self, decided_by: Option<&str>) -> Result<()> {
        match decided_by {
            Some(role) if !self.acts_as(decided_by) => {
                Err(Problem::forbidden(format!("this case waits for `{role}`, which is not in your token's `acts_as`")))
            }
            _ => Ok(()),
        }
    }

    pub fn has(&self, role: Role) -> bool {
        match role {
            Role::Decide => self.kind == Kind::Person && self.roles.contains(&role),
            _ => self.roles.contains(&role) || self.roles.contains(&Role::Admin),
        }
    }

    pub fn require(&self, role: Role) -> Result<()> {
        match role {
            _ if self.has(role) => Ok(()),
            Role::Decide if self.kind == Kind::Service => {
                Err(Problem::forbidden("a service can never decide: use a person's token with the role `decide`"))
            }
            _ => Err(Problem::forbidden(format!("this needs a token with the role `{}`", role.as_str()))),
        }
    }
}

/// The hash of the first token. It is kept out of the database, so that unsetting the variable revokes it.
pub struct Admin(Option<String>);

impl Admin {
    pub fn new(secret: Option<&str>) -> Self {
        match secret {
            None => log::warn("SPINE_ADMIN_TOKEN is not set, so only tokens that were made earlier can call"),
            Some(secret) if secret.len() < 16 => {
                log::warn("SPINE_ADMIN_TOKEN is short: use 16 random characters or more")
            }
            Some(_) => {}
        }
        Self(secret.map(digest::sha256))
    }

    fn caller(&self) -> Option<Caller> {
        self.0.as_ref().map(|_| Caller {
            token_id: ADMIN.to_owned(),
            name: ADMIN.to_owned(),
            kind: Kind::Service,
            project: None,
            roles: vec![Role::Admin],
            acts_as: Vec::new(),
        })
    }
}

/// Only hashes are compared, so the time that it takes says nothing of a secret.
pub fn by_secret(app: &App, secret: &str) -> Result<Option<Caller>> {
    let sha256 = digest::sha256(secret.trim());
    if app.admin.0.as_ref() == Some(&sha256) { Ok(app.admin.caller()) } else { live(app, "sha256", &sha256) }
}

pub fn by_id(app: &App, token_id: &str) -> Result<Option<Caller>> {
    if token_id == ADMIN { Ok(app.admin.caller()) } else { live(app, "id", token_id) }
}

fn live(app: &App, column: &str, value: &str) -> Result<Option<Caller>> {
    let sql = format!("SELECT {} FROM tokens WHERE {column} = $1 AND revoked_at IS NULL", Caller::COLUMNS);
    app.store.read(|tx| tx.optional(&sql, params![value])?.map(|row| Caller::read(tx, &row)).transpose())
}

/// Makes a token, and gives its id and its secret. The secret cannot be had again.
pub fn issue(
    tx: &mut Tx<'_>,
    name: &str,
    kind: Kind,
    roles: &[Role],
    project: Option<&str>,
) -> Result<(String, String)> {
    let (id, secret) = (random::uuid(), format!("spine_{}", random::secret()));
    let roles = roles.iter().map(|role| role.as_str()).collect::<Vec<_>>().join(" ");
    tx.execute(
        "INSERT INTO tokens (id, sha256, name, kind, roles, project, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7)",
        params![id, digest::sha256(&secret), name, kind, roles, project, clock::now()],
    )?;
    Ok((id, secret))
}
