//! The service that docs/tutorial.md ends with.

#[cfg(test)]
mod tests;

use axum::http::StatusCode;
use axum::{Router, routing};
use spine_runtime::{Error, Step, Timestamp, from_json, to_json};
use tokio::net::TcpListener;

mod policy {
    spine_runtime::include_tables!("tutorial/discount/workflow.yaml");
}

fn discount(facts: &str) -> Result<String, Error> {
    let Step::Done(done) = policy::checkout::start(from_json(facts)?, Timestamp::now())? else {
        unreachable!("this workflow asks no agent and no person")
    };
    // A real service would store `done.record()` here.
    let amount = done.verdicts.discount.as_ref().map(|verdict| verdict.outputs.amount);
    Ok(to_json(&amount.unwrap_or_default()))
}

fn router() -> Router {
    let refusal = |error: Error| (StatusCode::UNPROCESSABLE_ENTITY, error.to_string());
    Router::new().route("/discount", routing::post(async move |facts: String| discount(&facts).map_err(refusal)))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    axum::serve(TcpListener::bind("127.0.0.1:3000").await?, router()).await
}
