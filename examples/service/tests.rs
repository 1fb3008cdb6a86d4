//! The service, called over loopback.

use std::net::SocketAddr;

use serde_json::{Value, json};
use spine_runtime::workflow::Workflow;

use super::*;

#[path = "../http.rs"]
mod http;

fn case(name: &str) -> String {
    std::fs::read_to_string(format!("{SAMPLE}/case/{name}.json")).unwrap()
}

async fn serve(folder: &Path) -> SocketAddr {
    http::serve(router(folder.to_owned(), false)).await
}

async fn post(address: SocketAddr, path: &str, body: &str) -> (u16, Value) {
    let (status, body) = http::post(address, path, body).await;
    (status, serde_json::from_str(&body).unwrap())
}

#[tokio::test]
async fn a_parked_run_outlives_its_server_and_is_decided_once() {
    let folder = tempfile::tempdir().unwrap();
    let (status, question) = post(serve(folder.path()).await, "/runs", &case("facts")).await;
    assert_eq!(
        (status, &question["recommendation"]),
        (202, &json!({"action": "reduce", "months": 6, "repayment": 920.5}))
    );
    assert!(question["advisory_draft"]["reasons"].is_string());

    let (address, id) = (serve(folder.path()).await, question["id"].as_str().unwrap());
    let path = format!("/runs/{id}/decision");
    let slip = post(address, &path, r#"{"decided_by": "Duty officer", "outputs": {"months": 4}}"#).await;
    assert_eq!(slip, (422, json!({"error": "node `outcome`: an override needs a `reason`"})));
    let (status, done) = post(address, &path, &case("decision")).await;
    assert_eq!((status, &done["verdicts"]["outcome"]["decision"]["decided_by"]), (200, &json!("Duty officer")));
    assert_eq!(post(address, &path, &case("decision")).await.0, 409);
    let record = std::fs::read(folder.path().join(format!("{id}.json"))).unwrap();
    assert_eq!(replay(record).unwrap().status(), Status::Completed);
}

#[tokio::test]
async fn a_run_from_before_a_deploy_keeps_its_policy() {
    let folder = tempfile::tempdir().unwrap();
    let policy = std::fs::read_to_string(format!("{SAMPLE}/workflow.yaml")).unwrap();
    let earlier = policy.replace("tables/outcome", "outcome").replace("version: \"1\"", "version: \"0\"");
    let earlier =
        ["tables", "schemas"].iter().fold(earlier, |text, inner| text.replace(inner, &format!("{SAMPLE}/{inner}")));
    let outcome = std::fs::read_to_string(format!("{SAMPLE}/tables/outcome.dmn.yaml")).unwrap();
    std::fs::write(folder.path().join("outcome.dmn.yaml"), outcome.replace("months: 6", "months: 5")).unwrap();
    std::fs::write(folder.path().join("workflow.yaml"), earlier).unwrap();

    // This is `Workflow::load`, whose feature the quickstart would then build too.
    let earlier = spine_source::Loader::runnable_workflow(&folder.path().join("workflow.yaml")).unwrap();
    let workflow = Workflow::from_checked(earlier);
    let mut step = workflow.start(workflow.read_facts(case("facts")).unwrap(), Timestamp::now()).unwrap();
    while let Step::Agent(ask) = step {
        step = ask_agents(ask, false).await.unwrap();
    }
    let Step::Person(ask) = step else { panic!("{step:?}") };
    save(&ask.park(), folder.path().join("ab.json")).unwrap();

    let (status, done) = post(serve(folder.path()).await, "/runs/ab/decision", &case("decision")).await;
    assert_eq!((status, &done["verdicts"]["outcome"]["outputs"]["months"]), (200, &json!(5)));
}

#[tokio::test]
async fn bad_requests_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("outside.json"), "{}").unwrap();
    let address = serve(&folder.path().join("runs")).await;
    assert_eq!(post(address, "/runs", &case("facts")).await.0, 202);
    let (status, refusal) = post(address, "/runs", &case("facts").replace("1850", "-1")).await;
    assert!(status == 422 && refusal["error"].as_str().unwrap().starts_with("/loan/repayment"), "{refusal}");
    for id in ["abc", "..%2Foutside"] {
        assert_eq!(post(address, &format!("/runs/{id}/decision"), &case("decision")).await.0, 404);
    }
}
