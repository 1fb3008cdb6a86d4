//! Adjustments, scores over time, and counts of work units.

use serde_json::{Value, json};
use spine_review::Link;

use super::schema::{count, list, maybe, object, passes_right, share, stops_wrong, text, trend};
use super::{link_json, millionths, project};
use crate::app::App;
use crate::clock;
use crate::http::{Request, Response, Route};
use crate::problem::{Problem, Result};
use crate::review::agents::Agent;
use crate::review::series::{self, Bucket, Point};
use crate::store::{Row, ToParam, Tx, params};

const MOST_BUCKETS: i64 = 1000;
const USUAL_BUCKETS: i64 = 366;

pub fn routes() -> Vec<Route> {
    let mut adjustment = object(json!({
        "agent_name_sha256": text("The agent"), "competency_name": text("The skill"), "at": text("RFC 3339"),
        "cause": {"enum": ["reviewed", "produced", "forked", "rebuilt"]},
        "work_unit_sha256": maybe("The unit that taught it"),
        "target": share("The probability that the agent was right"),
        "target_weight": count("The outcomes that this counts as"),
        "score": share("The score afterwards"), "weight": count("The outcomes that the score counts as"),
        "trend": trend(),
        "sequence": count("Its place in its chain"), "previous": maybe("The hash of the link before"),
        "format": text("The version of the formulas"),
        "sha256": text("The hash of the other members, as canonical JSON"),
    }));
    // A link in the format `spine-review/1` has none of these, so they are not required.
    let outcomes = object(json!({"hits": {"type": "number"}, "misses": {"type": "number"}}));
    let members = &mut adjustment["properties"];
    members["answer"] = json!({"enum": ["yes", "no", null], "description": "What the agent said, if it reviewed"});
    members["unanimous"] = json!({"type": "boolean", "description": "Whether all the unit's reviewers said the same"});
    members["passes_right"] = passes_right();
    members["stops_wrong"] = stops_wrong();
    members["tally"] = object(json!({"right_work": outcomes, "wrong_work": outcomes, "own_work": outcomes}));
    members["tally"]["description"] = json!("The outcomes that the scores are worked out from");
    let series = object(json!({
        "agent_name_sha256": text("The agent"), "competency_name": text("The skill"),
        "points": list(object(json!({
            "start": text("The start of the bucket, in UTC; weeks begin on Monday"),
            "adjustments": count("In the bucket"),
            "score": share("At its end"), "lowest": share("In the bucket"), "highest": share("In the bucket"),
            "passes_right": passes_right(), "stops_wrong": stops_wrong(),
        }))),
    }));
    let usage = object(json!({"months": list(object(json!({
        "month": text("When the units were opened, as YYYY-MM in UTC"), "work_units": count("All of them"),
        "open": count("Those that want an answer"), "resolved": count("With yes or no"), "halted": count("Unresolved"),
        "abandoned": count("Those whose case ended first"),
    })))}));
    let filtered = |route: Route| {
        route.query("agent_name_sha256", "Only this agent").query("competency_name", "Only this competency").paged()
    };
    vec![
        filtered(Route::get(path!("adjustments"), adjustments))
            .summary("List the adjustments, oldest first")
            .answers(200, adjustment),
        filtered(Route::get(path!("adjustments/time_series"), time_series))
            .summary("Each competency over time")
            .query("bucket", "`hourly`, `daily` (the default) or `weekly`")
            .query("from", "A date or an RFC 3339 time; by default 366 buckets before `to`, and at most 1000")
            .query("to", "The last day or RFC 3339 time to include; by default, now")
            .answers(200, series),
        Route::get(path!("usage_statistics"), usage_statistics)
            .summary("Count the work units of each month")
            .answers(200, usage),
    ]
}

