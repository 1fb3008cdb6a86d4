//! Who can erase what, and what each reader of an erased case is told.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::{erase, erase_at, erase_soon, is_erased, notes, wait_until_erased};
use crate::harness::{Mock, Server, Setup, WEBHOOK_SECRET, refund, until};
use crate::ledger::{finished, verify};

#[test]
fn only_an_admin_erases_and_only_a_case_that_has_ended() {
    let server = Server::start();
    let (ended, open, admin) = (finished(&server, "A", "broken"), server.refund("B", 900, "broken"), server.admin());
    server.wait_for(&open, "awaiting_person");
    let other = server.person("Bo", &["submit", "read", "decide", "operate", "review"]);
    for (client, id, status, code) in
        [(&other, &*ended, 403, "forbidden"), (&admin, &*open, 409, "not-ended"), (&admin, "none", 404, "not-found")]
    {
        let cleared = client.delete(&format!("/api/v1/cases/{id}/erase-at"));
        for answer in [erase(client, id, &json!({})), erase_at(client, id, "2999-01-01"), cleared] {
            assert_eq!(answer.expect(status)["code"], code);
        }
    }
    erase(&admin, &ended, &json!({"reason": "x".repeat(2001)})).problem(422, "/reason");
    erase(&admin, &ended, &json!({"discard_delivery": "yes"})).problem(422, "/discard_delivery");
    // This must not be taken for a time that was set.
    erase(&admin, &ended, &json!({"at": "2999-01-01"})).problem(422, "/at");
    for at in ["tomorrow", "2999-01-01T10:00", "", "2020-01-01"] {
        erase_at(&admin, &ended, at).problem(422, "/at");
    }
    assert!(!is_erased(&server, &ended) && !is_erased(&server, &open));

    let paths = &admin.get("/api/v1/openapi.json").json["paths"];
    for (path, method) in [("erase", "post"), ("erase-at", "put"), ("erase-at", "delete")] {
        assert!(paths[format!("/api/v1/cases/{{id}}/{path}")][method].is_object(), "{method} {path}");
    }
}

