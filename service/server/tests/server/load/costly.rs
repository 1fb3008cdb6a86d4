//! Cases whose tables take long.

use std::sync::{Arc, OnceLock};
use std::{fs, thread};

use serde_json::json;
use tempfile::TempDir;

use crate::harness::ranks::MANY;
use crate::harness::{Mock, Server, Setup, ranks, refund, until};

const ANSWER: &str = "echo call >> calls; echo {}";

fn start(config: &str) -> (Server, TempDir) {
    let folder = ranks::workflows(ANSWER);
    (Setup::new().workflows(&folder).config(config).start(), folder)
}

/// Unlike the API, this replays nothing.
fn state(server: &Server, id: &str) -> String {
    server.database.texts(&format!("SELECT state FROM cases WHERE id = '{id}'")).remove(0)
}

fn open_cases(server: &Server) -> i64 {
    server.database.number("SELECT COUNT(*) FROM cases WHERE state <> 'terminal'")
}

#[test]
fn a_slow_case_does_not_hold_up_the_next_of_the_same_caller() {
    let (server, _folder) = start("");
    let slow = server.admin().submit(&ranks::case("ranks", MANY));
    until("it is taken", || state(&server, &slow) != "queued");
    let small = server.admin().submit(&ranks::case("ranks", 1));
    assert_eq!(server.ending(&small), "emit");
    assert_eq!(state(&server, &slow), "leased");
}

#[test]
fn one_callers_backlog_does_not_hold_up_another() {
    let (server, _folder) = start("limits: {queue: 200}");
    let (busy, other) = (server.service("busy", &["submit"]), server.service("other", &["submit"]));
    let refused = (0..400).map(|_| busy.post("/api/v1/cases", &ranks::case("ranks", MANY))).find(|it| it.status != 201);
    assert_eq!(refused.unwrap().expect(429)["code"], "queue-full");
    assert_eq!(server.ending(&other.submit(&ranks::case("ranks", 1))), "emit");
    assert!(server.database.number("SELECT COUNT(*) FROM cases WHERE state = 'queued'") > 0);
}

#[test]
fn one_caller_cannot_take_every_place_with_agents() {
    let release = Arc::new(OnceLock::<()>::new());
    let model = Mock::new(move |call| {
        if call.facts()["order"]["id"] == "slow" {
            release.wait();
        }
        call.good_answer()
    });
    let server = Setup::new().env("MODEL_URL", &model.url).config("limits: {agent_cases: 8}").start();
    for _ in 0..12 {
        server.ask_refund("slow");
    }
    until("its share is with the model", || model.count() == 2 * 7);
    let case = json!({"workflow": "refund", "input": refund::input("quick", 40), "idempotency_key": "1"});
    assert_eq!(server.ending(&server.service("other", &["submit"]).submit(&case)), "emit");
    assert_eq!(model.count(), 2 * 8);
}

#[test]
fn a_case_that_outlasts_its_lease_is_not_taken_by_another_process() {
    let (server, _folder) = start("tiers: {standard: {lease: 1s}}");
    let _other = server.setup.clone().start();
    let ids = [MANY, MANY, MANY, MANY, 1, 1].map(|readings| server.admin().submit(&ranks::case("ranks", readings)));
    until("all have ended", || open_cases(&server) == 0);
    for id in &ids {
        assert_eq!(server.states(id), ["queued", "leased", "running", "terminalizing", "terminal"]);
    }
    assert_eq!(server.database.number("SELECT COUNT(*) FROM cases WHERE outcome = 'emit'"), 6);
}

#[cfg(unix)]
#[test]
fn an_answer_is_stored_before_the_tables_run() {
    let (mut server, folder) = start("tiers: {standard: {lease: 1s}}");
    let id = server.admin().submit(&ranks::case("asked", MANY));
    until("the answer has come", || ["running", "terminal"].contains(&state(&server, &id).as_str()));
    server.kill();
    assert_eq!(state(&server, &id), "running");
    server.restart();
    until("it has ended", || open_cases(&server) == 0);
    assert_eq!(server.database.texts("SELECT outcome FROM cases"), ["emit"]);
    assert_eq!(fs::read_to_string(folder.path().join("asked/calls")).unwrap(), "call\n");
}

/// A few requests that run a case's tables would take every connection, or the write lock, if they held one.
#[test]
fn reading_deciding_and_cancelling_hold_nothing_while_tables_run() {
    let (server, _folder) = start("");
    let ids = [(); 2].map(|()| server.admin().submit(&ranks::case("decided", MANY)));
    until("both wait", || ids.iter().all(|id| state(&server, id) == "awaiting_person"));
    let [decided, cancelled] = ids.map(|id| format!("/api/v1/cases/{id}"));
    let people = ["Ada", "Bo", "Cy", "Di"].map(|name| server.person(name, &["read", "decide", "operate"]));
    thread::scope(|scope| {
        let slow = [
            scope.spawn(|| people[0].post(&format!("{decided}/decision"), r#"{"accept": true}"#)),
            scope.spawn(|| people[1].post(&format!("{cancelled}/cancel"), "")),
            scope.spawn(|| people[2].get(&format!("{decided}/question"))),
            scope.spawn(|| people[3].get(&format!("{decided}/question"))),
        ];
        for _ in 0..2 {
            assert_eq!(server.ending(&server.admin().submit(&ranks::case("ranks", 1))), "emit");
            server.client("").get("/health").expect(200);
        }
        assert!(slow.iter().all(|request| !request.is_finished()));
        assert_eq!(slow.map(|request| request.join().unwrap().status), [200; 4]);
    });
}
