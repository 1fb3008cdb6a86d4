//! A lead's list of the reviews that nobody is left to answer, with why and since when.

use maud::{Markup, html};
use spine_core::text::counted;
use spine_report::Text;
use spine_review::Unit;

use super::subject::{CaseOfUnit, Subject};
use super::{STUCK, agent_name, pager, paging, project_and_roster, question, short, unit_path};
use crate::app::App;
use crate::auth::{Caller, Role};
use crate::http::{Request, Response};
use crate::inbox::{Session, ago};
use crate::problem::{Problem, Result};
use crate::review::projects::{CASES, Project};
use crate::review::queue::{Entry, Filter};
use crate::review::reviewers::last_passed_over;
use crate::review::roster::Roster;
use crate::review::waiting;

/// The most names in one sentence.
const NAMED: usize = 8;

/// What every row is drawn from.
struct Staffing<'a> {
    app: &'a App,
    lead: &'a Caller,
    project: &'a Project,
    roster: &'a Roster,
    reviewers: &'a [String],
}

pub fn list(app: &App, request: &Request, session: &Session) -> Result<Response> {
    session.caller.require(Role::Read)?;
    let page = paging(request, &["show"])?;
    let is_all = match request.query("show") {
        None | Some("stuck") => false,
        Some("all") => true,
        Some(_) => return Err(Problem::invalid("show", "write `stuck` or `all`")),
    };
    let (project, roster) = project_and_roster(app, &session.caller)?;
    let reviewers = app.store.read(|tx| roster.reviewers(tx, &project))?;
    let stuck = Filter::StuckAmong(&reviewers);
    let (shown, other) = if is_all { (Filter::All, stuck) } else { (stuck, Filter::All) };
    let queue = shown.page(&app.store, &project, &page)?;
    let other_count = other.count(&app.store, &project)?;
    let (stuck_count, open_count) = if is_all { (other_count, queue.count) } else { (queue.count, other_count) };

    let staffing = Staffing { app, lead: &session.caller, project: &project, roster: &roster, reviewers: &reviewers };
    let all = format!("{STUCK}?show=all");
    let title = if is_all { "Open reviews" } else { "Stuck reviews" };
    let content = html! {
        h1 { (title) }
        p.quiet {
            "A review of " @if project.uuid == CASES { "a case" } @else { "your project's work" }
            " is stuck when nobody is left who could give its next answer. "
            "It moves again once someone new has a token with the role " code { "review" } "."
        }
        p.row {
            @for (address, name, count, is_shown) in
                [(STUCK, "Stuck", stuck_count, !is_all), (all.as_str(), "All that are open", open_count, is_all)]
            {
                @if is_shown { b { (name) ": " (count) } } @else { a href=(address) { (name) ": " (count) } }
            }
        }
        @if queue.count == 0 {
            p.notice { @if is_all { "No review is open." } @else { "No review is stuck." } }
        } @else if !queue.entries.is_empty() {
            div.scroll { table.reviews {
                thead { tr {
                    @for name in ["About", "Question", "Answers", "Why it waits", "Since"] { th scope="col" { (name) } }
                } }
                tbody { @for entry in &queue.entries { (staffing.row(entry)?) } }
            } }
        }
        (pager(if is_all { &all } else { STUCK }, &page, queue.next))
    };
    Ok(session.page(200, title, content))
}

