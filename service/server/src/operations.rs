//! Metrics and the OpenAPI document.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::json;

use crate::app::App;
use crate::auth::Role;
use crate::cases::{Finished, IS_UNHELD, Outcome, State, switch};
use crate::http::{Request, Response, Route};
use crate::problem::Result;
use crate::store::{Tx, params};
use crate::{clock, delivery};

const METRICS: &str = "text/plain; version=0.0.4; charset=utf-8";

pub fn routes() -> Vec<Route> {
    let metrics = |path| {
        let route = Route::get(path, metrics).role(Role::Read).summary("Metrics for Prometheus");
        route.media("text/plain").answers(200, json!({"type": "string"}))
    };
    vec![
        metrics("/metrics"),
        metrics("/api/v1/metrics"),
        Route::get("/api/v1/openapi.json", |app, _| Ok(Response::raw_json(200, app.router.openapi.clone())))
            .for_projects()
            .summary("This document")
            .answers(200, json!({"type": "object"})),
    ]
}

/// What this process has seen. The other metrics come from the database, and are the same in every process.
#[derive(Default)]
pub struct Counters {
    /// By the first digit of the status.
    answers: [AtomicU64; 6],
    fenced: AtomicU64,
    agent_failures: AtomicU64,
}

impl Counters {
    pub fn answered(&self, status: u16) {
        self.answers[usize::from(status / 100).min(5)].fetch_add(1, Ordering::Relaxed);
    }

    pub fn fenced(&self) {
        self.fenced.fetch_add(1, Ordering::Relaxed);
    }

    pub fn agent_failed(&self) {
        self.agent_failures.fetch_add(1, Ordering::Relaxed);
    }
}

/// The rows are changed in sorted order, so that two transactions cannot each hold one that the other needs.
pub fn count(tx: &mut Tx<'_>, cases: &[Finished]) -> Result<()> {
    let mut counts = BTreeMap::<_, i64>::new();
    cases.iter().for_each(|case| *counts.entry((&case.workflow, case.outcome)).or_default() += 1);
    let sql = "INSERT INTO outcome_counts (workflow, outcome, cases) VALUES ($1, $2, $3)
               ON CONFLICT (workflow, outcome) DO UPDATE SET cases = outcome_counts.cases + $3";
    counts
        .into_iter()
        .try_for_each(|((workflow, outcome), count)| tx.execute(sql, params![workflow, outcome, count]).map(drop))
}

fn metrics(app: &App, _: &Request) -> Result<Response> {
    let mut page = app.store.read(|tx| stored(app, tx))?;
    let (counters, read) = (&app.counters, |counter: &AtomicU64| counter.load(Ordering::Relaxed));
    let answers = (2..6).map(|class| (format!("{{status=\"{class}xx\"}}"), read(&counters.answers[class])));
    page.family("spine_http_responses_total", "Responses from this process.", answers);
    page.one(
        "spine_agent_failures_total",
        "Calls from this process that gave no usable answer.",
        read(&counters.agent_failures),
    );
    page.one(
        "spine_fenced_total",
        "Cases that this process let go because they had changed hands.",
        read(&counters.fenced),
    );
    Ok(Response::new(200, METRICS, page.0))
}

fn stored(app: &App, tx: &mut Tx<'_>) -> Result<Exposition> {
    let mut page = Exposition::default();
    // An alert on a rate needs the zero before the first failure.
    let names = app.policies.all().map(|policy| &policy.checked.name);
    let zeros =
        names.flat_map(|name| Outcome::WORDS.iter().map(move |outcome| ((name.clone(), outcome.to_string()), 0)));
    let mut ended: BTreeMap<(String, String), i64> = zeros.collect();
    for row in tx.query("SELECT workflow, outcome, cases FROM outcome_counts", &[])? {
        ended.insert((row.get(0)?, row.get(1)?), row.get(2)?);
    }
    let ended = ended
        .iter()
        .map(|((name, outcome), count)| (format!("{{workflow=\"{}\",outcome=\"{outcome}\"}}", label(name)), count));
    page.family("spine_cases_ended_total", "Cases that have ended.", ended);

    let count = |state| {
        let count: i64 = tx.one("SELECT COUNT(*) FROM cases WHERE state = $1", params![state])?.get(0)?;
        Ok((format!("{{state=\"{state}\"}}"), count))
    };
    let open = State::WORDS
        .iter()
        .filter(|state| **state != State::Terminal.as_str())
        .map(count)
        .collect::<Result<Vec<_>>>()?;
    page.family("spine_cases_open", "Cases that have not ended.", open);

    let unheld: i64 = tx.one(&format!("SELECT COUNT(*) FROM cases c WHERE {IS_UNHELD}"), &[])?.get(0)?;
    page.one("spine_cases_unheld", "Cases that wait for a role which no token acts as.", unheld);

    let outbox = tx.one("SELECT COUNT(*), MIN(created_at) FROM outbox WHERE delivered_at IS NULL", &[])?;
    let age = outbox.get::<Option<i64>>(1)?.map_or(0, |oldest| (clock::now() - oldest) / 1000);
    page.one("spine_outbox_pending", "Emitted cases that the webhook has not taken.", outbox.get::<i64>(0)?);
    page.one("spine_outbox_oldest_seconds", "How long the oldest of them has waited.", age);
    let is_paused = delivery::is_paused(app, tx)?;
    page.one("spine_webhook_paused", "1 while the webhook has asked for no deliveries.", u8::from(is_paused));
    page.one("spine_kill_switch_engaged", "1 while the kill switch is engaged.", u8::from(!switch::is_released(tx)?));
    Ok(page)
}

fn label(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}

/// Prometheus's text format.
#[derive(Default)]
struct Exposition(String);

impl Exposition {
    fn family(&mut self, name: &str, help: &str, samples: impl IntoIterator<Item = (String, impl Display)>) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        _ = writeln!(self.0, "# HELP {name} {help}\n# TYPE {name} {kind}");
        samples.into_iter().for_each(|(labels, value)| _ = writeln!(self.0, "{name}{labels} {value}"));
    }

    fn one(&mut self, name: &str, help: &str, value: impl Display) {
        self.family(name, help, [(String::new(), value)]);
    }
}
