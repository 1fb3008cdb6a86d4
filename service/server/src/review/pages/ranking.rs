//! A lead's ranking of reviewers, which marks those whose answers say little about the work.

use maud::{Markup, html};
use spine_core::text::counted;
use spine_report::Text;
use spine_review::{Answer, Probability, Scores};

use super::{REVIEWERS, agent_name, pager, paging, plot, project_and_roster};
use crate::app::App;
use crate::auth::Role;
use crate::http::{Request, Response};
use crate::inbox::Session;
use crate::problem::Result;
use crate::review::ranking::{Reviewer, ranking};
use crate::review::roster::Roster;

/// Fewer answers than this may all be the same, or mostly wrong, by chance.
const ENOUGH_ANSWERS: i64 = 10;
/// Below this score, in millionths, a reviewer is wrong clearly more often than right.
const CONTRARY_BELOW: u32 = 400_000;

pub fn show(app: &App, request: &Request, session: &Session) -> Result<Response> {
    session.caller.require(Role::Read)?;
    let page = paging(request, &[])?;
    let (project, roster) = project_and_roster(app, &session.caller)?;
    let reviewers = app.store.read(|tx| ranking(tx, &project, &roster))?;
    let said_yes = reviewers.iter().map(|reviewer| reviewer.said_yes).sum();
    let answers = reviewers.iter().map(Reviewer::answers).sum();
    let before = reviewers.len().min(page.after.unwrap_or(0) as usize);
    let end = reviewers.len().min(before + page.limit as usize);
    let content = html! {
        h1 { "Reviewers" }
        p.quiet {
            "Best first. A score is the mean of how often a reviewer passes right work and how often it stops wrong "
            "work. At 0.5 its answers say nothing, which is where one who always says yes ends up."
        }
        @if reviewers.is_empty() {
            p.notice { "Nobody has reviewed, or holds a token to review with." }
        } @else {
            p {
                b { (counted(reviewers.len(), "reviewer")) } " and " (counted(answers as usize, "answer"))
                @if answers > 0 { ", of which " (percent(said_yes, answers)) " are yes" } ". "
                span.quiet { "The counts are of every answer ever given, in open reviews too." }
            }
            div.scroll { table.reviews.ranking {
                thead { tr {
                    th scope="col" { "Reviewer" }
                    @for name in ["Score", "Passes right work", "Stops wrong work", "Yes", "No"] {
                        th.figure scope="col" { (name) }
                    }
                    th scope="col" { "Share of yes" }
                } }
                tbody { @for (rank, reviewer) in (before + 1..).zip(&reviewers[before..end]) {
                    (row(rank, reviewer, &roster))
                } }
            } }
        }
        (pager(REVIEWERS, &page, (end < reviewers.len()).then_some(end as i64)))
    };
    Ok(session.page(200, "Reviewers", content))
}

fn row(rank: usize, reviewer: &Reviewer, roster: &Roster) -> Markup {
    let Reviewer { said_yes, said_no, .. } = *reviewer;
    html! { tr {
        th scope="row" {
            span.rank { @if reviewer.scores().is_some() { (rank) } }
            (agent_name(roster, &reviewer.agent))
            @for warning in warnings(reviewer) { " " span.mark.bad { (Text(warning)) } }
        }
        @if let Some(scores) = reviewer.scores() {
            td.figure data-name="Score" { b { (score(scores.mean())) } }
            td.figure data-name="Passes right" { (score(scores.passes_right)) }
            td.figure data-name="Stops wrong" { (score(scores.stops_wrong)) }
        } @else {
            td.figure.quiet colspan="3" {
                @if reviewer.is_trainer { "A trainer, whose answers are taken as true" } @else { "No score yet" }
            }
        }
        td.figure data-name="Yes" { (said_yes) }
        td.figure data-name="No" { (said_no) }
        td.share data-name="Share of yes" {
            @if reviewer.answers() > 0 {
                svg viewBox={ "0 0 " (reviewer.answers()) " 1" } preserveAspectRatio="none" aria-hidden="true" {
                    rect width=(said_yes) height="1" {}
                }
                (percent(said_yes, reviewer.answers()))
            } @else {
                span.quiet { "No answers" }
            }
        }
    } }
}

/// The counts speak even where there is no score, as for one who always reviews alone.
fn warnings(reviewer: &Reviewer) -> Vec<String> {
    let has_enough_answers = reviewer.answers() >= ENOUGH_ANSWERS;
    if has_enough_answers && !reviewer.is_trainer {
        if reviewer.said_no == 0 {
            return vec!["Always says yes".to_owned()];
        }
        if reviewer.said_yes == 0 {
            return vec!["Always says no".to_owned()];
        }
    }
    // A mean over skills could hide the one in which it does not judge.
    let in_skill = |(skill, scores): &(String, Scores)| {
        let habit = habit(*scores, has_enough_answers)?;
        Some(if reviewer.skills.len() > 1 { format!("{habit} in {skill}") } else { habit.to_owned() })
    };
    reviewer.skills.iter().filter_map(in_skill).collect()
}

fn habit(scores: Scores, has_enough_answers: bool) -> Option<&'static str> {
    if scores.leans_to(Answer::Yes) {
        Some("Leans to yes")
    } else if scores.leans_to(Answer::No) {
        Some("Leans to no")
    } else if has_enough_answers && scores.mean().millionths() < CONTRARY_BELOW {
        Some("Mostly wrong")
    } else {
        None
    }
}

fn score(probability: Probability) -> String {
    plot::score(probability.millionths().into())
}

/// It is 0% only for none, and 100% only for all.
fn percent(part: i64, whole: i64) -> String {
    let nearest = (part * 200 + whole) / (whole * 2);
    format!("{}%", if part == 0 || part == whole { nearest } else { nearest.clamp(1, 99) })
}