#[test]
fn erasing_twice_changes_nothing_and_the_case_keeps_its_place() {
    let server = Server::start();
    let (admin, ada) = (server.admin(), server.person("Ada", &["admin"]));
    let body = json!({
        "workflow": "refund", "input": refund::input("A", 40), "edges": refund::edges("broken"), "idempotency_key": "k",
    });
    let id = admin.submit(&body);
    server.wait_for(&id, "terminal");
    let states = server.states(&id);

    let first = erase(&ada, &id, &json!({"reason": "Request 12"})).expect(200);
    assert_eq!((&first["erased"]["by"], &first["erased"]["reason"]), (&json!("Ada"), &json!("Request 12")));
    assert_eq!(erase(&admin, &id, &json!({"reason": "Again"})).expect(200), first);
    assert_eq!(erase_at(&admin, &id, "2999-01-01").expect(409)["code"], "erased");
    assert_eq!(server.states(&id), [states, vec!["terminal".to_owned()]].concat());
    assert_eq!(notes(&server, &id), ["erased by Ada"]);

    assert_eq!(admin.post("/api/v1/cases", &body).expect(200), json!({"id": id, "state": "terminal"}));
    let later = finished(&server, "A", "broken");
    assert_eq!([&server.case(&later)["supersedes"], &server.case(&id)["superseded_by"]], [&id, &later]);
    assert_eq!(server.metric(r#"spine_cases_ended_total{workflow="refund",outcome="emit"}"#), 1);
    let entries = admin.all("/api/v1/ledger");
    assert_eq!([&entries[0]["erased_at"], &entries[1]["erased_at"]], [&first["erased"]["at"], &json!(null)]);
}

#[test]
fn each_reader_of_an_erased_case_is_told_plainly() {
    let server = Server::start();
    let (admin, bo) = (server.admin(), server.person("Bo", &["decide"]));
    let id = server.refund("Zebra", 900, "broken");
    let path = format!("/api/v1/cases/{id}");
    assert_eq!(server.wait_for(&id, "awaiting_person").get("erased"), Some(&json!(null)));
    bo.post(&format!("{path}/decision"), &json!({"accept": true})).expect(200);
    erase_at(&admin, &id, "2999-01-01").expect(200);
    let before = server.case(&id);
    assert_eq!((&before["erase_at"], &before["label"]), (&json!("2999-01-01T00:00:00.000Z"), &json!("Zebra")));
    let found = |query: &str| admin.all(&format!("/api/v1/cases?{query}")).len();
    assert_eq!(found("q=zebra"), 1);

    let erased = erase(&admin, &id, &json!({})).expect(200)["erased"].clone();
    let mut expected = before;
    expected.as_object_mut().unwrap().remove("verdicts").unwrap();
    (expected["erased"], expected["erase_at"], expected["label"]) = (erased.clone(), json!(null), json!(null));
    assert_eq!([server.case(&id), bo.get(&path).expect(200)], [expected.clone(), expected]);
    assert_eq!(
        admin.get(&format!("{path}/record")).problem(410, ""),
        format!("the facts and answers of this case were erased at {}", erased["at"].as_str().unwrap())
    );
    for client in [&admin, &bo] {
        assert_eq!(client.get(&format!("{path}/question")).expect(409)["code"], "not-waiting");
    }
    assert_eq!(bo.post(&format!("{path}/decision"), &json!({"accept": true})).expect(409)["code"], "not-waiting");
    assert_eq!(admin.post(&format!("{path}/cancel"), &json!({})).expect(409)["code"], "ended");
    assert_eq!(["q=zebra", "state=terminal&outcome=emit&person=Bo"].map(found), [0, 1]);
}

#[test]
fn a_case_is_read_whole_or_erased_while_it_is_being_erased() {
    let server = Server::start();
    for order in 0..10 {
        let id = finished(&server, &order.to_string(), "broken");
        let is_told = || {
            let case = server.case(&id);
            assert_ne!(case["verdicts"].is_null(), case["erased"].is_null(), "{case}");
            case["verdicts"].is_null()
        };
        std::thread::scope(|scope| {
            scope.spawn(|| until("it is erased", is_told));
            for _ in 0..2 {
                scope.spawn(|| erase(&server.admin(), &id, &json!({})).expect(200));
            }
        });
    }
    assert_eq!(verify(&server, "").unwrap().erased.len(), 10);
}

#[test]
fn an_erased_cases_events_can_lose_their_notes_and_nothing_else() {
    let server = Server::start();
    let [erased, _] = ["A", "B"].map(|order| finished(&server, order, "broken"));
    erase(&server.admin(), &erased, &json!({})).expect(200);
    for sql in [
        "UPDATE events SET note = NULL WHERE case_seq = 2",
        "UPDATE events SET note = 'x' WHERE case_seq = 1",
        "UPDATE events SET note = NULL, at = 0 WHERE case_seq = 1",
        "UPDATE events SET note = NULL, case_seq = 1 WHERE case_seq = 2",
        "DELETE FROM events WHERE case_seq = 1",
    ] {
        assert!(server.database.try_execute(sql).unwrap_err().contains("append-only"), "{sql}");
    }
}

#[test]
fn a_verdict_that_was_not_delivered_is_erased_only_if_an_admin_gives_it_up() {
    let is_up = Arc::new(AtomicBool::new(false));
    let seen = is_up.clone();
    let receiver = Mock::new(move |_| Some((if seen.load(Ordering::SeqCst) { 200 } else { 500 }, String::new())));
    let setup = Setup::new().env("SPINE_WEBHOOK_URL", &receiver.url).env("SPINE_WEBHOOK_SECRET", WEBHOOK_SECRET);
    let server = setup.config("webhook: {backoff: 10ms}").start();
    let admin = server.admin();
    admin.put("/api/v1/webhook", &json!({"paused": true})).expect(200);
    let [scheduled, given_up] = ["A", "B"].map(|order| finished(&server, order, "broken"));
    let withheld = finished(&server, "C", "fraud");

    assert_eq!(erase(&admin, &given_up, &json!({})).expect(409)["code"], "undelivered");
    let erased = erase(&admin, &given_up, &json!({"discard_delivery": true})).expect(200);
    assert_eq!(erased["erased"]["delivery_discarded"], true);
    assert_eq!(notes(&server, &given_up), ["erased by admin; its delivery was given up"]);

    admin.put("/api/v1/webhook", &json!({"paused": false})).expect(200);
    until("a post has failed", || receiver.count() > 0);
    // The one that waits for the webhook is due first, and holds up no other.
    erase_soon(&admin, &scheduled);
    until("it is overdue", || server.metric("spine_erasures_overdue") == 1);
    erase_soon(&admin, &withheld);
    wait_until_erased(&server, &withheld);
    assert!(!is_erased(&server, &scheduled));

    is_up.store(true, Ordering::SeqCst);
    wait_until_erased(&server, &scheduled);
    assert_eq!([server.metric("spine_outbox_pending"), server.metric("spine_erasures_overdue")], [0, 0]);
    let is_whole = |body: &serde_json::Value| body["id"] == scheduled && body["record"]["facts"]["order"]["id"] == "A";
    assert!(receiver.received().iter().all(|post| is_whole(&post.json())));
    assert_eq!(verify(&server, "").unwrap().erased.len(), 3);
}
