//! The top of a case's page, whatever has become of the case.

use maud::{Markup, html};
use spine_report::Text;

use crate::app::App;
use crate::cases::search::SUPERSEDED_BY;
use crate::cases::{Case, Outcome};
use crate::inbox::layout;
use crate::problem::Result;
use crate::store::params;

pub struct Head {
    pub title: String,
    idempotency_key: String,
    supersedes: Option<String>,
    pub superseded_by: Option<String>,
    pub reason: Option<String>,
    pub detail: Option<String>,
}

impl Head {
    pub fn read(app: &App, case: &Case) -> Result<Self> {
        let sql = format!(
            "SELECT (SELECT label FROM case_labels WHERE case_seq = c.seq), idempotency_key, supersedes, {SUPERSEDED_BY},
                 reason, detail
             FROM cases c WHERE seq = $1"
        );
        let row = app.store.read(|tx| tx.one(&sql, params![case.seq]))?;
        let idempotency_key: String = row.get(1)?;
        Ok(Self {
            title: row.get::<Option<String>>(0)?.unwrap_or_else(|| idempotency_key.clone()),
            idempotency_key,
            supersedes: row.get(2)?,
            superseded_by: row.get(3)?,
            reason: row.get(4)?,
            detail: row.get(5)?,
        })
    }

    pub fn render(&self, case: &Case) -> Markup {
        html! {
            h1 { bdi { (Text(&self.title)) } }
            p.quiet {
                (Text(&case.workflow)) " version " (Text(&case.version))
                " · sent by " bdi { (Text(&case.submitted_by)) } " on " (layout::date(case.created_at))
                @if self.title != self.idempotency_key { " · key " bdi { (Text(&self.idempotency_key)) } }
                " · " code { (Text(&case.id)) }
            }
            @if let Some(later) = &self.superseded_by {
                p.notice.bad {
                    b { "This case is superseded. " }
                    @match case.outcome {
                        Some(Outcome::Emit | Outcome::Supersede) => "Its results no longer stand. ",
                        Some(_) => "A later case about the same thing has been issued. ",
                        None => "A later case about the same thing has been issued, so nothing that is decided here will be. ",
                    }
                    a href=(super::path(later)) { "See the case that supersedes it" }
                }
            }
            @if let Some(earlier) = &self.supersedes {
                p { "It replaced " a href=(super::path(earlier)) { "an earlier case" } " about the same thing." }
            }
        }
    }
}
