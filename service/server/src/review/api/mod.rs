//! The review engine's routes.

/// The path of one of a project's routes.
macro_rules! path {
    ($rest:literal) => {
        concat!("/api/v1/projects/{project_uuid}/workflows/", $rest)
    };
}

mod agents;
mod history;
mod projects;
mod units;

use serde_json::{Value, json};
use spine_review::{Break, Link, Probability};

use super::agents::Agent;
use super::projects::Project;
use crate::auth::Role;
use crate::http::{Request, Route};
use crate::problem::{Problem, Result};
use crate::store::Tx;

pub fn routes() -> Vec<Route> {
    let in_a_project = [agents::routes(), units::routes(), history::routes()].into_iter().flatten();
    in_a_project.map(|route| route.role(Role::Review).for_projects()).chain(projects::routes()).collect()
}

fn project(tx: &mut Tx<'_>, request: &Request) -> Result<Project> {
    Project::for_caller(tx, request.caller()?, request.path("project_uuid"))
}

/// The agent that a field of the body names.
fn named(tx: &mut Tx<'_>, project: &Project, field: &str, name: &str) -> Result<Agent> {
    let agent = Agent::find(tx, project, &project.agent_sha256(name))?;
    agent.ok_or_else(|| Problem::invalid(field, "no agent has that name: register it with `POST agents`"))
}

/// JSON writes the shortest digits that give back a float, and for six places those are the decimal's own.
fn millionths(count: i64) -> Value {
    json!(count as f64 / 1e6)
}

fn share(probability: Probability) -> Value {
    millionths(probability.millionths().into())
}

/// A link's members and its hash. A body that is not an object any more is left for an audit to report.
fn link_json(link: &Link) -> Value {
    let mut members: serde_json::Map<_, _> = serde_json::from_str(&link.body).unwrap_or_default();
    members.insert("sha256".to_owned(), json!(link.sha256));
    members.into()
}

fn audit_json(found: Option<&Break>) -> Value {
    let (sequence, reason) = found.map(|found| (found.sequence, &found.reason)).unzip();
    json!({"valid": found.is_none(), "broken_at": sequence, "reason": reason})
}

/// The pieces that the routes' schemas are made of.
mod schema {
    use serde_json::{Value, json};

    pub fn text(description: &str) -> Value {
        json!({"type": "string", "description": description})
    }

    pub fn maybe(description: &str) -> Value {
        json!({"type": ["string", "null"], "description": description})
    }

    pub fn count(description: &str) -> Value {
        json!({"type": "integer", "minimum": 0, "description": description})
    }

    pub fn share(description: &str) -> Value {
        json!({"type": "number", "minimum": 0, "maximum": 1, "description": description})
    }

    pub fn passes_right() -> Value {
        reviewers_score("The probability that it says yes to right work")
    }

    pub fn stops_wrong() -> Value {
        reviewers_score("The probability that it says no to wrong work")
    }

    fn reviewers_score(description: &str) -> Value {
        let description = format!("{description}; null until one of its reviews has counted");
        json!({"type": ["number", "null"], "minimum": 0, "maximum": 1, "description": description})
    }

    pub fn list(items: Value) -> Value {
        json!({"type": "array", "items": items})
    }

    pub fn trend() -> Value {
        json!({"enum": ["IMPROVING", "STABLE", "REGRESSING"]})
    }

    /// An answer, which always has all of its members.
    pub fn object(properties: Value) -> Value {
        let required: Vec<_> = properties.as_object().into_iter().flat_map(|members| members.keys()).collect();
        json!({"type": "object", "required": required, "properties": properties})
    }

    pub fn body(required: &[&str], properties: Value) -> Value {
        json!({"type": "object", "required": required, "additionalProperties": false, "properties": properties})
    }

    /// The members of the result of an audit.
    pub fn audit() -> Value {
        json!({
            "valid": {"type": "boolean"}, "reason": maybe("What is wrong with that link"),
            "broken_at": {"type": ["integer", "null"], "description": "The first link that does not verify, from 1"},
        })
    }
}
