//! The stored ledger: what it lists, and whether what it exports verifies.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use spine_ledger::{PublicKey, Verified, Verifier};

use crate::harness::{Server, Setup, refund};

const LEDGER: &str = "/api/v1/ledger";

/// Exports, and verifies with every key that the server lists.
pub fn verify(server: &Server, query: &str) -> Result<Verified, Vec<String>> {
    let key = |key: &Value| PublicKey::from_pem(key["pem"].as_str().unwrap().as_bytes()).unwrap();
    let keys: Vec<PublicKey> = server.admin().all(&format!("{LEDGER}/keys")).iter().map(key).collect();
    let (export, mut verifier) = (server.admin().get(&format!("{LEDGER}/export{query}")), Verifier::new(&keys, None));
    assert_eq!((export.status, export.header("content-type")), (200, "application/x-ndjson"));
    export.text.lines().for_each(|line| verifier.line(line.as_bytes()));
    verifier.finish().map_err(|faults| faults.into_iter().map(|fault| fault.message).collect())
}

pub fn finished(server: &Server, order: &str, cause: &str) -> String {
    let id = server.refund(order, 40, cause);
    server.wait_for(&id, "terminal");
    id
}

fn cases(server: &Server, query: &str) -> Vec<String> {
    let entries = server.admin().all(&format!("{LEDGER}?limit=2&{query}"));
    entries.iter().map(|entry| entry["case"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_filter_lists_and_exports_the_same_entries() {
    let first = Server::start();
    assert_eq!(verify(&first, "").unwrap().records, 0);
    let [paid, declined] = [("A", "broken"), ("B", "fraud")].map(|(order, cause)| finished(&first, order, cause));
    let later = refund::edited(&[("workflow.yaml", "version: \"1\"", "version: \"2\"")]);
    let server = first.setup.clone().workflows(&later).start();
    let referred = server.refund("C", 900, "broken");
    server.wait_for(&referred, "awaiting_person");
    let decision = format!("/api/v1/cases/{referred}/decision");
    server.person("O'Hara", &["decide"]).post(&decision, &json!({"accept": true})).expect(200);

    let entries = server.admin().all(LEDGER);
    assert_eq!(
        (&entries[2]["people"], &entries[2]["record_sha256"]),
        (&json!(["O'Hara"]), &server.record(&referred)["sha256"])
    );
    let at = |place: usize| entries[place]["at"].as_str().unwrap();
    let queries: [(&str, &[&str]); 12] = [
        ("workflow=refund", &[&paid, &declined, &referred]),
        ("workflow=other", &[]),
        ("workflow=refund&version=1", &[&paid, &declined]),
        ("outcome=withhold", &[&declined]),
        ("person=O%27Hara&outcome=emit", &[&referred]),
        ("person=O%27Hara&version=1", &[]),
        (&format!("from={}", at(2)), &[&referred]),
        (&format!("to={}", at(1).replace('Z', "+00:00")), &[&paid, &declined]),
        (&format!("from={}&to={}", &at(0)[..10], &at(2)[..10]), &[&paid, &declined, &referred]),
        ("to=2020-01-01", &[]),
        ("from=2999-01-01", &[]),
        ("to=9999-12-31", &[&paid, &declined, &referred]),
    ];
    for (query, expected) in queries {
        assert_eq!(cases(&server, query), expected, "{query}");
        assert_eq!(verify(&server, &format!("?{query}")).unwrap().records, expected.len() as u64, "{query}");
    }
    assert_eq!(server.admin().get(&format!("{LEDGER}/export")).text.matches(r#""snapshot":{"#).count(), 2);
}

#[test]
fn a_bad_filter_is_named_and_reading_needs_its_role() {
    let server = Server::start();
    let bad = ["outcome=emitted", "from=31/03/2026", "to=2026-02-30", "to=2026-03-31T17:00", "person=", "who=Ada"];
    for query in bad.into_iter().chain(["to=2026-01-01&from=2026-01-02"]) {
        server.admin().get(&format!("{LEDGER}/export?{query}")).problem(422, query.split('=').next().unwrap());
    }
    let (shop, document) = (server.service("shop", &["submit"]), server.admin().get("/api/v1/openapi.json").json);
    for path in ["", "/export", "/keys"].map(|path| format!("{LEDGER}{path}")) {
        shop.get(&path).problem(403, "");
        assert!(document["paths"][&path]["get"].is_object(), "{path}");
    }
}

#[test]
fn damage_to_the_database_is_named_however_the_chain_grows() {
    let server = Server::start();
    let [a, b, c, d] = ["A", "B", "C", "D"].map(|order| finished(&server, order, "broken"));
    let copied = format!("(SELECT record FROM cases WHERE id = '{d}')");
    server.database.execute(&format!(
        "UPDATE cases SET record = {copied} WHERE id = '{a}';
         DELETE FROM ledger_entries WHERE case_id = '{b}';
         UPDATE cases SET record = NULL WHERE id = '{c}';
         DELETE FROM ledger_checkpoints WHERE last_entry = 4"
    ));
    finished(&server, "E", "broken");
    let faults = verify(&server, "").unwrap_err();
    let expected = [
        format!("entry 1 (case {a}) was altered"),
        format!("entry 3 (case {c}) was altered"),
        format!("entry 4 (case {d}) is signed by no checkpoint"),
        "entry 2 was removed".to_owned(),
    ];
    assert_eq!(faults.len(), expected.len(), "{faults:?}");
    assert!(faults.iter().zip(&expected).all(|(fault, start)| fault.starts_with(start)), "{faults:?}");
}

#[test]
fn processes_that_are_killed_at_work_leave_one_chain_with_each_case_once() {
    let mut first = Setup::new().config("tiers: {standard: {lease: 1s}}").start();
    let (second, mut accepted) = (first.setup.clone().start(), BTreeSet::new());
    for round in 0..5 {
        std::thread::scope(|scope| {
            let submit = |server: &Server, sender| -> Vec<String> {
                (0..6).map(|number| server.refund(&format!("{round} {sender} {number}"), 40, "broken")).collect()
            };
            let senders = [(&first, 0), (&first, 1), (&second, 2), (&second, 3)];
            let senders = senders.map(|(server, sender)| scope.spawn(move || submit(server, sender)));
            accepted.extend(senders.into_iter().flat_map(|sender| sender.join().unwrap()));
        });
        first.restart();
        verify(&second, "").unwrap();
    }
    accepted.iter().for_each(|id| _ = second.wait_for(id, "terminal"));
    assert_eq!(BTreeSet::from_iter(cases(&first, "")), accepted);
    assert_eq!(verify(&first, "").unwrap().records, 120);
}

#[test]
fn a_clock_that_was_ahead_misdates_no_later_entry() {
    let server = Server::start();
    let ahead = finished(&server, "A", "broken");
    // As a server leaves it whose clock says 2100.
    server.database.execute(
        "UPDATE ledger_head SET signed_at = 4102444800000; UPDATE ledger_checkpoints SET signed_at = 4102444800000",
    );
    let before = jiff::Timestamp::now();
    let later = ["B", "C", "D"].map(|order| finished(&server, order, "broken"));
    let after = jiff::Timestamp::now();

    let present = format!("from={before:.3}&to={after:.3}");
    assert_eq!(cases(&server, &present), later);
    assert_eq!(cases(&server, "from=2100-01-01"), [ahead]);
    assert_eq!(verify(&server, &format!("?{present}")).unwrap().records, 3);
    let warning = "the clock has gone back: the ledger's last entry was signed at 2100-01-01T00:00:00.000Z";
    assert_eq!(server.log().matches(warning).count(), 1, "{}", server.log());
}

#[test]
fn a_period_finds_its_entries_however_their_times_are_ordered() {
    let server = Server::start();
    // Each checkpoint's entries, and its day in January 1970. Some lie across the edge of a block of 4096.
    let checkpoints = [(1, 2, 5), (3, 3, 9), (4095, 4097, 1), (4098, 4098, 5), (20479, 20481, 9), (20482, 20483, 2)];
    for (first, last, day) in checkpoints {
        let mut sql = format!("INSERT INTO ledger_checkpoints VALUES ({last}, {}, '', '');", (day - 1) * 86_400_000);
        for entry in first..=last {
            sql += &format!("INSERT INTO ledger_entries VALUES ({entry}, {last}, 0, '{entry}', 'w', '1', 'emit', '');");
            sql += &format!("INSERT INTO ledger_people VALUES ({entry}, 'Ada');");
        }
        server.database.execute(&format!("{sql} UPDATE ledger_head SET entry = {last}"));
    }
    for (from, to) in [(1, 1), (1, 4), (2, 5), (3, 4), (5, 9), (9, 9), (1, 9)] {
        let signed = checkpoints.iter().filter(|(.., day)| (from..=to).contains(day));
        let expected: Vec<String> = signed.flat_map(|&(first, last, _)| first..=last).map(|n| n.to_string()).collect();
        let period = format!("from=1970-01-0{from}&to=1970-01-0{to}");
        assert_eq!(cases(&server, &period), expected, "{period}");
        assert_eq!(cases(&server, &format!("{period}&person=Ada&outcome=emit")), expected, "{period}");
    }
}

#[test]
fn an_entry_cannot_be_passed_off_under_another_name() {
    let server = Server::start();
    let [paid, declined] = [("A", "broken"), ("B", "fraud")].map(|(order, cause)| finished(&server, order, cause));
    server.database.execute(
        "INSERT INTO ledger_people (entry, person) VALUES (1, 'Bob'); UPDATE ledger_entries SET version = '9' WHERE entry = 2",
    );
    let misfit =
        |entry, case, term| Err(vec![format!("entry {entry} (case {case}) does not fit the export's filter, {term}")]);
    assert_eq!(verify(&server, "?person=Bob"), misfit(1, &paid, "person = Bob"));
    assert_eq!(verify(&server, "?version=9"), misfit(2, &declined, "version = 9"));
}

#[test]
fn verdicts_are_served_only_as_the_ledger_has_them() {
    let server = Server::start();
    let [paid, declined] = [("A", "broken"), ("B", "fraud")].map(|(order, cause)| finished(&server, order, cause));
    server.database.execute(&format!(
        "UPDATE cases SET outcome = 'emit', record = (SELECT record FROM cases WHERE id = '{declined}')"
    ));
    for id in [paid, declined] {
        assert_eq!(server.admin().get(&format!("/api/v1/cases/{id}")).status, 500);
        assert!(server.log().contains(&format!("the record of case {id} or its outcome is not what the ledger has")));
    }
}
