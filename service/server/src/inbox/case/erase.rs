//! Erasure on a case's page: what has been erased or will be, and an admin's forms.

use maud::{Markup, html};
use spine_core::text::printable;
use spine_report::Text;

use super::head::Head;
use super::path;
use crate::app::App;
use crate::auth::Role;
use crate::cases::{self, Case};
use crate::clock;
use crate::erasure::{self, Deciders, Erasure};
use crate::http::{LONGEST_PROSE, Request, Response};
use crate::inbox::session::field;
use crate::inbox::{Session, layout, list, redirect};
use crate::problem::{Problem, Result};

const REASON: &str = "reason";
const SURE: &str = "sure";
const DAY: &str = "at";

pub fn notice(erasure: &Erasure) -> Markup {
    html! {
        @match erasure {
            Erasure::Kept => {}
            Erasure::Due { at, by, is_undelivered } => (due(*at, by.as_deref(), *is_undelivered)),
            Erasure::Erased { at, by, reason, was_undelivered, deciders } => {
                (decided_by(deciders))
                div.notice role="status" {
                    p {
                        b { "Its facts, answers and results were erased" } " on " (layout::date(*at))
                        @match by {
                            Some(by) => { ", as " bdi { (Text(by)) } " asked." }
                            None => ", when the time for keeping them was up.",
                        }
                        @if *was_undelivered { " They had not been delivered." }
                    }
                    @if let Some(reason) = reason { p { "Why: " bdi { (Text(reason)) } } }
                }
            }
        }
    }
}

fn due(at: i64, by: Option<&str>, is_undelivered: bool) -> Markup {
    let has_passed = at <= clock::now();
    html! {
        p.quiet {
            "Its facts and answers " @if has_passed { "were due to be" } @else { "will be" } " erased on "
            (layout::date(at)) @if let Some(by) = by { ", as " bdi { (Text(by)) } " set" } "."
            @if is_undelivered {
                " The webhook has not taken this case, and they are kept until it has."
            } @else if has_passed {
                " They are about to be."
            }
        }
    }
}

fn decided_by(Deciders { names, overrode }: &Deciders) -> Markup {
    html! {
        @if !names.is_empty() {
            p {
                "Decided by "
                @for (place, name) in names.iter().enumerate() {
                    @if place > 0 { @if place + 1 == names.len() { " and " } @else { ", " } }
                    bdi { (Text(name)) }
                }
                @match (names.len(), overrode) {
                    (1, true) => ", who overrode the recommendation.",
                    (1, false) => ", who accepted the recommendation.",
                    (_, true) => ". A recommendation was overridden.",
                    (_, false) => ", who accepted the recommendations.",
                }
            }
        }
    }
}

pub fn forms(session: &Session, case: &Case, erasure: &Erasure) -> Markup {
    if !session.caller.has(Role::Admin) || case.outcome.is_none() {
        return html! {};
    }
    html! { details.steps { summary { "Erase this case" } (Sent::default().forms(session, case, erasure)) } }
}

pub fn submit(app: &App, request: &Request, session: &Session) -> Result<Response> {
    let (id, caller) = (request.path("id"), &session.caller);
    list::require_reader(caller)?;
    caller.require(Role::Admin)?;
    let mut sent = Sent { form: request.form(), slips: Vec::new() };
    let (done, at_fault) = match sent.get("action") {
        "later" => {
            let day = clock::span("", sent.get(DAY));
            (day.and_then(|[at, _]| erasure::schedule(app, caller, id, Some(at))), Some(DAY))
        }
        "keep" => (erasure::schedule(app, caller, id, None), Some(DAY)),
        "now" => {
            sent.slips = sent.slips_in_erasing();
            if !sent.slips.is_empty() {
                return sent.refused(app, session, id, &Problem::invalid("", "see what is marked below"));
            }
            let reason = Some(printable(sent.get(REASON).trim()).into_owned()).filter(|reason| !reason.is_empty());
            (erasure::erase(app, caller, id, reason), None)
        }
        _ => (Err(Problem::invalid("", "press one of the buttons below")), None),
    };
    match done.map_err(Problem::without_field) {
        Ok(()) => Ok(redirect(&path(id))),
        Err(refusal) if matches!(refusal.status, 409 | 422) => {
            if let Some(name) = at_fault {
                sent.slips.push((name, refusal.sentence()));
            }
            sent.refused(app, session, id, &refusal)
        }
        Err(problem) => Err(problem),
    }
}

