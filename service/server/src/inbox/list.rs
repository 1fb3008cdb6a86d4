//! The list of cases: those that wait, or any that a search finds.

use maud::{Markup, html};
use spine_report::Text;

use super::filters::{self, Query};
use super::{Session, case, layout, redirect};
use crate::app::App;
use crate::auth::{Caller, Role};
use crate::cases::search::{self, Filter, Found, SUPERSEDED_BY, Term};
use crate::cases::{IS_UNHELD, Outcome, State};
use crate::http::{Page, Request, Response};
use crate::problem::{Problem, Result};
use crate::store::Row;

pub const WAITING: &str = "/inbox";
pub const ALL: &str = "/inbox/cases";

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

pub fn show(app: &App, request: &Request, session: &Session) -> Result<Response> {
    let caller = &session.caller;
    if !may_read(caller) {
        let home = layout::sections(caller).next();
        return home.map(|home| redirect(home.path)).ok_or_else(|| Problem::forbidden("your token opens no page here"));
    }
    let query = Query::of(request);
    let is_waiting = query.get("state") == Some(State::AwaitingPerson.as_str());
    let title = if is_waiting { "Waiting cases" } else { "Cases" };
    let (status, found) = match query.filter(request).and_then(|filter| Ok((filter, request.page()?))) {
        Ok((filter, page)) => (200, results(app, caller, &query, &filter, &page)?),
        Err(problem) => (problem.status, layout::alert(&format!("Nothing was searched. {}", problem.detail))),
    };
    let content = html! {
        h1 { (title) }
        @if !caller.has(Role::Read) { p.quiet { (whose(caller, is_waiting)) } }
        (filters::form(app, caller, &query)?)
        (found)
    };
    Ok(session.page(status, title, content))
}

fn results(app: &App, caller: &Caller, query: &Query<'_>, filter: &Filter<'_>, page: &Page) -> Result<Markup> {
    let select = Listed::select();
    let Found { rows, count, next } = app.store.read(|tx| search::find(tx, caller, filter, page, &select))?;
    let cases = rows.iter().map(Listed::read).collect::<Result<Vec<_>>>()?;
    let seqs: Vec<i64> = cases.iter().map(|case| case.seq).collect();
    let overridden = app.store.read(|tx| search::having(tx, Term::Overridden, &seqs))?;
    // Someone who searches the waiting cases for a decided one must not conclude that it is lost.
    let elsewhere = match filter.text.and(filter.state).filter(|_| next.is_none()) {
        Some(_) => {
            app.store
                .read(|tx| search::count(tx, caller, &Filter { state: None, is_queue: false, ..filter.clone() }))?
                - count
        }
        None => 0,
    };
    let is_queue = filter.is_queue && !query.is_narrowed();
    let order = if filter.is_newest_first { "Newest first." } else { "Oldest first." };
    Ok(html! {
        p role="status" {
            b {
                @match (count, is_queue) {
                    (0, true) => "No case is waiting.",
                    (0, false) => "No case matches.",
                    (1, true) => "1 case is waiting.",
                    (_, true) => { (counted(count)) " are waiting." }
                    (_, false) => { (counted(count)) "." }
                }
            }
            @if count > 1 { " " span.quiet { (order) } }
            @if elsewhere > 0 {
                " " a href=(query.link(ALL, &[("state", None)])) { "This search also finds " (counted(elsewhere)) " outside this list." }
            } @else if count == 0 && filter.text.is_some() {
                " " span.quiet { "Search for whole words of a case's label or key." }
            }
        }
        @if !cases.is_empty() {
            div.scroll {
                table.cases {
                    thead { tr { @for name in ["Case", "Workflow", "Status", "Date"] { th scope="col" { (name) } } } }
                    tbody { @for (case, is_overridden) in cases.iter().zip(overridden) { (case.row(is_overridden)) } }
                }
            }
        }
        p.row {
            @if page.after.is_some() { a href=(query.link(query.path, &[])) { "First page" } }
            @if let Some(next) = next {
                a rel="next" href=(query.link(query.path, &[("after", Some(&next.to_string()))])) { "Next page" }
            }
        }
    })
}

fn counted(cases: i64) -> String {
    let digits = cases.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {}", groups.join(","), if cases == 1 { "case" } else { "cases" })
}

struct Listed {
    id: String,
    label: Option<String>,
    idempotency_key: String,
    workflow: String,
    state: State,
    outcome: Option<Outcome>,
    node: Option<String>,
    role: Option<String>,
    /// No token acts as its role.
    is_unheld: bool,
    is_superseded: bool,
    updated_at: i64,
    decided_by: Option<String>,
    seq: i64,
}

impl Listed {
    fn select() -> String {
        format!(
            "SELECT c.id, (SELECT label FROM case_labels WHERE case_seq = c.seq), c.idempotency_key, c.workflow, c.state,
                 c.outcome, c.node, c.role, {IS_UNHELD}, {SUPERSEDED_BY} IS NOT NULL, c.updated_at,
                 (SELECT STRING_AGG(person, ', ' ORDER BY person) FROM deciders WHERE case_seq = c.seq), c.seq
             FROM cases c"
        )
    }

    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            label: row.get(1)?,
            idempotency_key: row.get(2)?,
            workflow: row.get(3)?,
            state: row.get(4)?,
            outcome: row.get(5)?,
            node: row.get(6)?,
            role: row.get(7)?,
            is_unheld: row.get(8)?,
            is_superseded: row.get(9)?,
            updated_at: row.get(10)?,
            decided_by: row.get(11)?,
            seq: row.get(12)?,
        })
    }

    fn row(&self, is_overridden: bool) -> Markup {
        html! { tr {
            th scope="row" {
                a href=(case::path(&self.id)) { bdi { (Text(self.label.as_ref().unwrap_or(&self.idempotency_key))) } }
            }
            td { (Text(&self.workflow)) }
            td {
                @if let Some(outcome) = self.outcome {
                    (layout::outcome_words(outcome))
                } @else if let Some(node) = self.node.as_ref().filter(|_| self.state == State::AwaitingPerson) {
                    "Waits for " (Text(self.role.as_deref().unwrap_or("anyone"))) " " span.quiet { "at " (Text(node)) }
                } @else {
                    (layout::state_words(self.state))
                }
                @if let Some(people) = &self.decided_by { " " span.quiet { "· decided by " bdi { (Text(people)) } } }
                @if is_overridden { " " span.mark.flag { "overridden" } }
                @if self.is_superseded { " " span.mark.bad { "superseded" } }
                @if self.is_unheld { " " span.mark.bad { "nobody holds this role" } }
            }
            td { @if self.outcome.is_some() { (layout::date(self.updated_at)) } @else { (layout::ago(self.updated_at)) } }
        } }
    }
}

/// Says why other cases are not listed, so that a missing role does not pass for an empty queue.
fn whose(caller: &Caller, is_waiting: bool) -> Markup {
    html! {
        @if caller.acts_as.is_empty() {
            "Your token acts as no role, so you see only cases that anyone may decide. An administrator can give it one."
        } @else {
            "You see the cases for " (Text(caller.acts_as.join(", "))) ", and those that anyone may decide."
        }
        @if !is_waiting { " Of those that no longer wait, you see the ones that you decided." }
    }
}
