//! The work that waits for a person's review, and the page on which they answer.
//!
//! A page shows no other reviewer's answer, since confidence assumes that each is independent.

use maud::{Markup, html};
use spine_report::{Text, panel, values, with_parsed};
use spine_review::Answer;
use spine_runtime::workflow::Origin;

use super::{REVIEWS, project};
use crate::app::App;
use crate::http::{Request, Response};
use crate::inbox::{Session, ago, redirect};
use crate::problem::{Problem, Result};
use crate::review::agents::Agent;
use crate::review::units::{self, Held, Stored};
use crate::review::waiting;

fn question(held: &Held) -> Text<&str> {
    Text(held.question.as_deref().unwrap_or("Is this work right?"))
}

fn path(held: &Held) -> String {
    format!("{REVIEWS}/{}", held.sha256)
}

pub fn list(app: &App, request: &Request, session: &Session) -> Result<Response> {
    let page = request.page()?;
    let project = app.store.read(|tx| project(tx, &session.caller))?;
    let reviewer = project.agent_sha256(&session.caller.name);
    let mut wanted = app.store.read(|tx| units::wanted(tx, &project, &page))?;
    let later = wanted.split_off(wanted.len().min(page.limit as usize)).first().map(|unit| unit.seq - 1);
    let mut shown = Vec::new();
    // One at a time, since each holds its work, which the list does not show.
    for unit in wanted {
        let (chain, held) = app.store.read(|tx| {
            let held = Held::find(tx, &project, &unit.sha256)?;
            Ok((held.chain(tx)?, held))
        })?;
        match held.restore(&chain) {
            Ok(stored) if stored.admits(&reviewer).is_ok() => shown.push(row(&stored)),
            Ok(_) => {}
            Err(_) => waiting::end_if_broken(app, &unit.sha256)?,
        }
    }
    let content = html! {
        h1 { "Work to review" }
        @if request.query("answered").is_some() { p.notice.good role="status" { "Your answer has been recorded." } }
        @if shown.is_empty() {
            p.notice { "Nothing " @if later.is_some() { "on this page " } "is waiting for your review." }
        } @else {
            p.quiet { "Oldest first, without your own work or what you have answered." }
            div.scroll { table {
                thead { tr {
                    @for name in ["Question", "Work unit", "Skills", "Waiting since"] { th scope="col" { (name) } }
                } }
                tbody { @for row in &shown { (row) } }
            } }
        }
        @if let Some(after) = later {
            p { a rel="next" href={ (REVIEWS) "?after=" (after) "&limit=" (page.limit) } { "Later work" } }
        }
    };
    Ok(session.page(200, "Work to review", content))
}

fn row(Stored { held, unit, .. }: &Stored) -> Markup {
    html! { tr {
        td { a href=(path(held)) { (question(held)) } }
        td { code { (held.sha256[..12]) } }
        td { (Text(unit.opening().terms.reviewer_competency_names().join(", "))) }
        td { (ago(unit.opening().at.as_millisecond())) }
    } }
}

pub fn show(app: &App, request: &Request, session: &Session) -> Result<Response> {
    let (stored, refusal) = app.store.read(|tx| {
        let project = project(tx, &session.caller)?;
        let stored = Held::find(tx, &project, request.path("sha"))?.load(tx)?;
        let refusal = stored.admits(&project.agent_sha256(&session.caller.name)).err();
        Ok((stored, refusal))
    })?;
    let facts = waiting::request(app, &session.caller.name, &stored.held)?.map(|(_, request)| request.facts);
    let (held, opened_at) = (&stored.held, stored.unit.opening().at.as_millisecond());
    let work = with_parsed(&held.work, values);
    let content = html! {
        h1 { (question(held)) }
        p.quiet { "Work unit " code { (held.sha256[..12]) } ", opened " (ago(opened_at)) }
        div.split {
            div {
                h2 { "The work" }
                @if held.case.is_some() { (panel("Answer", Origin::Model, work)) } @else { div.panel { (work) } }
                @if let Some(facts) = facts { h2 { "What it was made from" } (with_parsed(&facts, fact_panels)) }
            }
            div {
                h2 { "Your review" }
                @if let Some(refusal) = refusal {
                    p.notice { "You cannot answer: " (refusal.detail) "." }
                } @else {
                    form.panel method="post" action=(path(held)) {
                        (session.form_token())
                        p { "Yes approves the work. An answer cannot be changed, and it counts towards your score." }
                        p.row { button name="answer" value="yes" { "Yes" } button name="answer" value="no" { "No" } }
                    }
                }
            }
        }
    };
    Ok(session.page(200, "Review", content))
}

fn fact_panels(facts: spine_core::json::Json<'_>) -> Markup {
    html! {
        div.panels { @for (name, value) in facts.members() { (panel(&name.string(), Origin::Fact, values(value))) } }
    }
}

pub fn answer(app: &App, request: &Request, session: &Session) -> Result<Response> {
    let given =
        request.form().into_iter().find(|(key, _)| key == "answer").and_then(|(_, word)| Answer::from_word(&word));
    let answer = given.ok_or_else(|| Problem::invalid("answer", "choose yes or no"))?;
    waiting::answer(app, request.path("sha"), answer, None, |tx| {
        let project = project(tx, &session.caller)?;
        Agent::enrol(tx, &project, &session.caller.name).map(|agent| (project, agent))
    })?;
    Ok(redirect(&format!("{REVIEWS}?answered")))
}
