//! A reviewer's list: the work that they can answer, and nothing else.

use maud::{Markup, html};
use spine_core::text::counted;
use spine_report::Text;

use super::subject::Subject;
use super::{REVIEWS, STUCK, is_reviewer, pager, paging, project, question, unit_path};
use crate::app::App;
use crate::http::{Request, Response};
use crate::inbox::{Session, ago, redirect};
use crate::problem::Result;
use crate::review::projects::Project;
use crate::review::queue::Filter;
use crate::review::units::{Held, Stored};
use crate::review::waiting;

pub fn list(app: &App, request: &Request, session: &Session) -> Result<Response> {
    let project = app.store.read(|tx| project(tx, &session.caller))?;
    if !is_reviewer(&session.caller) {
        return Ok(redirect(STUCK));
    }
    let page = paging(request, &["answered", "again"])?;
    let reviewer = project.agent_sha256(&session.caller.name);
    let queue = Filter::For(&reviewer).page(&app.store, &project, &page)?;
    let mut rows = Vec::new();
    for entry in &queue.entries {
        match entry.load(&app.store, &project)? {
            Ok(stored) if stored.admits(&reviewer).is_ok() => rows.push(row(app, session, &stored)?),
            // It has closed since it was listed.
            Ok(_) => {}
            Err(_) => waiting::end_if_broken(app, &entry.sha256)?,
        }
    }
    let count = (queue.count as usize).saturating_sub(queue.entries.len() - rows.len());
    let content = html! {
        h1 { "Work to review" }
        (receipt(app, request, session, &project)?)
        @if count == 0 {
            p.notice { "Nothing is waiting for your review." }
        } @else {
            p.quiet { b { (counted(count, "review")) } " for you to answer, oldest first." }
        }
        @if !rows.is_empty() {
            div.scroll { table.reviews {
                thead { tr {
                    @for name in ["Question", "About", "Skills", "Opened"] { th scope="col" { (name) } }
                } }
                tbody { @for row in &rows { (row) } }
            } }
        }
        (pager(REVIEWS, &page, queue.next))
    };
    Ok(session.page(200, "Work to review", content))
}

fn row(app: &App, session: &Session, stored: &Stored) -> Result<Markup> {
    let Stored { held, unit, .. } = stored;
    Ok(html! { tr {
        td { a href=(unit_path(&held.sha256)) { (question(stored)) } }
        td { (Subject::of(app, &session.caller, held)?.render()) }
        td data-name="Skills" { (Text(unit.opening().terms.reviewer_competency_names().join(", "))) }
        td data-name="Opened" { (ago(unit.opening().at.as_millisecond())) }
    } })
}

/// Says what has just been recorded. That is read from the unit's chain, and never from the address.
fn receipt(app: &App, request: &Request, session: &Session, project: &Project) -> Result<Markup> {
    let Some(sha256) = request.query("answered") else { return Ok(html! {}) };
    let stored = app.store.read(|tx| Held::find(tx, project, sha256)?.load(tx))?;
    let Some(answer) = stored.answer_of(&project.agent_sha256(&session.caller.name)) else { return Ok(html! {}) };
    Ok(html! {
        p.notice.good role="status" {
            "Your answer, " (answer.as_str()) ", is recorded."
            @if request.query("again").is_some() { " It was sent twice, and counts once." }
            br;
            (Subject::of(app, &session.caller, &stored.held)?.render())
        }
    })
}
