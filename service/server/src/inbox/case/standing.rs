//! A case that asks its reader nothing: how it ended or where it stands, and what was decided on the way.

use maud::{Markup, html};
use spine_core::policy::Policy;
use spine_report::record::{decided, results};
use spine_report::{Text, message};
use spine_runtime::workflow::Status;
use spine_runtime::workflow::view::{Entry, RecordView};

use super::evidence::Evidence;
use super::head::Head;
use crate::app::App;
use crate::auth::{Caller, Role};
use crate::cases::{Case, Outcome, State};
use crate::inbox::layout;
use crate::problem::Result;
use crate::{ledger, snapshots};

pub fn render(app: &App, caller: &Caller, case: &Case) -> Result<Markup> {
    let is_issued = case.outcome.is_some_and(Outcome::is_emitted);
    let vouched = is_issued.then(|| ledger::vouched(app, case.seq)).transpose()?;
    let record = match (&vouched, &case.record) {
        (Some(vouched), _) => vouched.record().as_json(),
        (None, Some(bare)) => bare,
        // One that has not run has no record yet, and only its facts.
        (None, None) => &format!(r#"{{"facts":{}}}"#, case.facts),
    };
    let Ok(tape) = snapshots::parse(record) else { return Ok(html! {}) };
    let version = case.policy(app)?;
    let (policy, record) = (&*version.checked, RecordView::new(tape.root()));

    // As in the API, someone who may only decide sees what bore on their own decisions, and results that were issued.
    let is_reader = caller.has(Role::Read);
    let evidence = match is_reader {
        true => Evidence::whole(policy, record),
        false => Evidence::for_nodes(policy, record, &decided_by(policy, record, &caller.name)),
    };
    let is_complete = matches!(record.status(), Ok(Status::Completed));
    let has_results = is_complete && (is_issued || is_reader);
    let is_among_results = |entry: &Entry<'_>| {
        has_results && policy.results().iter().any(|result| policy.nodes[result.node].id == entry.id)
    };
    let decisions: Vec<_> =
        evidence.entries().filter(|entry| entry.decision().is_some() && !is_among_results(entry)).collect();
    let steps = evidence.steps(None);
    Ok(html! {
        @if has_results {
            h2 { @if is_issued { "Results" } @else { "Results, which were not issued" } }
            (results(policy, record))
        }
        @if !decisions.is_empty() { h2 { "Decisions" } }
        @for entry in decisions {
            section.panel.verdict { h3 { bdi { (Text(&entry.id)) } } (decided(policy, &entry)) }
        }
        (evidence.given())
        @if !steps.is_empty() {
            details.steps { summary { "Each step, with its reasons" } @for step in steps { (step) } }
        }
    })
}

fn decided_by(policy: &Policy, record: RecordView<'_>, name: &str) -> Vec<usize> {
    let theirs = record.entries().filter(|entry| entry.decision().is_some_and(|made| made.decided_by == name.trim()));
    theirs.filter_map(|entry| policy.position(&entry.id)).collect()
}

pub fn outcome(case: &Case, head: &Head) -> Markup {
    let Some(outcome) = case.outcome else {
        return html! {
            p.outcome {
                b { (layout::state_words(case.state)) }
                @if let Some(role) = case.role.as_ref().filter(|_| case.state == State::AwaitingPerson) { ": " (Text(role)) }
                @if case.state.is_parked() { ", since " (layout::date(case.updated_at)) }
            }
        };
    };
    html! {
        p.outcome {
            b { (layout::outcome_words(outcome)) } " on " (layout::date(case.updated_at)) "."
            @if !outcome.is_emitted() { " No verdict was sent on." }
        }
        @if let Some(why) = head.detail.as_ref().or(head.reason.as_ref()) { p { "Why: " (message(why)) } }
    }
}
