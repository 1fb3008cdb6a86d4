//! The loan-hardship sample behind HTTP. A run is parked on disk until its officer decides.
//!
//! ```sh
//! cargo run --example service            # stored answers; add `-- --live` to call the agents
//! curl localhost:3000/runs --data-binary @sample/loan-hardship/case/facts.json
//! curl localhost:3000/runs/ID/decision --data-binary @sample/loan-hardship/case/decision.json
//! ```
//!
//! It authenticates nobody, so it listens on loopback. A real service takes `decided_by` from its login.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use axum::body::Bytes;
use axum::extract::{self, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Router, routing};
use spine_agents::{Agent, AgentError};
use spine_dmn::samples::loan_hardship;
use spine_runtime::workflow::{AskAgent, AskPerson, Graph, Reply, Request, Resumed, Status, save};
use spine_runtime::{Decision, Error, ErrorKind, Record, Step, Timestamp, from_json, replay, to_json};
use tokio::net::TcpListener;
use tokio::task::{JoinError, spawn_blocking};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../sample/loan-hardship");

struct Service {
    /// Holds each run's latest record.
    folder: PathBuf,
    calls_models: bool,
    /// Stands in for a database transaction, so that a run is decided once.
    deciding: Mutex<()>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:3000").await?;
    eprintln!("listening on http://{}", listener.local_addr()?);
    axum::serve(listener, router(".spine/service".into(), std::env::args().any(|argument| argument == "--live"))).await
}

fn router(folder: PathBuf, calls_models: bool) -> Router {
    Router::new()
        .route("/runs", routing::post(start))
        .route("/runs/{id}/decision", routing::post(decide))
        .with_state(Arc::new(Service { folder, calls_models, deciding: Mutex::new(()) }))
}

async fn start(State(service): State<Arc<Service>>, facts: Bytes) -> Result<Answer, Answer> {
    let mut step = loan_hardship::start(from_json(facts)?, Timestamp::now());
    while let Ok(Step::Agent(ask)) = step {
        step = ask_agents(ask, service.calls_models).await;
    }
    spawn_blocking(move || service.store(None, step)).await?
}

async fn decide(
    State(service): State<Arc<Service>>,
    extract::Path(id): extract::Path<String>,
    decision: Bytes,
) -> Result<Answer, Answer> {
    let decision: Decision = from_json(decision)?;
    spawn_blocking(move || {
        let _only_one = service.deciding.lock().unwrap_or_else(PoisonError::into_inner);
        match loan_hardship::resume(service.parked(&id)?)? {
            Resumed::Current(step) => service.decide(&id, step, &decision),
            // A deploy has changed the policy. The run goes on under the one that it began with.
            Resumed::Earlier(step) => service.decide(&id, step, &decision),
        }
    })
    .await?
}

/// Asks every waiting agent at once. The calls block, so they run off the executor.
async fn ask_agents<G: Graph>(ask: AskAgent<G>, calls_models: bool) -> Result<Step<G>, Error> {
    let call = |request: Request| (request.node.clone(), spawn_blocking(move || hear(&request, calls_models)));
    let calls: Vec<_> = ask.requests().into_iter().map(call).collect();
    let mut step = Step::Agent(ask);
    for (node, call) in calls {
        let said = call.await.unwrap_or_else(|panic| Err(panic.into()));
        let Step::Agent(ask) = step else { break };
        step = match said {
            Ok(Said::Stored(json)) => ask.answer_node(&node, Reply::supplied(&json), Timestamp::now())?,
            Ok(Said::Live(live)) => {
                let reply = Reply::from_model(&live.text, &live.model, &live.prompt_sha256);
                ask.answer_node(&node, reply, Timestamp::now())?
            }
            // A draft is only advice, so the officer can do without it.
            Err(_) if ask.request().is_draft => ask.skip_draft()?,
            Err(why) if why.downcast_ref().map(AgentError::kind) == Some(spine_agents::ErrorKind::Unusable) => {
                return Err(ask.reject(&node, &why.to_string(), Timestamp::now()));
            }
            Err(why) => return Err(ask.unreachable(&node, &why.to_string(), Timestamp::now())),
        };
    }
    Ok(step)
}

