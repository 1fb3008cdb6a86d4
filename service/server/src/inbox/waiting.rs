//! The list of cases that wait for a person.

use maud::{Markup, html};
use spine_report::Text;

use super::{Session, case, layout, redirect};
use crate::app::App;
use crate::auth::{Caller, Role};
use crate::cases;
use crate::http::{Request, Response};
use crate::problem::{Problem, Result};

/// A project's token reaches that project's reviews, and no case.
pub fn may_read(caller: &Caller) -> bool {
    caller.project.is_none() && (caller.has(Role::Decide) || caller.has(Role::Read))
}

pub fn require_reader(caller: &Caller) -> Result<()> {
    match may_read(caller) {
        true => Ok(()),
        false => Err(Problem::forbidden("cases need the role `decide` or `read`, on a token that has no project")),
    }
}

pub fn list(app: &App, request: &Request, session: &Session) -> Result<Response> {
    if !may_read(&session.caller) {
        let home = layout::SECTIONS.iter().find(|section| (section.is_for)(&session.caller));
        return home.map(|home| redirect(home.path)).ok_or_else(|| Problem::forbidden("your token opens no page here"));
    }
    let page = request.page()?;
    let waiting = cases::waiting(app, &session.caller, &page)?;
    let (shown, more) = waiting.split_at(waiting.len().min(page.limit as usize));
    let content = html! {
        h1 { "Waiting cases" }
        @if !session.caller.has(Role::Read) { p.quiet { (whose(&session.caller)) } }
        @if shown.is_empty() {
            p.notice { @if page.after.is_some() { "No later case is waiting." } @else { "No case is waiting." } }
        } @else {
            p.quiet { "Oldest first." }
            div.scroll {
                table {
                    thead { tr {
                        @for name in ["Case", "Workflow", "Step", "For", "Waiting since"] { th scope="col" { (name) } }
                    } }
                    tbody {
                        @for case in shown {
                            tr {
                                td { a href=(case::path(&case.id)) { code { (Text(&case.id)) } } }
                                td { (Text(&case.workflow)) " " span.quiet { "version " (Text(&case.version)) } }
                                td { (Text(&case.node)) }
                                td {
                                    (Text(case.role.as_deref().unwrap_or("Anyone")))
                                    @if case.is_unheld { " " b { "(nobody holds this role)" } }
                                }
                                td { (layout::ago(case.since)) }
                            }
                        }
                    }
                }
            }
        }
        p.row {
            @if page.after.is_some() { a href="/inbox" { "Oldest cases" } }
            @if let Some(last) = shown.last().filter(|_| !more.is_empty()) {
                a rel="next" href={ "/inbox?after=" (last.seq) "&limit=" (page.limit) } { "Later cases" }
            }
        }
    };
    Ok(session.page(200, "Waiting cases", content))
}

/// Says why other cases are not listed, so that a missing role does not pass for an empty queue.
fn whose(caller: &Caller) -> Markup {
    html! {
        @if caller.acts_as.is_empty() {
            "Your token acts as no role, so you see only cases that anyone may decide. An administrator can give it one."
        } @else {
            "You see the cases for " (Text(caller.acts_as.join(", "))) ", and those that anyone may decide."
        }
    }
}
