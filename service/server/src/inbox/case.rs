//! A case's page: the question while it waits, and afterwards what became of it.

use maud::{Markup, html};
use spine_report::record::attribution;
use spine_report::{Text, panel, values, with_parsed};
use spine_runtime::workflow::Origin;
use spine_runtime::workflow::view::{Entry, RecordView};

use super::answer::Answer;
use super::evidence;
use super::{Session, form, layout, list, redirect};
use crate::app::App;
use crate::auth::Role;
use crate::cases::{self, Case, Heading, Question, State};
use crate::http::{Request, Response};
use crate::problem::{Problem, Result};
use crate::store::params;

/// What the top of the page says.
enum News<'a> {
    Nothing,
    Recorded,
    /// The form comes back as it was sent.
    Refused {
        why: &'a str,
    },
    /// The case no longer waits at the node that was answered.
    TooLate {
        node: &'a str,
    },
}

pub fn path(id: &str) -> String {
    format!("/inbox/cases/{id}")
}

pub fn show(app: &App, request: &Request, session: &Session) -> Result<Response> {
    list::require_reader(&session.caller)?;
    let news = if request.query("decided").is_some() { News::Recorded } else { News::Nothing };
    let _turn = app.turns.take(&session.caller.name);
    page(app, session, request.path("id"), &news, &Answer::default())
}

pub fn decide(app: &App, request: &Request, session: &Session) -> Result<Response> {
    let (id, answer, caller) = (request.path("id"), Answer(request.form()), &session.caller);
    list::require_reader(caller)?;
    let _turn = app.turns.take(&caller.name);
    let decided = Question::for_decider(app, caller, id, Some(answer.node())).and_then(|question| {
        let decision = answer.decision(&question.ask, &caller.name);
        question.consider(&decision.map_err(|why| Problem::new(422, "invalid", why))?)?.store(app, caller)
    });
    match decided {
        Ok(()) => Ok(redirect(&format!("{}?decided", path(id)))),
        Err(problem) if problem.code == "not-waiting" => too_late(app, session, id, answer.node()),
        Err(problem) if problem.status == 422 => {
            page(app, session, id, &News::Refused { why: &problem.detail }, &answer)
        }
        Err(problem) => Err(problem),
    }
}

/// Someone who lost a race may no longer see the case, and is then told only who won.
fn too_late(app: &App, session: &Session, id: &str, node: &str) -> Result<Response> {
    match page(app, session, id, &News::TooLate { node }, &Answer::default()) {
        Err(hidden) if hidden.status == 403 => {
            let (caller, case) = (&session.caller, app.store.read(|tx| cases::find(tx, id))?);
            let winner = cases::lost_to(caller, &*case.policy(app)?, &case, Some(node)).map(|(_, winner)| winner);
            let content = html! {
                h1 { "Not recorded" }
                (lost(winner, &caller.name))
                p { a href="/inbox" { "Back to the waiting cases" } }
            };
            Ok(session.page(409, "Not recorded", content))
        }
        page => page,
    }
}

fn page(app: &App, session: &Session, id: &str, news: &News<'_>, answer: &Answer) -> Result<Response> {
    let caller = &session.caller;
    let case = app.store.read(|tx| cases::find(tx, id))?;
    app.store.read(|tx| Heading::of(&case).require_visible(tx, caller))?;
    // Having decided one node gives no sight of another role's question.
    let may_see_question = caller.has(Role::Read) || caller.acts_as(case.role.as_deref());
    let is_asked = case.state == State::AwaitingPerson && may_see_question;
    let question = is_asked.then(|| Question::of(app, case.clone())).transpose()?;
    let ending = if question.is_none() {
        standing(app, &case)?
    } else {
        html! {}
    };
    let title = match &question {
        Some(question) => format!("{}: {}", case.workflow, question.ask.node()),
        None => case.workflow.clone(),
    };
    // What was typed for one question must never fill in the form of the next.
    let blank = Answer::default();
    let content = with_parsed(case.record.as_deref().unwrap_or("{}"), |record| {
        let record = RecordView::new(record);
        html! {
            h1 { (Text(&title)) }
            p.quiet {
                @if let Some(role) = question.as_ref().and_then(|question| question.ask.role()) { "For: " (Text(role)) " · " }
                "version " (Text(&case.version)) " · sent by " bdi { (Text(&case.submitted_by)) } " "
                (layout::ago(case.created_at)) " · " code { (Text(&case.id)) }
            }
            (news.render(record, &session.caller.name))
            @if let Some(Question { ask, policy, .. }) = &question {
                div.split {
                    div { (evidence::given(ask, record)) }
                    div.wide { (evidence::reasoning(ask, &policy.checked, record)) }
                    aside {
                        h2 { "Recommendation" }
                        (form::recommendation(ask))
                        @let typed = if answer.node() == ask.node() { answer } else { &blank };
                        (form::form(ask, case.role.as_deref(), session, typed))
                    }
                }
            } @else {
                (ending)
                @for entry in record.entries() {
                    @if let Some(made) = entry.decision() {
                        (panel(&entry.id, Origin::Verdict, html! { (values(made.outputs)) (attribution(&entry)) }))
                    }
                }
                p { a href="/inbox" { "Back to the waiting cases" } }
            }
        }
    });
    let status = match news {
        News::Nothing | News::Recorded => 200,
        News::Refused { .. } => 422,
        News::TooLate { .. } => 409,
    };
    Ok(session.page(status, &if status == 200 { title } else { format!("Not recorded: {title}") }, content))
}

/// Where a case that waits for nobody stands.
fn standing(app: &App, case: &Case) -> Result<Markup> {
    let Some(outcome) = case.outcome else {
        return Ok(html! { h2 { "In progress: " code { (case.state.as_str()) } } });
    };
    let row = app.store.read(|tx| tx.one("SELECT reason, detail FROM cases WHERE seq = $1", params![case.seq]))?;
    let why: [Option<String>; 2] = [row.get(0)?, row.get(1)?];
    Ok(html! {
        h2 { "Finished " (layout::ago(case.updated_at)) ": " code { (outcome.as_str()) } }
        @if !outcome.is_emitted() {
            p { "No verdict was sent on." }
            @for why in why.iter().flatten() { p.quiet { (Text(why)) } }
        }
    })
}

fn decided_by(entry: &Entry<'_>) -> Option<String> {
    Some(entry.decision()?.decided_by.to_string())
}

impl News<'_> {
    /// Who decided is read from the record, and never from the address.
    fn render(&self, record: RecordView<'_>, name: &str) -> Markup {
        match self {
            Self::Nothing => html! {},
            Self::Recorded => html! {
                @if let Some(entry) = record.entries().filter(|entry| decided_by(entry).as_deref() == Some(name)).last() {
                    p.notice.good role="status" { "Your decision on " (Text(&entry.id)) " is recorded." }
                }
            },
            Self::Refused { why } => layout::alert(&format!("Not recorded. {why}")),
            Self::TooLate { node } => lost(record.entry(node).as_ref().and_then(decided_by), name),
        }
    }
}

fn lost(winner: Option<String>, name: &str) -> Markup {
    layout::alert(&match winner {
        Some(winner) if winner == name => "You had already decided this. The first decision stands.".to_owned(),
        Some(winner) => format!("Your decision was not recorded: {winner} decided first."),
        None => "Your decision was not recorded: the case is not waiting for it.".to_owned(),
    })
}
