//! The inbox's pages for reviews. A reviewer, with the role `review`, answers them. A lead, with `read`, watches.

mod competencies;
mod plot;
mod ranking;
mod reviewing;
mod stuck;
mod subject;
mod to_review;

use maud::{Markup, html};
use spine_report::Text;

use super::projects::{CASES, Project};
use super::roster::Roster;
use super::units::Stored;
use crate::app::App;
use crate::auth::{Caller, Role};
use crate::http::{Page, Request, Route};
use crate::inbox::{Section, signed_in};
use crate::problem::{Problem, Result};
use crate::store::Tx;

const REVIEWS: &str = "/inbox/reviews";
const STUCK: &str = "/inbox/stuck-reviews";
const REVIEWERS: &str = "/inbox/reviewers";
const COMPETENCIES: &str = "/inbox/competencies";

pub const SECTIONS: &[Section] = &[
    Section { path: REVIEWS, name: "Reviews", is_for: is_reviewer },
    Section { path: STUCK, name: "Stuck reviews", is_for: is_lead },
    Section { path: REVIEWERS, name: "Reviewers", is_for: is_lead },
    Section { path: COMPETENCIES, name: "Competencies", is_for: |caller| is_reviewer(caller) || is_lead(caller) },
];

pub fn routes() -> [Route; 6] {
    [
        Route::get(REVIEWS, |app, request| signed_in(app, request, to_review::list)),
        Route::get("/inbox/reviews/{sha}", |app, request| signed_in(app, request, reviewing::show)),
        Route::post("/inbox/reviews/{sha}", |app, request| signed_in(app, request, reviewing::answer)),
        Route::get(STUCK, |app, request| signed_in(app, request, stuck::list)),
        Route::get(REVIEWERS, |app, request| signed_in(app, request, ranking::show)),
        Route::get(COMPETENCIES, |app, request| signed_in(app, request, competencies::show)),
    ]
    .map(Route::page)
}

fn is_reviewer(caller: &Caller) -> bool {
    caller.has(Role::Review)
}

fn is_lead(caller: &Caller) -> bool {
    caller.has(Role::Read)
}

/// A person sees their token's project, or else the project of cases.
fn project(tx: &mut Tx<'_>, caller: &Caller) -> Result<Project> {
    if !is_reviewer(caller) && !is_lead(caller) {
        return Err(Problem::forbidden("reviews need a token with the role `review` or `read`"));
    }
    Project::for_caller(tx, caller, caller.project.as_deref().unwrap_or(CASES))
}

fn project_and_roster(app: &App, caller: &Caller) -> Result<(Project, Roster)> {
    app.store.read(|tx| {
        let project = project(tx, caller)?;
        Roster::of(app, tx, &project).map(|roster| (project, roster))
    })
}

/// The page that is asked for. A parameter that is neither of paging nor one of `others` is refused.
fn paging(request: &Request, others: &[&str]) -> Result<Page> {
    request.check_query(others.iter().copied().chain(["after", "limit"]))?;
    request.page()
}

/// Links to the first page and the next. `address` is that of the first.
fn pager(address: &str, page: &Page, next: Option<i64>) -> Markup {
    let joint = if address.contains('?') { '&' } else { '?' };
    html! { p.row {
        @if page.after.is_some() { a href=(address) { "First page" } }
        @if let Some(after) = next {
            a rel="next" href={ (address) (joint) "after=" (after) "&limit=" (page.limit) } { "Next page" }
        }
    } }
}

fn question(stored: &Stored) -> Text<&str> {
    let otherwise = if stored.is_erased { "An erased review" } else { "Is this work right?" };
    Text(stored.held.question.as_deref().unwrap_or(otherwise))
}

fn unit_path(sha256: &str) -> String {
    format!("{REVIEWS}/{sha256}")
}

/// Enough of a hash to tell it from others.
fn short(sha256: &str) -> Markup {
    html! { code title=(sha256) { (sha256.get(..12).unwrap_or(sha256)) } }
}

fn agent_name(roster: &Roster, agent: &str) -> Markup {
    match roster.name(agent) {
        Some(name) => html! { bdi { (Text(name)) } },
        None => short(agent),
    }
}
