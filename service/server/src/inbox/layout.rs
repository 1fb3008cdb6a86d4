//! What every page has: its frame, and the headers that keep other sites and scripts out.

use std::sync::LazyLock;

use maud::{Markup, html};
use spine_core::digest::sha256;
use spine_report::{Style, Text};

use super::{Session, waiting};
use crate::auth::Caller;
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
    name: &'static str,
    pub is_for: fn(&Caller) -> bool,
}

/// A person who signs in goes to the first that is for them.
pub const SECTIONS: &[Section] = &[
    Section { path: "/inbox", name: "Waiting cases", is_for: waiting::may_read },
    Section { path: review::REVIEWS, name: "Reviews", is_for: review::may_review },
    Section { path: review::COMPETENCIES, name: "Competencies", is_for: review::may_review },
];

impl Session {
    pub fn page(&self, status: u16, title: &str, content: Markup) -> Response {
        let bar = html! {
            a.skip href="#content" { "Skip to content" }
            header.bar {
                b { "Spine" }
                nav {
                    @for section in SECTIONS.iter().filter(|section| (section.is_for)(&self.caller)) {
                        a href=(section.path) aria-current=[(section.path == self.path).then_some("page")] {
                            (section.name)
                        }
                    }
                }
                bdi.quiet { (Text(&self.caller.name)) }
                form method="post" action="/inbox/sign-out" { (self.form_token()) button.plain { "Sign out" } }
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
