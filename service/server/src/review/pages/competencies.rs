//! A plot of each competency in a project.

use maud::html;
use spine_report::Text;

use super::{COMPETENCIES, agent_name, paging, plot, project_and_roster};
use crate::app::App;
use crate::clock;
use crate::http::{Request, Response};
use crate::inbox::Session;
use crate::problem::{Problem, Result};
use crate::review::series::{self, Bucket, Level};
use crate::store::{Row, Store, params};

const PLOTS: i64 = 24;
const POINTS: i64 = 200;
const VIEWS: [(&str, &str); 4] =
    [("", "Latest adjustments"), ("hourly", "By hour"), ("daily", "By day"), ("weekly", "By week")];

struct Plotted {
    seq: i64,
    agent: String,
    competency: String,
    adjustments: i64,
    latest: Level,
    /// Times and scores.
    points: Vec<(i64, Level)>,
}

fn points(store: &Store, competency: i64, bucket: Option<Bucket>) -> Result<Vec<(i64, Level)>> {
    let Some(bucket) = bucket else {
        let sql = "SELECT at, score, passes_right, stops_wrong FROM adjustments
                   WHERE competency_seq = $1 ORDER BY sequence DESC LIMIT $2";
        let point = |row: &Row| Ok((row.get(0)?, Level::read(row, 1)?));
        return store.read(|tx| tx.query(sql, params![competency, POINTS]))?.iter().rev().map(point).collect();
    };
    let from = bucket.start(clock::now()) - (POINTS - 1) * bucket.milliseconds();
    let points = series::points(store, competency, bucket, from, i64::MAX)?;
    Ok(points.iter().map(|point| (point.start, point.last)).collect())
}

pub fn show(app: &App, request: &Request, session: &Session) -> Result<Response> {
    let (view, after) = (request.query("bucket").unwrap_or_default(), paging(request, &["bucket"])?.after.unwrap_or(0));
    let bucket =
        (!view.is_empty()).then(|| Bucket::parse(view)).transpose().map_err(|why| Problem::invalid("bucket", why))?;
    let sql = "SELECT c.seq, g.sha256, c.name, c.last_sequence, a.score, a.passes_right, a.stops_wrong
               FROM competencies c
               JOIN agents g ON g.seq = c.agent_seq
               JOIN adjustments a ON a.competency_seq = c.seq AND a.sequence = c.last_sequence
               WHERE g.project_seq = $1 AND c.seq > $2 ORDER BY c.seq LIMIT $3";
    let (project, roster) = project_and_roster(app, &session.caller)?;
    let rows = app.store.read(|tx| tx.query(sql, params![project.seq, after, PLOTS + 1]))?;
    let mut plots = Vec::new();
    for row in rows {
        let seq = row.get(0)?;
        plots.push(Plotted {
            seq,
            agent: row.get(1)?,
            competency: row.get(2)?,
            adjustments: row.get(3)?,
            latest: Level::read(&row, 4)?,
            points: points(&app.store, seq, bucket)?,
        });
    }
    let later = plots.split_off(plots.len().min(PLOTS as usize)).first().map(|plotted| plotted.seq - 1);
    let content = html! {
        h1 { "Competencies" }
        p.quiet {
            "A producer's score is how often its work is right. A reviewer's is the mean of two: how often it "
            "passes right work (the solid line), and how often it stops wrong work (the dotted line). "
            "At 0.5 its answers count for nothing, and below that they count as their opposite."
        }
        p.row { @for (word, label) in VIEWS {
            @if word == view { b { (label) } } @else { a href={ (COMPETENCIES) "?bucket=" (word) } { (label) } }
        } }
        @if plots.is_empty() { p.notice { "No work unit has been reviewed yet." } }
        div.plots { @for plotted in &plots {
            section.panel {
                h3 {
                    (agent_name(&roster, &plotted.agent))
                    " " span.mark { (Text(&plotted.competency)) }
                }
                p {
                    b { (plot::score(plotted.latest.score)) }
                    span.quiet { " after " (plotted.adjustments) " adjustment" @if plotted.adjustments != 1 { "s" } }
                }
                (plot::lines(&plotted.points))
                @if let Level { passes_right: Some(passes), stops_wrong: Some(stops), .. } = plotted.latest {
                    p.quiet { "Passes right work " (plot::score(passes)) br; "Stops wrong work " (plot::score(stops)) }
                }
            }
        } }
        @if let Some(after) = later {
            p { a rel="next" href={ (COMPETENCIES) "?bucket=" (view) "&after=" (after) } { "More competencies" } }
        }
    };
    Ok(session.page(200, "Competencies", content))
}
