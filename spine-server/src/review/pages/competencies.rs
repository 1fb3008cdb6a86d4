//! A plot of each competency in a project.

use std::collections::HashMap;

use maud::html;
use spine_report::Text;

use super::{COMPETENCIES, plot, project};
use crate::app::App;
use crate::clock;
use crate::http::{Request, Response};
use crate::inbox::Session;
use crate::problem::{Problem, Result};
use crate::review::projects::{CASES, Project};
use crate::review::series::{self, Bucket};
use crate::review::waiting;
use crate::store::{Row, Tx, params};

const PLOTS: i64 = 24;
const POINTS: i64 = 200;
const VIEWS: [(&str, &str); 4] =
    [("", "Latest adjustments"), ("hourly", "By hour"), ("daily", "By day"), ("weekly", "By week")];

struct Plotted {
    seq: i64,
    agent: String,
    competency: String,
    adjustments: i64,
    /// In millionths.
    score: i64,
    /// Times and scores.
    points: Vec<(i64, i64)>,
}

/// No agent's name is stored. Those of tokens and of deployed agents are found by hashing them.
fn names(app: &App, tx: &mut Tx<'_>, project: &Project) -> Result<HashMap<String, String>> {
    let sql = "SELECT DISTINCT name FROM tokens WHERE LOWER(COALESCE(project, $2)) = $1";
    let mut names =
        tx.query(sql, params![project.uuid, CASES])?.iter().map(|row| row.get(0)).collect::<Result<Vec<String>>>()?;
    for workflow in app.policies.all().map(|policy| &policy.checked).filter(|_| project.uuid == CASES) {
        let reviewers = workflow.nodes.iter().filter_map(|node| node.work_unit()).flat_map(|unit| &unit.reviewers);
        let agents = workflow.nodes.iter().filter_map(|node| node.agent()).chain(reviewers);
        names.extend(agents.map(|agent| waiting::agent_name(&workflow.name, &agent.path)));
    }
    Ok(names.into_iter().map(|name| (project.agent_sha256(&name), name)).collect())
}

fn points(tx: &mut Tx<'_>, competency: i64, bucket: Option<Bucket>) -> Result<Vec<(i64, i64)>> {
    let Some(bucket) = bucket else {
        let sql = "SELECT at, score FROM adjustments WHERE competency_seq = $1 ORDER BY sequence DESC LIMIT $2";
        let point = |row: &Row| Ok((row.get(0)?, row.get(1)?));
        return tx.query(sql, params![competency, POINTS])?.iter().rev().map(point).collect();
    };
    let from = bucket.start(clock::now()) - (POINTS - 1) * bucket.milliseconds();
    Ok(series::points(tx, competency, bucket, from, i64::MAX)?.iter().map(|point| (point.start, point.last)).collect())
}

pub fn show(app: &App, request: &Request, session: &Session) -> Result<Response> {
    let (view, after) = (request.query("bucket").unwrap_or_default(), request.page()?.after.unwrap_or(0));
    let bucket =
        (!view.is_empty()).then(|| Bucket::parse(view)).transpose().map_err(|why| Problem::invalid("bucket", why))?;
    let sql = "SELECT c.seq, g.sha256, c.name, c.last_sequence, a.score FROM competencies c
               JOIN agents g ON g.seq = c.agent_seq
               JOIN adjustments a ON a.competency_seq = c.seq AND a.sequence = c.last_sequence
               WHERE g.project_seq = $1 AND c.seq > $2 ORDER BY c.seq LIMIT $3";
    let (mut plots, names) = app.store.read(|tx| {
        let (project, mut plots) = (project(tx, &session.caller)?, Vec::new());
        for row in tx.query(sql, params![project.seq, after, PLOTS + 1])? {
            let (seq, agent, competency) = (row.get(0)?, row.get(1)?, row.get(2)?);
            let points = points(tx, seq, bucket)?;
            plots.push(Plotted { seq, agent, competency, adjustments: row.get(3)?, score: row.get(4)?, points });
        }
        Ok((plots, names(app, tx, &project)?))
    })?;
    let later = plots.split_off(plots.len().min(PLOTS as usize)).first().map(|plotted| plotted.seq - 1);
    let content = html! {
        h1 { "Competencies" }
        p.quiet {
            "A score is how likely an agent is to be right. "
            "Below the dashed line, a reviewer's answer counts as its opposite."
        }
        p.row { @for (word, label) in VIEWS {
            @if word == view { b { (label) } } @else { a href={ (COMPETENCIES) "?bucket=" (word) } { (label) } }
        } }
        @if plots.is_empty() { p.notice { "No work unit has been reviewed yet." } }
        div.plots { @for plotted in &plots {
            section.panel {
                h3 {
                    @match names.get(&plotted.agent) {
                        Some(name) => bdi { (Text(name)) },
                        None => code title=(plotted.agent) { (plotted.agent.get(..12).unwrap_or_default()) },
                    }
                    " " span.mark { (Text(&plotted.competency)) }
                }
                p {
                    b { (plot::score(plotted.score)) }
                    span.quiet { " after " (plotted.adjustments) " adjustment" @if plotted.adjustments != 1 { "s" } }
                }
                (plot::line(&plotted.points))
            }
        } }
        @if let Some(after) = later {
            p { a rel="next" href={ (COMPETENCIES) "?bucket=" (view) "&after=" (after) } { "More competencies" } }
        }
    };
    Ok(session.page(200, "Competencies", content))
}
