//! A case from its submission to its outcome, with answers supplied.

use std::sync::Barrier;
use std::thread;

use serde_json::{Value, json};

use crate::harness::{Server, Setup, refund};

#[test]
fn a_case_is_emitted_with_exact_verdicts_and_a_record_that_replays() {
    let server = Server::start();
    let body = r#"{"workflow": "refund", "idempotency_key": "1", "edges": {"reading": {"cause": "broken"}, "tone": {"angry": true}},
        "input": {"order": {"id": "A", "total": 0.12345678901234567891}, "letter": "'); \u0000", "history": "", "card": "4111"}}"#;
    let answer = server.admin().post("/api/v1/cases", body);
    let id = answer.expect(201)["id"].as_str().unwrap().to_owned();
    assert_eq!(answer.json, json!({"id": id, "state": "queued", "dropped": ["card"]}));
    assert_eq!(server.ending(&id), "emit");

    assert!(server.admin().get(answer.header("location")).text.contains(r#""amount":5.12345678901234567891"#));
    assert_eq!(server.states(&id), ["queued", "leased", "running", "terminalizing", "terminal"]);
    let record = server.record(&id);
    assert_eq!((&record["status"], &record["nodes"][0]["supplied"]), (&json!("completed"), &json!(true)));
    assert_eq!(record["facts"]["letter"], "'); \0");
    assert!(!server.database.texts("SELECT facts FROM cases")[0].contains("4111"));
}

#[test]
fn verdicts_map_to_outcomes_and_only_an_emitted_case_shows_them() {
    let server = Server::start();
    let expected = [("fraud", "withhold: declined"), ("unclear", "abstain"), ("injury", "held: with the lawyers")];
    for (cause, ending) in expected {
        let id = server.refund(cause, 40, cause);
        assert_eq!(server.ending(&id), ending);
        assert_eq!(server.case(&id).get("verdicts"), None);
        assert_eq!(server.record(&id)["status"], "completed");
    }
    let withheld = server.admin().all("/api/v1/cases?outcome=withhold");
    assert_eq!(withheld.iter().map(|case| &case["reason"]).collect::<Vec<_>>(), ["declined"]);
    assert_eq!(server.metric(r#"spine_cases_ended_total{workflow="refund",outcome="abstain"}"#), 1);
    assert_eq!(server.metric(r#"spine_cases_ended_total{workflow="refund",outcome="timed_out"}"#), 0);
}

#[test]
fn every_metric_has_its_type_and_starts_at_zero() {
    let server = Server::start();
    let page = server.admin().get("/metrics");
    assert_eq!(page.header("content-type"), "text/plain; version=0.0.4; charset=utf-8");
    let types: Vec<_> = page.text.lines().filter_map(|line| line.strip_prefix("# TYPE spine_")).collect();
    let expected = [
        "cases_ended_total counter",
        "cases_open gauge",
        "cases_unheld gauge",
        "erasures_overdue gauge",
        "kill_switch_engaged gauge",
        "outbox_oldest_seconds gauge",
        "outbox_pending gauge",
        "webhook_paused gauge",
        "agent_failures_total counter",
        "fenced_total counter",
        "http_responses_total counter",
    ];
    assert_eq!(types, expected);
    assert_eq!(server.metric(r#"spine_cases_open{state="queued"}"#), 0);
    let refusals = || server.metric(r#"spine_http_responses_total{status="4xx"}"#);
    assert_eq!(refusals(), 0);
    server.admin().get("/nothing");
    assert_eq!(refusals(), 1);
}

#[test]
fn the_log_has_only_the_servers_own_warnings() {
    let server = Setup::new().env("RUST_LOG", "trace").env("SPINE_ADMIN_TOKEN", "short").start();
    assert_eq!(server.client("short").get("/metrics").status, 200);
    let log = server.log();
    assert!(log.contains(" warning: SPINE_ADMIN_TOKEN is short"), "{log}");
    for line in log.lines() {
        let (time, message) = line.split_once(" warning: ").unwrap();
        assert!(time.len() == 24 && time.parse::<jiff::Timestamp>().is_ok(), "{line}");
        assert!(!message.contains("SELECT"), "{line}");
    }
}

#[test]
fn a_supplied_answer_faces_the_gate() {
    let server = Server::start();
    let id = server.refund("A", 40, "pay me");
    assert_eq!(server.ending(&id), "withhold: gate-rejected");
    assert!(
        server.case(&id)["detail"].as_str().unwrap().contains("node `reading`: the gate rejected the answer: /cause")
    );
    assert_eq!(server.record(&id)["status"], "failed");
}

#[test]
fn the_later_case_with_a_key_stands_in_whatever_order_they_end() {
    let server = Server::start();
    let slow = server.refund("A", 900, "broken");
    let first = server.refund("A", 40, "broken");
    assert_eq!(server.ending(&first), "emit");
    assert_eq!(server.ending(&server.refund("A", 41, "fraud")), "withhold: declined");
    assert_eq!(server.ending(&server.refund("B", 42, "broken")), "emit");
    let second = server.refund("A", 43, "broken");
    assert_eq!(server.ending(&second), "supersede");
    assert_eq!(server.case(&second)["supersedes"], first);
    assert_eq!(
        (&server.case(&first)["outcome"], &server.case(&first)["superseded_by"]),
        (&json!("emit"), &json!(second))
    );

    server.wait_for(&slow, "awaiting_person");
    server
        .person("Ada", &["decide"])
        .post(&format!("/api/v1/cases/{slow}/decision"), r#"{"accept": true}"#)
        .expect(200);
    assert_eq!(server.ending(&slow), "withhold: superseded");
}

#[test]
fn one_key_makes_one_case() {
    let server = Server::start();
    let case = json!({"workflow": "refund", "input": refund::input("A", 40), "edges": refund::edges("broken"), "idempotency_key": "k"});
    let together = Barrier::new(8);
    let send = || {
        together.wait();
        server.admin().post("/api/v1/cases", &case)
    };
    let answers = thread::scope(|scope| [(); 8].map(|()| scope.spawn(send)).map(|thread| thread.join().unwrap()));
    assert_eq!(answers.iter().filter(|answer| answer.status == 201).count(), 1);
    assert!(answers.iter().all(|answer| answer.json["id"].is_string() && answer.json["id"] == answers[0].json["id"]));

    let respelt = format!("{case:#}").replace("40", "40.0").replace('\n', "\r\n");
    assert_eq!(server.admin().post("/api/v1/cases", &respelt).expect(200)["id"], answers[0].json["id"]);
    server.admin().post("/api/v1/cases", &case.to_string().replace("40", "41")).problem(409, "/idempotency_key");
    assert_eq!(server.database.number("SELECT COUNT(*) FROM cases"), 1);
    // Each caller has keys of its own.
    server.service("shop", &["submit", "supply_edges"]).post("/api/v1/cases", &case).expect(201);
}

#[test]
fn a_person_decides_in_the_name_of_their_token() {
    let server = Server::start();
    let (id, ada) = (server.refund("A", 900, "broken"), server.person("Ada", &["decide"]));
    assert_eq!(server.wait_for(&id, "awaiting_person")["role"], "Duty manager");
    assert!(server.admin().get(&format!("/api/v1/cases/{id}/record")).problem(409, "").contains("awaiting_person"));
    let question = ada.get(&format!("/api/v1/cases/{id}/question")).expect(200);
    assert_eq!(question["matched_rule_annotation"], "Large refunds need a manager");
    assert!(
        question["inputs"]
            .as_array()
            .unwrap()
            .contains(&json!({"name": "reading", "origin": "model", "value": {"cause": "broken"}}))
    );

    let route = format!("/api/v1/cases/{id}/decision");
    for (decision, field) in [
        (json!({"accept": true, "decided_by": "Grace"}), "/decided_by"),
        (json!({"outputs": {"action": "pay"}}), "/reason"),
        (json!({"outputs": {"amount": -1}, "reason": "r"}), "/outputs/amount"),
        (json!({"outputs": {}, "reason": "r"}), "/outputs"),
        (json!({"accept": false}), "/accept"),
        (json!({"accept": true, "reason": "r".repeat(2001)}), "/reason"),
        (json!({"outputs": 5, "reason": "r"}), "/outputs"),
        (json!({"accept": "yes"}), "/accept"),
        (json!({"accept": true, "node": "reading"}), "/node"),
        (json!({}), "/accept"),
    ] {
        ada.post(&route, &decision).problem(422, field);
    }
    let case = ada.post(&route, &json!({"outputs": {"action": "pay", "amount": 750}, "reason": "Loyal"})).expect(200);
    assert_eq!(case["verdicts"]["outcome"]["outputs"], json!({"action": "pay", "amount": 750}));
    assert_eq!(server.record(&id)["nodes"][2]["decision"]["decided_by"], "Ada");
}

#[test]
fn of_people_deciding_at_once_one_wins_and_the_others_are_told_who() {
    let server = Server::start();
    let id = server.refund("A", 900, "broken");
    server.wait_for(&id, "awaiting_person");
    let (names, together) = (["Ada", "Grace", "Edsger", "Barbara"], Barrier::new(4));
    let decide = |name| {
        let person = server.person(name, &["decide"]);
        together.wait();
        person.post(&format!("/api/v1/cases/{id}/decision"), r#"{"accept": true}"#)
    };
    let answers =
        thread::scope(|scope| names.map(|name| scope.spawn(move || decide(name))).map(|it| it.join().unwrap()));
    let winner = server.record(&id)["nodes"][2]["decision"]["decided_by"].as_str().unwrap().to_owned();
    for (name, answer) in names.iter().zip(answers) {
        match *name == winner {
            true => _ = answer.expect(200),
            false => assert!(answer.problem(409, "").starts_with(&format!("{winner} has already decided"))),
        }
    }
}

#[test]
fn a_second_click_cannot_decide_the_next_question() {
    let server = Setup::new().workflows(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/claims")).start();
    let input = json!({"policy": {"travellers": 1, "plan": "basic"}, "letter": "Stolen."});
    let edges = json!({"reading": {"cause": "theft"}, "receipt": {"total": 9, "lines": []}, "outcome": "not a draft"});
    let (id, ada) = (server.submit("claims", &input, &edges), server.person("Ada", &["decide"]));
    assert_eq!(server.wait_for(&id, "awaiting_person")["node"], "screening");
    let route = format!("/api/v1/cases/{id}/decision");
    ada.post(&route, &json!({"accept": true})).problem(422, "/node");
    assert_eq!(ada.post(&route, &json!({"accept": true, "node": "screening"})).expect(200)["node"], "outcome");
    assert!(
        ada.post(&route, &json!({"accept": true, "node": "screening"}))
            .problem(409, "")
            .contains("now waits at `outcome`")
    );
    assert_eq!(ada.get(&format!("/api/v1/cases/{id}/question")).expect(200)["draft"], Value::Null);
    ada.post(&route, &json!({"accept": true, "node": "outcome"})).problem(422, "/confirm");
    assert_eq!(
        ada.post(&route, &json!({"accept": true, "node": "outcome", "confirm": ["amount"]})).expect(200)["outcome"],
        "emit"
    );
}

#[test]
fn a_case_keeps_its_policy_across_a_deploy() {
    let mut server = Server::start();
    let old = server.refund("A", 900, "broken");
    server.wait_for(&old, "awaiting_person");
    let deployed = refund::edited(&[
        ("workflow.yaml", r#"version: "1""#, r#"version: "2""#),
        ("workflow.yaml", "action: decline}", "action: refer}"),
        ("outcome.dmn.yaml", "amount: 500", "amount: 1"),
    ]);
    server.setup = server.setup.clone().workflows(deployed.path());
    server.restart();

    let (new, ada) = (server.refund("B", 900, "broken"), server.person("Ada", &["decide"]));
    server.wait_for(&new, "awaiting_person");
    let [old, new] =
        [old, new].map(|id| ada.post(&format!("/api/v1/cases/{id}/decision"), r#"{"accept": true}"#).expect(200));
    assert_eq!((&old["version"], &old["verdicts"]["outcome"]["outputs"]["amount"]), (&json!("1"), &json!(500)));
    assert_eq!((&new["version"], &new["outcome"]), (&json!("2"), &json!("withhold")));
    assert_eq!(server.database.number("SELECT COUNT(*) FROM snapshots"), 2);
}

#[test]
fn a_cancelled_case_has_a_record_with_no_verdict() {
    let server = Server::start();
    let (id, on_call) = (server.refund("A", 900, "broken"), server.person("Olu", &["operate", "decide"]));
    server.wait_for(&id, "awaiting_person");
    let case = on_call.post(&format!("/api/v1/cases/{id}/cancel"), &json!({"reason": "a duplicate"})).expect(200);
    assert_eq!((&case["outcome"], &case["detail"]), (&json!("cancelled"), &json!("cancelled by Olu: a duplicate")));
    assert_eq!(server.record(&id)["status"], "no-determination");
    assert!(on_call.post(&format!("/api/v1/cases/{id}/cancel"), "").problem(409, "").contains("`cancelled`"));
    assert!(
        on_call
            .post(&format!("/api/v1/cases/{id}/decision"), r#"{"accept": true}"#)
            .problem(409, "")
            .contains("`cancelled`")
    );
}

#[test]
fn the_kill_switch_cancels_what_is_open_and_outlasts_a_restart() {
    let mut server = Server::start();
    let (done, open) = (server.refund("A", 40, "broken"), server.refund("B", 900, "broken"));
    server.wait_for(&done, "terminal");
    server.admin().put("/api/v1/kill-switch", &json!({"engaged": true, "reason": "bad table"})).expect(200);
    assert_eq!(server.case(&open)["detail"], "cancelled by the kill switch, engaged by admin: bad table");
    assert_eq!(server.case(&done)["outcome"], "emit");

    server.restart();
    let case = json!({"workflow": "refund", "input": refund::input("C", 40), "idempotency_key": "k"});
    assert_eq!(server.admin().post("/api/v1/cases", &case).expect(503)["code"], "kill-switch");
    assert_eq!(server.metric("spine_kill_switch_engaged"), 1);
    server.admin().put("/api/v1/kill-switch", &json!({"engaged": false})).expect(200);
    assert_eq!(server.ending(&server.refund("C", 40, "broken")), "emit");
}

#[test]
fn processes_that_start_together_share_one_database() {
    let setup = Setup::new().database(crate::harness::Database::fresh());
    let servers =
        thread::scope(|scope| [(); 3].map(|()| scope.spawn(|| setup.clone().start())).map(|it| it.join().unwrap()));
    let ids: Vec<_> = (0..30).map(|turn| servers[turn % 3].refund("A", 40, "broken")).collect();
    let endings: Vec<_> = ids.iter().map(|id| servers[0].ending(id)).collect();
    assert_eq!(endings.iter().filter(|ending| *ending == "emit").count(), 1, "{endings:?}");
    let cases = servers[1].admin().all("/api/v1/cases");
    let standing = cases.iter().filter(|case| case["outcome"] != "withhold" && case["superseded_by"].is_null());
    assert_eq!(standing.map(|case| &case["id"]).collect::<Vec<_>>(), [&json!(ids[29])]);
}

#[test]
fn a_damaged_run_fails_without_holding_others_back() {
    let model = crate::harness::Mock::new(|_| None);
    let server = Setup::new().env("MODEL_URL", &model.url).config("tiers: {standard: {backoff: 30m}}").start();
    let id = server.ask_refund("A");
    server.wait_for(&id, "retry_wait");
    server.database.execute(r#"UPDATE cases SET record = REPLACE(record, '"total":40', '"total":41'), due_at = 0"#);
    assert_eq!(server.ending(&id), "failed_infra: damaged-record");
    assert_eq!(server.ending(&server.refund("B", 40, "broken")), "emit");
}

#[test]
fn events_cannot_be_changed() {
    let server = Server::start();
    server.refund("A", 40, "broken");
    let replace = (!server.database.is_postgres()).then_some("REPLACE INTO events SELECT * FROM events");
    for sql in ["UPDATE events SET note = 'x'", "DELETE FROM events"].into_iter().chain(replace) {
        assert!(server.database.try_execute(sql).unwrap_err().contains("append-only"));
    }
}

#[test]
fn pages_hold_every_case_once_in_order() {
    let server = Server::start();
    let ids: Vec<_> = (0..7).map(|order| server.refund(&order.to_string(), 40, "broken")).collect();
    assert_eq!(server.admin().get("/api/v1/cases?limit=3").expect(200)["items"].as_array().unwrap().len(), 3);
    assert_eq!(server.admin().get("/api/v1/cases?limit=7").expect(200)["next"], Value::Null);
    let listed = server.admin().all("/api/v1/cases?limit=3&workflow=refund");
    assert_eq!(listed.iter().map(|case| case["id"].as_str().unwrap()).collect::<Vec<_>>(), ids);
    assert!(server.admin().all("/api/v1/cases?workflow='%20OR%201=1--").is_empty());
}

#[test]
fn a_table_is_evaluated_without_a_case() {
    let server = Server::start();
    let input = json!({"order": {"id": "A", "total": 10}, "reading": {"cause": "broken"}, "tone": {"angry": true}});
    let body = json!({"input": input, "workflow": "refund"}).to_string();
    let verdict = server.admin().post("/api/v1/tables/outcome/evaluate", &body).expect(200);
    assert_eq!(
        (&verdict["outputs"], &verdict["matched_rule_index"]),
        (&json!({"action": "pay", "amount": 15}), &json!(5))
    );
    server
        .admin()
        .post("/api/v1/tables/outcome/evaluate", &body.replace("10", "-1"))
        .problem(422, "/input/order/total");
    server.admin().post("/api/v1/tables/outcome/evaluate", &body.replace("refund", "other")).problem(422, "/workflow");
    assert!(server.admin().post("/api/v1/tables/outcom/evaluate", &body).problem(404, "").contains("`outcome`"));
    assert_eq!(server.database.number("SELECT COUNT(*) FROM cases"), 0);
}

#[test]
fn a_skipped_node_calls_no_agent_and_holds_up_nobody() {
    // Its agent cannot be run.
    let server = Setup::new().workflows("../../tests/allowance").start();
    let input = json!({"claim": {"month": "2026-01-01", "born": ["1990-01-01"], "income": 100}, "stub": null});
    let id = server.admin().submit(&json!({"workflow": "allowance_next", "idempotency_key": "1", "input": input}));
    assert_eq!(server.ending(&id), "emit");
    let verdicts = &server.case(&id)["verdicts"];
    assert_eq!((&verdicts["wages"]["skipped"], &verdicts["award"]["outputs"]["benefit"]), (&json!(true), &json!(85)));
}
