//! What every page has: its frame, and the headers that keep other sites and scripts out.

use std::sync::LazyLock;

use maud::{Markup, html};
use spine_core::digest::sha256;
use spine_report::{Style, Text};

use super::session::field;
use super::{Session, list};
use crate::auth::Caller;
use crate::cases::{Outcome, State};
use crate::http::Response;
use crate::{clock, review};

pub const STYLESHEET_PATH: &str = "/inbox/style.css";
static STYLESHEET: LazyLock<String> = LazyLock::new(|| {
    [spine_report::STYLESHEET, include_str!("style.css"), include_str!("../review/pages/style.css")].join("\n")
});
const POLICY: &str =
    "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

/// A link at the top of every page.
pub struct Section {
    pub path: &'static str,
    pub name: &'static str,
    pub is_for: fn(&Caller) -> bool,
}

const CASES: &[Section] = &[
    Section { path: list::WAITING, name: "Waiting cases", is_for: list::may_read },
    Section { path: list::ALL, name: "All cases", is_for: list::may_read },
];

/// A person who signs in goes to the first of these.
pub fn sections(caller: &Caller) -> impl Iterator<Item = &'static Section> {
    CASES.iter().chain(review::SECTIONS).filter(|section| (section.is_for)(caller))
}

impl Session {
    pub fn page(&self, status: u16, title: &str, content: Markup) -> Response {
        let bar = html! {
            a.skip href="#content" { "Skip to content" }
            header.bar {
                b { "Spine" }
                nav {
                    @for section in sections(&self.caller) {
                        a href=(section.path) aria-current=[(section.path == self.path).then_some("page")] {
                            (section.name)
                        }
                    }
                }
                bdi.quiet { (Text(&self.caller.name)) }
                form method="post" action="/inbox/sign-out" { (self.form_token()) button.plain { "Sign out" } }
            }
            @if let Some(engaged) = &self.kill_switch {
                p.notice.bad.stopped role="alert" {
                    b { "The kill switch is engaged. " }
                    "Every open case was cancelled, and no case is taken, decided or delivered until it is released. "
                    bdi { (Text(&engaged.by)) } " engaged it on " (date(engaged.at))
                    @match &engaged.reason { Some(reason) => { ": " bdi { (Text(reason)) } } None => "." }
                }
            }
        };
        document(status, title, html! { (bar) main id="content" { (content) } })
    }
}

pub fn document(status: u16, title: &str, body: Markup) -> Response {
    // The address changes with the stylesheet, so browsers may keep it for good.
    static STYLE: LazyLock<String> = LazyLock::new(|| format!("{STYLESHEET_PATH}?v={}", &sha256(&*STYLESHEET)[..12]));
    let page = spine_report::page(&format!("{title} · Spine"), Style::Linked(&STYLE), body);
    Response::new(status, "text/html; charset=utf-8", page.into_string())
        .header("content-security-policy", POLICY)
        .header("cache-control", "no-store")
        .header("x-content-type-options", "nosniff")
        // With `no-referrer`, a browser would send `Origin: null` with our own forms.
        .header("referrer-policy", "same-origin")
}

pub fn stylesheet() -> Response {
    Response::new(200, "text/css; charset=utf-8", STYLESHEET.as_str())
        .header("cache-control", "max-age=31536000, immutable")
}

pub fn redirect(path: &str) -> Response {
    Response::new(303, "text/plain", "").header("location", path).header("cache-control", "no-store")
}

pub fn alert(text: &str) -> Markup {
    html! { p.notice.bad role="alert" { (Text(text)) } }
}

/// Carries the fields of one form into another.
pub fn hidden<'a>(fields: impl IntoIterator<Item = &'a (String, String)>) -> Markup {
    html! { @for (name, value) in fields { input type="hidden" name=(name) value=(value); } }
}

/// The reason in a form that was not taken, so that it need not be written again.
pub fn typed(form: &[(String, String)]) -> Markup {
    html! {
        @if let Some(reason) = field(form, "reason").filter(|reason| !reason.trim().is_empty()) {
            section.panel { h3 { "The reason that you typed" } p.string { (Text(reason)) } }
        }
    }
}

/// A page has no script to learn the reader's time zone with, so it says how long ago.
pub fn ago(time: i64) -> Markup {
    let minutes = (clock::now() - time) / 60_000;
    let words = match minutes {
        ..1 => "just now".to_owned(),
        1 => "a minute ago".to_owned(),
        2..120 => format!("{minutes} minutes ago"),
        120..2880 => format!("{} hours ago", minutes / 60),
        _ => format!("{} days ago", minutes / 1440),
    };
    html! { time datetime=(clock::text(time)) title=(clock::text(time)) { (words) } }
}

/// A case's label, or else the end of its id, which is the part that tells cases apart.
pub fn case_name(label: Option<&str>, id: &str) -> Markup {
    html! {
        @match label {
            Some(label) => bdi { (Text(label)) },
            None => { "Case " (Text(id.rsplit('-').next().unwrap_or(id))) }
        }
    }
}

pub fn date(time: i64) -> Markup {
    spine_report::moment(clock::timestamp(time))
}

pub fn state_words(state: State) -> &'static str {
    match state {
        State::AwaitingPerson => "Waiting for a person",
        State::AwaitingReview => "In review",
        State::AwaitingPorts | State::RetryWait => "With its models",
        State::Queued | State::Leased | State::Running | State::Terminalizing => "In progress",
        State::Terminal => "Ended",
    }
}

pub fn outcome_words(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Emit => "Issued",
        Outcome::Supersede => "Issued, replacing another",
        Outcome::Withhold => "Withheld",
        Outcome::Abstain => "Abstained",
        Outcome::Held => "Held",
        Outcome::Cancelled => "Cancelled",
        Outcome::TimedOut => "Timed out",
        Outcome::FailedInfra => "Could not be run",
    }
}
