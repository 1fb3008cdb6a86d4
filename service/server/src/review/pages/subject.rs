//! What a work unit is about: the case that opened it, as far as the reader may know that case.

use std::sync::Arc;

use maud::{Markup, html};
use spine_core::feel::path::Path;
use spine_core::policy::lifecycle::Lifecycle;
use spine_core::policy::{Edge, Policy};
use spine_report::Text;

use super::short;
use crate::app::App;
use crate::auth::{Caller, Role};
use crate::cases::Heading;
use crate::inbox::case_name;
use crate::problem::Result;
use crate::review::units::Held;
use crate::store::{Tx, params};

pub struct Subject {
    unit_sha256: String,
    pub case: Option<CaseOfUnit>,
}

pub struct CaseOfUnit {
    pub seq: i64,
    pub policy: Arc<Policy>,
    id: String,
    node: String,
    /// It is `None` if the case has none, or the reader may not see it.
    label: Option<String>,
    may_open: bool,
}

impl Subject {
    pub fn of(app: &App, reader: &Caller, held: &Held) -> Result<Self> {
        let case = held.case.as_ref().map(|(id, node)| CaseOfUnit::find(app, reader, id, node)).transpose()?;
        Ok(Self { unit_sha256: held.sha256.clone(), case })
    }

    pub fn render(&self) -> Markup {
        let Some(case) = &self.case else { return html! { "Work unit " (short(&self.unit_sha256)) } };
        let name = case_name(case.label.as_deref(), &case.id);
        html! {
            @if case.may_open { a href={ "/inbox/cases/" (case.id) } { (name) } } @else { (name) }
            " " span.mark { (Text(&case.policy.name)) }
        }
    }
}

impl CaseOfUnit {
    fn find(app: &App, reader: &Caller, id: &str, node: &str) -> Result<Self> {
        let sql = "SELECT c.seq, c.snapshot_sha256, l.label FROM cases c LEFT JOIN case_labels l ON l.case_seq = c.seq
                   WHERE c.id = $1";
        let (row, may_open) = app.store.read(|tx| Ok((tx.one(sql, params![id])?, may_open(tx, reader, id)?)))?;
        let policy = app.policies.of(&app.store, &row.get::<String>(1)?)?.checked.clone();
        let mut case =
            Self { seq: row.get(0)?, policy, id: id.to_owned(), node: node.to_owned(), label: None, may_open };
        if may_open || case.reviewers_see_label(app)? {
            case.label = row.get(2)?;
        }
        Ok(case)
    }

    /// The node that gives the review's result.
    pub fn review(&self) -> Option<&Edge> {
        self.policy.edges().find(|(node, _)| node.id == self.node).map(|(_, edge)| edge)
    }

    /// A label is made of facts, and must not tell a reviewer one that the node's `sees` keeps from them.
    fn reviewers_see_label(&self, app: &App) -> Result<bool> {
        let Some(review) = self.review() else { return Ok(false) };
        let Lifecycle { label, key, .. } = &self.policy.lifecycle;
        let is_seen = |path: &Path| path.steps.first().is_some_and(|fact| review.sees.contains(&fact.name));
        if !label.iter().all(is_seen) {
            return Ok(false);
        }
        if key.iter().all(is_seen) {
            return Ok(true);
        }
        // A case whose label's facts are all absent or blank is labelled by its key.
        let row = app.store.read(|tx| tx.one("SELECT facts FROM cases WHERE seq = $1", params![self.seq]))?;
        Ok(self.policy.identity_of(&row.get::<String>(0)?).is_ok_and(|identity| !identity.label.is_empty()))
    }
}

fn may_open(tx: &mut Tx<'_>, reader: &Caller, case_id: &str) -> Result<bool> {
    if reader.project.is_some() || !(reader.has(Role::Read) || reader.has(Role::Decide)) {
        return Ok(false);
    }
    match Heading::find(tx, case_id)?.require_visible(tx, reader) {
        Err(refusal) if refusal.status == 403 => Ok(false),
        checked => checked.map(|()| true),
    }
}