impl Staffing<'_> {
    fn row(&self, entry: &Entry) -> Result<Markup> {
        let Ok(stored) = entry.load(&self.app.store, self.project)? else {
            return Ok(html! { tr {
                td { "Work unit " (short(&entry.sha256)) }
                td colspan="4" {
                    span.mark.bad { "Broken" } " It was altered in the database, so nobody can answer it."
                }
            } });
        };
        let unit = &stored.unit;
        // It has closed since it was listed.
        if stored.is_abandoned || unit.evaluation().is_closed() {
            return Ok(html! {});
        }
        let subject = Subject::of(self.app, self.lead, &stored.held)?;
        let left: Vec<_> = self.reviewers.iter().filter(|agent| unit.admits(agent).is_ok()).collect();
        let is_stuck = left.is_empty() && !entry.expects_agent();
        let last_answer_at = unit.reviews().last().map_or(unit.opening().at, |review| review.at).as_millisecond();
        let since = if is_stuck { last_answer_at.max(self.last_loss(unit, &subject)?) } else { last_answer_at };
        let answered: Vec<_> = unit.reviews().iter().map(|review| &review.reviewer).collect();
        Ok(html! { tr {
            td { (subject.render()) }
            td { a href=(unit_path(&entry.sha256)) { (question(&stored)) } }
            td data-name="Answers" {
                span.needed { (answered.len()) " of at least " (answered.len() + unit.free_slots().count()) }
                @if !answered.is_empty() { div.quiet { " from " (self.names(&answered)) } }
            }
            td {
                @if is_stuck { span.mark.bad { "Stuck" } " " }
                @if left.is_empty() { (self.why_nobody(unit)) } @else { (self.names(&left)) " can answer." }
                @if let Some(case) = &subject.case { (self.agents(entry, unit, case)) }
            }
            td data-name="Since" { (ago(since)) }
        } })
    }

    fn why_nobody(&self, unit: &Unit) -> Markup {
        let producer = &unit.opening().producer;
        html! {
            @if self.reviewers.is_empty() && self.roster.stewards.is_empty() {
                "Nobody holds a token to review with."
            } @else if self.reviewers.is_empty() {
                "Only the project's service, " (self.names(&Vec::from_iter(&self.roster.stewards)))
                ", holds a token to review with, and it has registered no agent that reviews."
            } @else if !self.reviewers.contains(producer) {
                "Every reviewer has answered."
            } @else if self.reviewers.len() == 1 {
                "The only reviewer, " (agent_name(self.roster, producer)) ", made the work."
            } @else {
                (agent_name(self.roster, producer)) " made the work, and every other reviewer has answered."
            }
        }
    }

    /// What has become of the node's reviewing agents that have had their turn, or are having it.
    fn agents(&self, entry: &Entry, unit: &Unit, case: &CaseOfUnit) -> Markup {
        let clause = case.review().and_then(|review| review.work_unit.as_ref());
        let agents = clause.map(|clause| clause.reviewers.as_slice()).unwrap_or_default();
        let has_no_part =
            |path: &str| unit.admits(&self.project.agent_sha256(&waiting::agent_name(&case.policy.name, path))).is_ok();
        html! {
            @for agent in agents.iter().take(entry.turn).filter(|agent| has_no_part(&agent.path)) {
                " The agent " bdi { (Text(&agent.path)) } " failed, and was passed over."
            }
            @if let Some(agent) = agents.get(entry.turn).filter(|_| entry.is_agent_due) {
                " The agent " bdi { (Text(&agent.path)) }
                @if entry.failures == 0 {
                    " is being asked."
                } @else {
                    " has had " (counted(entry.failures as usize, "failure")) ", and will be tried again."
                }
            } @else if !agents.is_empty() {
                " No reviewing agent is left."
            }
        }
    }

    /// When the unit last lost someone who could have answered it: a token was revoked, or an agent passed over.
    fn last_loss(&self, unit: &Unit, subject: &Subject) -> Result<i64> {
        let revoked = self.roster.revoked_at.iter().filter(|(agent, _)| unit.admits(agent).is_ok());
        let passed_over = match &subject.case {
            Some(case) => self.app.store.read(|tx| last_passed_over(tx, case.seq))?,
            None => None,
        };
        Ok(revoked.map(|(_, at)| *at).chain(passed_over).max().unwrap_or(0))
    }

    /// Those with a name come first.
    fn names(&self, agents: &[&String]) -> Markup {
        let mut agents = agents.to_vec();
        agents.sort_by_cached_key(|agent| {
            let name = self.roster.name(agent);
            (name.is_none(), name)
        });
        html! {
            @for (place, agent) in agents.iter().take(NAMED).enumerate() {
                @if place + 1 == agents.len() && place > 0 { " and " } @else if place > 0 { ", " }
                (agent_name(self.roster, agent))
            }
            @if agents.len() > NAMED { " and " (agents.len() - NAMED) " more" }
        }
    }
}
