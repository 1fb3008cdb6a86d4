//! Reading a case, and deciding it. Accepting takes one step. An override takes two, and the first stores nothing.

mod answer;
pub mod erase;
mod evidence;
mod fields;
mod form;
mod head;
mod later;
mod news;
mod page;
mod preview;
mod standing;
mod unusual;
mod wanted;

use answer::{Action, Answer, Asked, Filled, Slip};
use head::Head;
use maud::html;
use news::News;
use page::page;
use preview::Preview;
use spine_runtime::workflow::view::RecordView;

use super::{Session, list, redirect};
use crate::app::App;
use crate::cases::{self, Question};
use crate::http::{Request, Response};
use crate::problem::Result;
use crate::snapshots;

pub fn path(id: &str) -> String {
    format!("{}/{id}", list::ALL)
}

/// The id of the case that has this address.
pub fn id_in(path: &str) -> Option<&str> {
    path.strip_prefix(list::ALL)?.strip_prefix('/').filter(|id| !id.contains('/'))
}

pub fn show(app: &App, request: &Request, session: &Session) -> Result<Response> {
    list::require_reader(&session.caller)?;
    let news = request.query("decided").map_or(News::Nothing, |how| News::Recorded { was_sent_twice: how == "twice" });
    let _turn = app.turns.take(&session.caller.name);
    page(app, session, request.path("id"), &news, &Answer::default())
}

/// Fills the form in with what was sent under a sign-in that has ended. It decides nothing.
pub fn restore(app: &App, session: &Session, id: &str, form: Vec<(String, String)>) -> Result<Response> {
    list::require_reader(&session.caller)?;
    let _turn = app.turns.take(&session.caller.name);
    page(app, session, id, &News::Unsent, &Answer(form))
}

pub fn decide(app: &App, request: &Request, session: &Session) -> Result<Response> {
    let (id, answer) = (request.path("id"), Answer(request.form()));
    list::require_reader(&session.caller)?;
    let _turn = app.turns.take(&session.caller.name);
    match take(app, session, id, &answer) {
        Err(problem) if problem.code == "not-waiting" => too_late(app, session, id, &answer),
        Err(problem) if problem.status == 422 => {
            page(app, session, id, &News::Slips(vec![Slip::of_whole(problem.sentence())]), &answer)
        }
        taken => taken,
    }
}

fn take(app: &App, session: &Session, id: &str, answer: &Answer) -> Result<Response> {
    let caller = &session.caller;
    let question = Question::for_decider(app, caller, id, Some(answer.node()))?;
    if answer.action() == Some(Action::Edit) {
        return page(app, session, id, &News::Nothing, answer);
    }
    let filled = match answer.filled(&Asked::all(&question)?, &caller.name) {
        Ok(filled) => filled,
        Err(slips) => return page(app, session, id, &News::Slips(slips), answer),
    };
    let is_previewed = answer.action() == Some(Action::Record) && answer.get("previewed") == Some(&filled.digest);
    if answer.action() != Some(Action::Accept) && !is_previewed {
        return preview(app, session, &question, answer, &filled);
    }
    question.consider(&filled.decision)?.store(app, caller)?;
    Ok(redirect(&format!("{}?decided", path(id))))
}

fn preview(app: &App, session: &Session, question: &Question, answer: &Answer, filled: &Filled) -> Result<Response> {
    let outputs = Asked::all(question)?;
    let handover = &Question::of(app, question.case.clone())?.consider(&filled.decision)?.handover;
    let head = Head::read(app, &question.case)?;
    let is_superseded = head.superseded_by.is_some();
    let preview = Preview { question, outputs: &outputs, answer, filled, handover, is_superseded };
    let content = html! { (head.render(&question.case)) (preview.render(session)?) };
    Ok(session.page(200, &format!("Check your override: {}", head.title), content))
}

/// The second of a double click is no fault. Someone who lost a race may no longer see the case, and is told who won.
fn too_late(app: &App, session: &Session, id: &str, answer: &Answer) -> Result<Response> {
    let (caller, case) = (&session.caller, app.store.read(|tx| cases::find(tx, id))?);
    if let Ok(tape) = snapshots::parse(case.record.as_deref().unwrap_or_default()) {
        let entry = RecordView::new(tape.root()).entry(answer.node());
        if entry.is_some_and(|entry| entry.decision().is_some_and(|made| answer.repeats(made, &caller.name))) {
            return Ok(redirect(&format!("{}?decided=twice", path(id))));
        }
    }
    match page(app, session, id, &News::TooLate, answer) {
        Err(hidden) if hidden.status == 403 => {
            let lost = cases::lost_to(caller, &*case.policy(app)?, &case, Some(answer.node()));
            let content = html! {
                h1 { "Not recorded" }
                (news::lost(lost.map(|(_, winner)| winner), answer, &caller.name))
                p { a href=(list::WAITING) { "Back to the waiting cases" } }
            };
            Ok(session.page(409, "Not recorded", content))
        }
        page => page,
    }
}
