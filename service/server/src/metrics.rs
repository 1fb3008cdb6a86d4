//! Metrics, in Prometheus's text format.

use std::collections::BTreeMap;

use prometheus::core::Collector;
use prometheus::{IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry, TextEncoder};

use crate::app::App;
use crate::cases::{Finished, IS_UNHELD, Outcome, State, switch};
use crate::http::{Request, Response};
use crate::problem::{Problem, Result};
use crate::store::{Tx, params};
use crate::{clock, delivery, erasure};

const MEDIA: &str = "text/plain; version=0.0.4; charset=utf-8";
const STATUS_CLASSES: [&str; 4] = ["2xx", "3xx", "4xx", "5xx"];

/// What this process has seen. The other metrics come from the database, and are the same in every process.
pub struct Counters {
    registry: Registry,
    answers: IntCounterVec,
    pub fenced: IntCounter,
    pub agent_failures: IntCounter,
}

impl Counters {
    pub fn new() -> Result<Self> {
        let registry = Registry::new();
        let counter = |name, help| register(&registry, IntCounter::new(name, help));
        let fenced = counter("spine_fenced_total", "Cases that this process let go because they had changed hands.")?;
        let agent_failures =
            counter("spine_agent_failures_total", "Calls from this process that gave no usable answer.")?;
        let answers = Opts::new("spine_http_responses_total", "Responses from this process.");
        let answers = register(&registry, IntCounterVec::new(answers, &["status"]))?;
        for class in STATUS_CLASSES {
            answers.with_label_values(&[class]).reset();
        }
        Ok(Self { registry, answers, fenced, agent_failures })
    }

    pub fn answered(&self, status: u16) {
        let class = STATUS_CLASSES[usize::from(status / 100).clamp(2, 5) - 2];
        self.answers.with_label_values(&[class]).inc();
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

pub fn page(app: &App, _: &Request) -> Result<Response> {
    let mut families = app.store.read(|tx| stored(app, tx))?.gather();
    families.extend(app.counters.registry.gather());
    // The library sorts labels by name. A script that matches the text expects `workflow` first.
    for sample in families.iter_mut().flat_map(|family| family.mut_metric()) {
        sample.mut_label().sort_by_key(|label| label.name() != "workflow");
    }
    let text = TextEncoder.encode_to_string(&families).map_err(Problem::internal)?;
    Ok(Response::new(200, MEDIA, text))
}

fn stored(app: &App, tx: &mut Tx<'_>) -> Result<Registry> {
    let registry = Registry::new();
    let ended = Opts::new("spine_cases_ended_total", "Cases that have ended.");
    let ended = register(&registry, IntCounterVec::new(ended, &["workflow", "outcome"]))?;
    // An alert on a rate needs the zero before the first failure.
    for policy in app.policies.all() {
        for outcome in Outcome::WORDS {
            ended.with_label_values(&[policy.checked.name.as_str(), outcome]).reset();
        }
    }
    for row in tx.query("SELECT workflow, outcome, cases FROM outcome_counts", &[])? {
        let labels: [String; 2] = [row.get(0)?, row.get(1)?];
        ended.with_label_values(&labels).inc_by(row.get::<i64>(2)?.unsigned_abs());
    }

    let open = Opts::new("spine_cases_open", "Cases that have not ended.");
    let open = register(&registry, IntGaugeVec::new(open, &["state"]))?;
    for state in State::WORDS.iter().filter(|state| **state != State::Terminal.as_str()) {
        let count = tx.one("SELECT COUNT(*) FROM cases WHERE state = $1", params![state])?.get(0)?;
        open.with_label_values(&[state]).set(count);
    }

    let gauge = |name, help, value| register(&registry, IntGauge::new(name, help)).map(|gauge| gauge.set(value));
    let unheld = tx.one(&format!("SELECT COUNT(*) FROM cases c WHERE {IS_UNHELD}"), &[])?.get(0)?;
    gauge("spine_cases_unheld", "Cases that wait for a role which no token acts as.", unheld)?;
    let outbox = tx.one("SELECT COUNT(*), MIN(created_at) FROM outbox WHERE delivered_at IS NULL", &[])?;
    gauge("spine_outbox_pending", "Emitted cases that the webhook has not taken.", outbox.get(0)?)?;
    let age = outbox.get::<Option<i64>>(1)?.map_or(0, |oldest| (clock::now() - oldest) / 1000);
    gauge("spine_outbox_oldest_seconds", "How long the oldest pending delivery has waited.", age)?;
    let is_paused = delivery::is_paused(app, tx)?;
    gauge("spine_webhook_paused", "1 while the webhook has asked for no deliveries.", is_paused.into())?;
    gauge("spine_erasures_overdue", "Cases that are past their time to be erased.", erasure::overdue(app, tx)?)?;
    let is_engaged = !switch::is_released(tx)?;
    gauge("spine_kill_switch_engaged", "1 while the kill switch is engaged.", is_engaged.into())?;
    Ok(registry)
}

fn register<M: Collector + Clone + 'static>(registry: &Registry, metric: prometheus::Result<M>) -> Result<M> {
    let metric = metric.map_err(Problem::internal)?;
    registry.register(Box::new(metric.clone())).map_err(Problem::internal)?;
    Ok(metric)
}