/// A page of `select`, whose tables are `c` for competencies and `owner` for what has a project.
fn filtered(tx: &mut Tx<'_>, request: &Request, select: &str, [owner, agent, key]: [&str; 3]) -> Result<Vec<Row>> {
    let (project, page) = (project(tx, request)?, request.page()?);
    let (column, seq) = match request.query("agent_name_sha256") {
        None => (format!("{owner}.project_seq"), project.seq),
        Some(sha256) => {
            let unknown = || Problem::invalid("agent_name_sha256", "there is no such agent");
            (agent.to_owned(), Agent::find(tx, &project, sha256)?.ok_or_else(unknown)?.seq)
        }
    };
    let (after, limit, name) = (page.after.unwrap_or(0), page.limit + 1, request.query("competency_name"));
    let mut params = params![seq, after, limit].to_vec();
    params.extend(name.map(ToParam::to_param));
    let named = if name.is_some() { " AND c.name = $4" } else { "" };
    tx.query(&format!("{select} WHERE {column} = $1 AND {key} > $2{named} ORDER BY {key} LIMIT $3"), &params)
}

fn adjustments(app: &App, request: &Request) -> Result<Response> {
    let select = "SELECT a.seq, a.sha256, a.body FROM adjustments a JOIN competencies c ON c.seq = a.competency_seq";
    let rows = app.store.read(|tx| filtered(tx, request, select, ["a", "a.agent_seq", "a.seq"]))?;
    let item = |row: &Row| Ok((row.get(0)?, link_json(&Link { sha256: row.get(1)?, body: row.get(2)? })));
    Ok(request.page()?.respond(rows.iter().map(item).collect::<Result<_>>()?))
}

fn time_series(app: &App, request: &Request) -> Result<Response> {
    let bucket =
        Bucket::parse(request.query("bucket").unwrap_or("daily")).map_err(|why| Problem::invalid("bucket", why))?;
    let span = |name| request.query(name).map(|text| clock::span(name, text)).transpose();
    let to = span("to")?.map_or(clock::now(), |[_, last]| last) + 1;
    let from =
        span("from")?.map(|[first, _]| first).unwrap_or(bucket.start(to) - USUAL_BUCKETS * bucket.milliseconds());
    if !(0..=MOST_BUCKETS * bucket.milliseconds()).contains(&(to - from)) {
        return Err(Problem::invalid("from", format!("give a time before `to`, by at most {MOST_BUCKETS} buckets")));
    }
    let point = |point: Point| {
        json!({
            "start": clock::text(point.start), "adjustments": point.adjustments,
            "score": millionths(point.last.score),
            "passes_right": point.last.passes_right.map(millionths),
            "stops_wrong": point.last.stops_wrong.map(millionths),
            "lowest": millionths(point.lowest), "highest": millionths(point.highest),
        })
    };
    let select = "SELECT c.seq, g.sha256, c.name FROM competencies c JOIN agents g ON g.seq = c.agent_seq";
    let mut items = Vec::new();
    for row in app.store.read(|tx| filtered(tx, request, select, ["g", "g.seq", "c.seq"]))? {
        let (seq, agent, name): (i64, String, String) = (row.get(0)?, row.get(1)?, row.get(2)?);
        let points: Value = series::points(&app.store, seq, bucket, from, to)?.into_iter().map(point).collect();
        items.push((seq, json!({"agent_name_sha256": agent, "competency_name": name, "points": points})));
    }
    Ok(request.page()?.respond(items))
}

fn usage_statistics(app: &App, request: &Request) -> Result<Response> {
    let sql =
        "SELECT month, COUNT(*), COUNT(*) FILTER (WHERE state = 'resolve'), COUNT(*) FILTER (WHERE state = 'halt'),
                      COUNT(*) FILTER (WHERE state = 'abandoned')
               FROM work_units WHERE project_seq = $1 GROUP BY month ORDER BY month";
    let rows = app.store.read(|tx| {
        let project = project(tx, request)?;
        tx.query(sql, params![project.seq])
    })?;
    let month = |row: &Row| {
        let [all, resolved, halted, abandoned]: [i64; 4] = [row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?];
        Ok(json!({
            "month": row.get::<String>(0)?, "work_units": all, "open": all - resolved - halted - abandoned,
            "resolved": resolved, "halted": halted, "abandoned": abandoned,
        }))
    };
    Ok(Response::json(200, &json!({"months": rows.iter().map(month).collect::<Result<Value>>()?})))
}