enum Said {
    Stored(Vec<u8>),
    Live(spine_agents::Reply),
}

fn hear(request: &Request, calls_models: bool) -> Result<Said, Box<dyn std::error::Error + Send + Sync>> {
    Ok(match calls_models {
        true => Said::Live(Agent::load(Path::new(SAMPLE).join(&request.agent))?.ask(&request.facts, &request.schema)?),
        false => Said::Stored(std::fs::read(format!("{SAMPLE}/case/{}.json", request.node))?),
    })
}

impl Service {
    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    fn parked(&self, id: &str) -> Result<Vec<u8>, Answer> {
        // The id becomes part of a path.
        if !id.bytes().all(|byte| byte.is_ascii_hexdigit()) || !self.path(id).is_file() {
            return Err(Answer::error(StatusCode::NOT_FOUND, "there is no such run"));
        }
        let record = std::fs::read(self.path(id))?;
        match replay(&record)?.status() {
            Status::Waiting => Ok(record),
            _ => Err(Answer::error(StatusCode::CONFLICT, "this run has ended")),
        }
    }

    fn decide<G: Graph>(&self, id: &str, step: Step<G>, decision: &Decision) -> Result<Answer, Answer> {
        let Step::Person(ask) = step else { return Err(Answer::error(StatusCode::CONFLICT, "nobody has been asked")) };
        // A slip is refused here, and leaves the run parked.
        ask.check(decision)?;
        self.store(Some(id), ask.decide(decision, Timestamp::now()))
    }

    /// Saves the run before anyone hears of it, even if it failed. Its id is its first record's hash.
    fn store<G: Graph>(&self, id: Option<&str>, step: Result<Step<G>, Error>) -> Result<Answer, Answer> {
        let keep = |record: &Record| {
            let id = id.unwrap_or(record.sha256());
            save(record, self.path(id)).map(|()| id.to_owned())
        };
        match step {
            Ok(Step::Person(ask)) => Ok(Answer(StatusCode::ACCEPTED, question(&keep(&ask.park())?, &ask))),
            // Only a later draft can be wanted here, under a policy with a second person.
            Ok(Step::Agent(ask)) => self.store(id, ask.skip_draft()),
            Ok(Step::Done(done)) => {
                let record = done.record();
                let (id, verdicts) = (keep(&record)?, replay(&record)?.verdicts_json());
                Ok(Answer(StatusCode::OK, format!(r#"{{"id":"{id}","verdicts":{verdicts}}}"#)))
            }
            Err(error) => {
                error.record().map(keep).transpose()?;
                Err(error.into())
            }
        }
    }
}

/// What the officer needs to see. Values are spliced in as text, so no number passes through a float.
fn question<G: Graph>(id: &str, ask: &AskPerson<G>) -> String {
    let outputs: Vec<_> =
        ask.outputs().iter().map(|output| format!("{}:{}", to_json(&output.name), output.recommended)).collect();
    format!(
        r#"{{"id":"{id}","waiting_for":{},"recommendation":{{{}}},"because":{},"advisory_draft":{}}}"#,
        to_json(&ask.role()),
        outputs.join(","),
        to_json(&ask.matched_rule_annotation()),
        ask.draft().unwrap_or("null"),
    )
}

/// A status, and a body of JSON.
struct Answer(StatusCode, String);

impl Answer {
    fn error(status: StatusCode, why: impl ToString) -> Self {
        Self(status, format!(r#"{{"error":{}}}"#, to_json(&why.to_string())))
    }
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        (self.0, [(header::CONTENT_TYPE, "application/json")], self.1).into_response()
    }
}

impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidFacts | ErrorKind::InvalidDecision => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::GateRejected | ErrorKind::AgentUnreachable => StatusCode::BAD_GATEWAY,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::error(status, error)
    }
}

impl From<io::Error> for Answer {
    fn from(error: io::Error) -> Self {
        Self::error(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

impl From<JoinError> for Answer {
    fn from(error: JoinError) -> Self {
        io::Error::from(error).into()
    }
}

#[cfg(test)]
#[path = "service/tests.rs"]
mod tests;
