//! A case's page: the question while it waits, and afterwards what became of it.

use maud::{Markup, html};
use spine_report::Text;
use spine_runtime::workflow::view::RecordView;

use super::answer::{Answer, Asked, Slip};
use super::evidence::Evidence;
use super::form::{self, Form};
use super::head::Head;
use super::news::News;
use super::{erase, standing};
use crate::app::App;
use crate::auth::Role;
use crate::cases::{self, Heading, Question, State};
use crate::erasure::{self, Erasure};
use crate::http::Response;
use crate::inbox::{Session, layout};
use crate::problem::Result;
use crate::snapshots;

pub fn page(app: &App, session: &Session, id: &str, news: &News, answer: &Answer) -> Result<Response> {
    let caller = &session.caller;
    let case = app.store.read(|tx| cases::find(tx, id))?;
    app.store.read(|tx| Heading::of(&case).require_visible(tx, caller))?;
    let head = Head::read(app, &case)?;
    // A record that is damaged does not hide the rest of the page.
    let tape = snapshots::parse(case.record.as_deref().unwrap_or("{}")).or_else(|_| snapshots::parse("{}"))?;
    let record = RecordView::new(tape.root());

    // Having decided one node gives no sight of another role's question.
    let may_see_question = caller.has(Role::Read) || caller.acts_as(case.role.as_deref());
    let body = if case.state == State::AwaitingPerson && may_see_question {
        asking(session, &Question::of(app, case.clone())?, record, answer, news.slips())?
    } else {
        let erasure = app.store.read(|tx| erasure::of_case(app, tx, case.seq))?;
        html! {
            (standing::outcome(&case, &head))
            (erase::notice(&erasure))
            @if !matches!(erasure, Erasure::Erased { .. }) {
                (standing::render(app, caller, &case)?)
                (erase::forms(session, &case, &erasure))
            }
        }
    };
    let content = html! {
        (head.render(&case))
        (news.render(&case, record, answer, &caller.name))
        (body)
    };
    let title = if news.status() == 200 { head.title } else { format!("Not recorded: {}", head.title) };
    Ok(session.page(news.status(), &title, content))
}

fn asking(
    session: &Session,
    question: &Question,
    record: RecordView<'_>,
    answer: &Answer,
    slips: &[Slip],
) -> Result<Markup> {
    let node = question.ask.node();
    let outputs = Asked::all(question)?;
    // What was typed for one question must never fill in the form of the next.
    let blank = Answer::default();
    let form = Form { question, outputs: &outputs, answer: if answer.node() == node { answer } else { &blank }, slips };
    let evidence = Evidence::for_nodes(&question.policy.checked, record, &[question.place()]);
    let earlier = evidence.steps(Some(node));
    Ok(html! {
        p.outcome {
            b { "Waiting for " (Text(question.case.role.as_deref().unwrap_or("a person"))) } " at " (Text(node))
            ", since " (layout::date(question.case.updated_at)) ". "
            a.to-decision href="#decision" { "Go to the recommendation" }
        }
        div.split {
            div { (evidence.given()) }
            div.wide {
                h2 id="reasoning" { "The table that recommends" }
                @if let Some(entry) = record.entry(node) { div.panel { (evidence.recommending(&entry)) } }
                @if !earlier.is_empty() { h2 { "Earlier verdicts" } }
                @for step in earlier { (step) }
            }
            aside id="decision" {
                h2 { "Recommendation" }
                (form::recommendation(question, &outputs))
                (form.render(session))
            }
        }
    })
}
