//! The page on which a reviewer reads a piece of work and answers. A lead reads it too.
//!
//! It shows no other reviewer's answer, since confidence assumes that each is independent.

use maud::{Markup, html};
use spine_core::json::Json;
use spine_report::{panel, values, with_parsed};
use spine_review::Answer;
use spine_runtime::workflow::Origin;

use super::subject::Subject;
use super::{REVIEWS, STUCK, is_reviewer, project, question, unit_path};
use crate::app::App;
use crate::auth::Caller;
use crate::http::{Request, Response};
use crate::inbox::{Session, ago, redirect};
use crate::problem::{Problem, Result};
use crate::review::agents::Agent;
use crate::review::units::{Held, Stored};
use crate::review::{BROKEN, waiting};

const ONLY_READS: &str = "Your token lets you read reviews. To answer one needs a reviewer's token.";

/// A unit, and the agent that the reader is in its project.
struct Reading {
    stored: Stored,
    reader: String,
}

impl Reading {
    fn find(app: &App, request: &Request, caller: &Caller) -> Result<Self> {
        let found = app.store.read(|tx| {
            let project = project(tx, caller)?;
            let stored = Held::find(tx, &project, request.path("sha"))?.load(tx)?;
            Ok(Self { stored, reader: project.agent_sha256(&caller.name) })
        });
        waiting::ending_if_broken(app, request.path("sha"), found).map_err(|problem| match problem.code {
            BROKEN => Problem::conflict(BROKEN, "This review was altered in the database, so nobody can answer it."),
            _ => problem,
        })
    }

    /// Why the reader cannot answer now.
    fn hindrance(&self, caller: &Caller) -> Option<String> {
        let Self { stored, reader } = self;
        if let Some(first) = stored.answer_of(reader) {
            return Some(format!("You have answered {}, and that answer stands.", first.as_str()));
        }
        let why = if stored.is_abandoned {
            "The case has ended, so this review takes no more answers."
        } else if stored.unit.evaluation().is_closed() {
            "This review has closed, and takes no more answers."
        } else if !is_reviewer(caller) {
            ONLY_READS
        } else if stored.unit.opening().producer == *reader {
            "This is your own work, so others must review it."
        } else {
            return None;
        };
        Some(why.to_owned())
    }
}

pub fn show(app: &App, request: &Request, session: &Session) -> Result<Response> {
    page(app, session, &Reading::find(app, request, &session.caller)?, None)
}

pub fn answer(app: &App, request: &Request, session: &Session) -> Result<Response> {
    let (caller, sha256) = (&session.caller, request.path("sha"));
    let refuse = |refusal: Problem| page(app, session, &Reading::find(app, request, caller)?, Some(&refusal));
    if !is_reviewer(caller) {
        return refuse(Problem::forbidden(ONLY_READS));
    }
    let Some(answer) = chosen(request) else { return refuse(Problem::new(422, "invalid", "Choose Yes or No.")) };
    let answered = waiting::answer(app, sha256, answer, None, |tx| {
        let project = project(tx, caller)?;
        Agent::enrol(tx, &project, &caller.name).map(|agent| (project, agent))
    });
    let receipt = format!("{REVIEWS}?answered={sha256}");
    match answered {
        Ok(_) => Ok(redirect(&receipt)),
        Err(refusal) if matches!(refusal.status, 403 | 409) => {
            let reading = Reading::find(app, request, caller)?;
            if reading.stored.answer_of(&reading.reader) == Some(answer) {
                return Ok(redirect(&format!("{receipt}&again")));
            }
            page(app, session, &reading, Some(&refusal))
        }
        Err(problem) => Err(problem),
    }
}

/// A form that says both has chosen neither.
fn chosen(request: &Request) -> Option<Answer> {
    let mut words = request.form().into_iter().filter(|(key, _)| key == "answer").map(|(_, word)| word);
    let first = words.next()?;
    Answer::from_word(&first).filter(|_| words.all(|word| word == first))
}

fn page(app: &App, session: &Session, reading: &Reading, refusal: Option<&Problem>) -> Result<Response> {
    let (caller, Stored { held, unit, .. }) = (&session.caller, &reading.stored);
    let facts = waiting::request(app, &caller.name, held)?.map(|(_, request)| request.facts);
    let hindrance = reading.hindrance(caller);
    let content = html! {
        h1 { (question(&reading.stored)) }
        p {
            (Subject::of(app, caller, held)?.render())
            span.quiet { " · opened " (ago(unit.opening().at.as_millisecond())) }
        }
        @if let Some(refusal) = refusal {
            p.notice.bad role="alert" { "Not recorded. " (hindrance.as_deref().unwrap_or(&refusal.detail)) }
        }
        div.split {
            div {
                h2 { "The work" }
                (work(&reading.stored))
                @if let Some(facts) = facts { h2 { "What it was made from" } (with_parsed(&facts, fact_panels)) }
            }
            div {
                @match &hindrance {
                    None => { h2 { "Your review" } (form(session, &reading.stored)) }
                    Some(why) if refusal.is_none() => { h2 { "Your review" } p.panel { (why) } }
                    Some(_) => {}
                }
            }
        }
        p {
            @if is_reviewer(caller) {
                a href=(REVIEWS) { "Back to the work to review" }
            } @else {
                a href=(STUCK) { "Back to the stuck reviews" }
            }
        }
    };
    Ok(match refusal {
        Some(refusal) => session.page(refusal.status, "Not recorded: Review", content),
        None => session.page(200, "Review", content),
    })
}

fn work(Stored { held, is_erased, .. }: &Stored) -> Markup {
    html! {
        @if *is_erased {
            p.notice { "The question and the work were erased with the facts of its case." }
        } @else if held.case.is_some() {
            (panel("Answer", Origin::Model, with_parsed(&held.work, values)))
        } @else if held.work == "null" {
            p.panel.quiet { "No work was sent with the question." }
        } @else {
            div.panel { (with_parsed(&held.work, values)) }
        }
    }
}

fn fact_panels(facts: Json<'_>) -> Markup {
    html! {
        div.panels { @for (name, value) in facts.members() { (panel(&name.string(), Origin::Fact, values(value))) } }
    }
}

fn form(session: &Session, stored: &Stored) -> Markup {
    html! {
        form.panel method="post" action=(unit_path(&stored.held.sha256)) {
            (session.form_token())
            p { b { (question(stored)) } }
            p { "Yes approves the work. An answer cannot be changed, and it counts towards your score." }
            p.row.yes-or-no { button name="answer" value="yes" { "Yes" } button name="answer" value="no" { "No" } }
        }
    }
}
