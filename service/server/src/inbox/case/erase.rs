//! Erasure on a case's page: what has been erased or will be, and an admin's forms.

use maud::{Markup, html};
use spine_report::Text;

use super::path;
use crate::app::App;
use crate::auth::Role;
use crate::cases::Case;
use crate::clock;
use crate::erasure::{self, Erasure};
use crate::http::{Request, Response};
use crate::inbox::session::field;
use crate::inbox::{Session, layout, list, redirect};
use crate::problem::{Problem, Result};

pub fn notice(erasure: &Erasure) -> Markup {
    html! {
        @match erasure {
            Erasure::Kept => {}
            Erasure::Due { at, by } => p.quiet {
                "Its facts and answers will be erased on " (layout::date(*at))
                @if let Some(by) = by { ", as " bdi { (Text(by)) } " set" } "."
            },
            Erasure::Erased { at, by, reason, was_undelivered } => div.notice role="status" {
                p {
                    b { "Its facts, answers and results were erased" } " on " (layout::date(*at))
                    @match by {
                        Some(by) => { ", as " bdi { (Text(by)) } " asked." }
                        None => ", when the time for keeping them was up.",
                    }
                    @if *was_undelivered { " They had not been delivered." }
                }
                @if let Some(reason) = reason { p { "Why: " bdi { (Text(reason)) } } }
            },
        }
    }
}

pub fn forms(session: &Session, case: &Case, erasure: &Erasure) -> Markup {
    if !session.caller.has(Role::Admin) || case.outcome.is_none() {
        return html! {};
    }
    let action = format!("{}/erase", path(&case.id));
    html! {
        details.steps {
            summary { "Erase this case" }
            p { "Its facts, answers, results and label are removed for good. The ledger keeps a signed note that they were." }
            div.panels {
                form.panel method="post" action=(action) {
                    (session.form_token())
                    label.confirm { input type="checkbox" name="sure" required; span { "I know that this cannot be undone." } }
                    p { button name="action" value="now" { "Erase it now" } }
                }
                form.panel method="post" action=(action) {
                    (session.form_token())
                    div.field { label for="at" { "Erase it on (UTC)" } input id="at" name="at" type="date" required; }
                    p.row {
                        button name="action" value="later" { "Set the day" }
                        @if matches!(erasure, Erasure::Due { by: Some(_), .. }) {
                            button name="action" value="keep" formnovalidate { "Take the day back" }
                        }
                    }
                }
            }
        }
    }
}

pub fn submit(app: &App, request: &Request, session: &Session) -> Result<Response> {
    let (id, form, caller) = (request.path("id"), request.form(), &session.caller);
    list::require_reader(caller)?;
    match field(&form, "action") {
        Some("now") if field(&form, "sure").is_some() => erasure::erase(app, caller, id, None)?,
        Some("later") => {
            let set = clock::span("", field(&form, "at").unwrap_or_default());
            set.and_then(|[at, _]| erasure::schedule(app, caller, id, Some(at))).map_err(Problem::without_field)?;
        }
        Some("keep") => erasure::schedule(app, caller, id, None)?,
        _ => return Err(Problem::invalid("", "nothing was erased: tick the box to erase the case now")),
    }
    Ok(redirect(&path(id)))
}