/// A form as it was typed, and what is wrong in each of its fields.
#[derive(Default)]
struct Sent {
    form: Vec<(String, String)>,
    slips: Vec<(&'static str, String)>,
}

impl Sent {
    fn get(&self, name: &str) -> &str {
        field(&self.form, name).unwrap_or_default()
    }

    fn slips_in_erasing(&self) -> Vec<(&'static str, String)> {
        let mut slips = Vec::new();
        if self.get(REASON).chars().count() > LONGEST_PROSE {
            slips.push((REASON, format!("Give at most {LONGEST_PROSE} characters.")));
        }
        if self.get(SURE).is_empty() {
            slips.push((SURE, "Tick the box to erase the case now.".to_owned()));
        }
        slips
    }

    fn refused(&self, app: &App, session: &Session, id: &str, refusal: &Problem) -> Result<Response> {
        let case = app.store.read(|tx| cases::find(tx, id))?;
        let erasure = app.store.read(|tx| erasure::of_case(app, tx, case.seq))?;
        let head = Head::read(app, &case)?;
        let has_forms = case.outcome.is_some() && !matches!(erasure, Erasure::Erased { .. });
        let content = html! {
            (head.render(&case))
            p.notice.bad role="alert" {
                b { "Nothing was changed." }
                @if has_forms && !self.slips.is_empty() {
                    @for (name, words) in &self.slips { " " a href={ "#" (name) } { (Text(words)) } }
                } @else {
                    " " (Text(refusal.sentence()))
                }
            }
            (notice(&erasure))
            @if has_forms { h2 { "Erase this case" } (self.forms(session, &case, &erasure)) }
            p { a href=(path(id)) { "Back to the case" } }
        };
        Ok(session.page(refusal.status, &format!("Not changed: {}", head.title), content))
    }

    fn forms(&self, session: &Session, case: &Case, erasure: &Erasure) -> Markup {
        let action = format!("{}/erase", path(&case.id));
        html! {
            p {
                "Its facts, answers, results and label are removed for good. "
                "The ledger keeps a signed note that they were."
            }
            div.panels {
                form.panel method="post" action=(action) autocomplete="off" {
                    (session.form_token())
                    div.field {
                        label for=(REASON) { "Your reason (optional)" }
                        (self.input(REASON, "text"))
                        (self.note(REASON, "It stays in the ledger for good, so put nothing personal in it"))
                    }
                    label.confirm {
                        input type="checkbox" id=(SURE) name=(SURE) required checked[!self.get(SURE).is_empty()]
                            aria-invalid=[self.slip(SURE).map(|_| "true")] aria-describedby={ (SURE) "-note" };
                        span { "I know that this cannot be undone." }
                    }
                    (self.note(SURE, ""))
                    p { button name="action" value="now" { "Erase it now" } }
                }
                form.panel method="post" action=(action) autocomplete="off" {
                    (session.form_token())
                    div.field { label for=(DAY) { "Erase it on (UTC)" } (self.input(DAY, "date")) (self.note(DAY, "")) }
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

    fn slip(&self, name: &str) -> Option<&str> {
        self.slips.iter().find(|(field, _)| *field == name).map(|(_, words)| words.as_str())
    }

    fn input(&self, name: &str, kind: &str) -> Markup {
        html! {
            input id=(name) name=(name) type=(kind) value=(self.get(name)) required[name == DAY]
                aria-invalid=[self.slip(name).map(|_| "true")] aria-describedby={ (name) "-note" };
        }
    }

    /// What stands under a field: its slip, or else its hint.
    fn note(&self, name: &str, hint: &str) -> Markup {
        html! {
            div id={ (name) "-note" } {
                @if let Some(words) = self.slip(name) {
                    p.slip { (Text(words)) }
                } @else if !hint.is_empty() {
                    small { (hint) }
                }
            }
        }
    }
}
