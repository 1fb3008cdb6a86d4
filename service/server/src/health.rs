//! Whether a case could be stored now.
//!
//! A check writes, since a full disk still reads. It has a thread of its own and is awaited on none, so it is
//! answered even when every handler is stuck on the database.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::json;
use tokio::sync::watch;

use crate::app::App;
use crate::http::{Request, Response, Route};
use crate::problem::{Problem, Result};
use crate::random;
use crate::server::attempt;
use crate::signal::{Signal, lock};
use crate::store::params;

const PATIENCE: Duration = Duration::from_secs(3);
/// Anyone may ask, so checks are this far apart, and those who ask meanwhile share one.
const PAUSE: Duration = Duration::from_millis(100);
/// About as much as a small case writes. It is random, so that PostgreSQL cannot compress it.
const FILLER_SECRETS: usize = 512;
/// A check can fit in space that a full disk already holds, so a real refusal counts for this long too.
const MEMORY: Duration = Duration::from_secs(5);

pub struct Health {
    is_wanted: Signal,
    last: watch::Sender<Check>,
    /// When the database refused a case, if it has taken none since.
    refused_at: Mutex<Option<Instant>>,
}

#[derive(Clone, Copy)]
struct Check {
    began: Instant,
    has_passed: bool,
}

impl Health {
    pub fn new() -> Self {
        let last = watch::Sender::new(Check { began: Instant::now(), has_passed: false });
        Self { is_wanted: Signal::default(), last, refused_at: Mutex::default() }
    }

    /// Takes note of how an attempt to store a new case went.
    pub fn observe<T>(&self, stored: &Result<T>) {
        match stored {
            Ok(_) => *lock(&self.refused_at) = None,
            Err(problem) if problem.code == "unavailable" => *lock(&self.refused_at) = Some(Instant::now()),
            Err(_) => {}
        }
    }

    /// Waits for a check that begins after this call. One that takes too long has failed.
    pub async fn refresh(&self) {
        let (asked, mut checks) = (Instant::now(), self.last.subscribe());
        self.is_wanted.raise();
        let is_late = tokio::time::timeout(PATIENCE, checks.wait_for(|check| check.began >= asked)).await.is_err();
        if is_late {
            self.last.send_modify(|check| check.has_passed = false);
        }
    }
}

/// Makes a check whenever one is wanted, until the server stops.
pub fn watch(app: &App) {
    while !app.signals.stop.is_raised() {
        if app.health.is_wanted.take(PAUSE) {
            let began = Instant::now();
            let has_passed = attempt("health", || write(app)).is_some();
            app.health.last.send_replace(Check { began, has_passed });
            app.signals.stop.wait(PAUSE);
        }
    }
}

fn write(app: &App) -> Result<()> {
    let filler: String = (0..FILLER_SECRETS).map(|_| random::secret()).collect();
    app.store.write(|tx| tx.execute("UPDATE health SET filler = $1", params![filler])).map(drop)
}

pub fn routes() -> Vec<Route> {
    let route = |path| {
        let route = Route::get(path, report).health().summary("200 if the database takes a write within 3 seconds");
        route.answers(200, json!({"type": "object"}))
    };
    vec![route("/health"), route("/api/v1/health")]
}

fn report(app: &App, _: &Request) -> Result<Response> {
    let unavailable = |why| Err(Problem::new(503, "unavailable", why));
    if !app.health.last.borrow().has_passed {
        return unavailable("the database failed to take a write within 3 seconds");
    }
    if lock(&app.health.refused_at).is_some_and(|refused| refused.elapsed() < MEMORY) {
        return unavailable("the database has just failed to store a case");
    }
    Ok(Response::json(200, &json!({"status": "ok"})))
}
