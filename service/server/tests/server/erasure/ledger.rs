//! The ledger after an erasure, and removals that pose as one.

use serde_json::json;

use super::{erase, erase_at, wait_until_erased};
use crate::harness::{Server, Setup, refund};
use crate::ledger::{finished, verify};

fn first_line(server: &Server) -> String {
    server.admin().get("/api/v1/ledger/export").text.lines().next().unwrap().to_owned()
}

#[test]
fn whole_and_filtered_exports_verify_and_name_what_was_erased() {
    let server = Server::start();
    finished(&server, "A", "fraud");
    let referred = server.refund("B", 900, "broken");
    server.wait_for(&referred, "awaiting_person");
    let decision = format!("/api/v1/cases/{referred}/decision");
    server.person("Bo", &["decide"]).post(&decision, &json!({"accept": true})).expect(200);
    let before = verify(&server, "").unwrap();
    assert_eq!(first_line(&server), r#"{"format":"spine-ledger/1"}"#);

    let erased = erase(&server.admin(), &referred, &json!({"reason": "Asked \"twice\", é"})).expect(200);
    assert_eq!(first_line(&server), r#"{"format":"spine-ledger/2"}"#);
    let after = verify(&server, "").unwrap();
    assert_eq!((after.records, &after.head), (1, &before.head));
    let [named] = &after.erased[..] else { panic!() };
    assert_eq!(
        json!([named.entry, named.case, named.at, named.by, named.reason]),
        json!([2, referred, erased["erased"]["at"], "admin", "Asked \"twice\", é"])
    );
    assert_eq!(named.facts, ["history", "letter", "order"]);
    assert_eq!(named.nodes, ["outcome", "reading", "tone"]);
    for (query, expected) in
        [("person=Bo", (0, 1)), ("workflow=refund&version=1", (1, 1)), ("outcome=withhold", (1, 0))]
    {
        let filtered = verify(&server, &format!("?{query}")).unwrap();
        assert_eq!((filtered.records, filtered.erased.len()), expected, "{query}");
    }
    server.database.execute("INSERT INTO ledger_people (entry, person) VALUES (2, 'Cy')");
    let misfit = format!("entry 2 (case {referred}) does not fit the export's filter, person = Cy");
    assert_eq!(verify(&server, "?person=Cy"), Err(vec![misfit]));
}

#[test]
fn supplied_answers_that_the_run_did_not_take_are_named_too() {
    let server = Server::start();
    let id = server.refund("A", 40, "not a cause");
    server.wait_for(&id, "terminal");
    assert_eq!(server.record(&id)["nodes"], json!([]));
    erase(&server.admin(), &id, &json!({})).expect(200);
    assert_eq!(verify(&server, "").unwrap().erased[0].nodes, ["reading", "tone"]);
}

#[test]
fn a_case_with_no_entry_is_erased_too() {
    let server = Server::start();
    let id = server.refund("A", 900, "broken");
    server.wait_for(&id, "awaiting_person");
    server.database.execute("UPDATE cases SET record = 'damaged'");
    server.admin().post(&format!("/api/v1/cases/{id}/cancel"), &json!({})).expect(200);
    assert_eq!(server.admin().all("/api/v1/ledger").len(), 0);
    erase(&server.admin(), &id, &json!({})).expect(200);
    assert_eq!(server.database.texts("SELECT facts || edges || COALESCE(record, '') FROM cases"), ["{}{}"]);
    assert_eq!(verify(&server, "").unwrap().erased, []);
}

#[test]
fn an_erasure_outlives_a_change_of_key_and_so_does_a_time_that_was_set() {
    let mut first = Server::start();
    let [now, later] = ["A", "B"].map(|order| finished(&first, order, "broken"));
    erase(&first.admin(), &now, &json!({})).expect(200);
    super::erase_soon(&first.admin(), &later);
    first.kill();
    first.database.new_key("new.key");
    let server = first.setup.clone().arg("--ledger-key=new.key").start();
    wait_until_erased(&server, &later);
    assert_eq!(verify(&server, "").unwrap().erased.len(), 2);
}

#[test]
fn nothing_that_is_done_to_the_database_passes_for_an_erasure() {
    let server = Setup::new().arg("--erase-after-days=30").start();
    let ids = [1, 2, 3, 4, 5, 6, 7, 8].map(|order| finished(&server, &order.to_string(), "broken"));
    let admin = server.admin();
    erase(&admin, &ids[0], &json!({})).expect(200);
    erase_at(&admin, &ids[5], "2999-01-01").expect(200);
    let other = server.submit("refund", &refund::input("9", 41), &refund::edges("broken"));
    server.wait_for(&other, "terminal");
    server.database.execute(&format!(
        "UPDATE cases SET record = NULL, erased_at = 1 WHERE seq IN (2, 3, 4);
         INSERT INTO erasures VALUES (2, 'admin', NULL, 0, NULL);
         INSERT INTO erasures SELECT 3, erased_by, reason, 0, line FROM erasures WHERE case_seq = 1;
         INSERT INTO erasures SELECT 4, erased_by, reason, 0, REPLACE(line, '\"entry\":1', '\"entry\":4')
             FROM erasures WHERE case_seq = 1;
         UPDATE cases SET erase_at = 1 WHERE seq IN (5, 6);
         UPDATE cases SET updated_at = 1 WHERE seq = 7;
         UPDATE ledger_checkpoints SET signed_at = 1 WHERE last_entry = 7;
         UPDATE cases SET record = (SELECT record FROM cases WHERE id = '{other}') WHERE seq = 8"
    ));
    erase(&admin, &ids[7], &json!({})).expect(200);
    ids[4..7].iter().for_each(|id| wait_until_erased(&server, id));

    let expected = [
        "was altered, and does not replay",
        "was removed, not erased: the erasure is that of entry 1",
        "was removed, not erased: the signature of its erasure is false",
        "was removed, not erased: the time for its erasure was set without the key",
        "was removed, not erased: it was not to be erased until 2999-01-01T00:00:00.000Z",
        "was removed, not erased: it was to be kept for 30 days from ",
        "was altered: what was erased is not what its checkpoint signed",
    ];
    let faults = verify(&server, "").unwrap_err();
    assert_eq!(faults.len(), expected.len(), "{faults:#?}");
    for ((entry, fault), what) in (2..).zip(&faults).zip(expected) {
        assert!(fault.starts_with(&format!("entry {entry} (case {}) {what}", ids[entry - 1])), "{fault}");
    }
}
