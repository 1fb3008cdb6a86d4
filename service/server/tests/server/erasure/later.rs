//! Times that are set, and the retention.

use serde_json::json;
use spine_ledger::{Checkpoint, Entry, Head, SigningKey};

use super::{erase_at, erase_soon, is_erased, notes, wait_until_erased};
use crate::harness::{Database, Server, Setup, until};
use crate::inbox::Visitor;
use crate::ledger::{finished, verify};
use crate::review::pages::says;

const DAY: i64 = 86_400_000;

fn with_own_key() -> (Server, SigningKey) {
    let database = Database::fresh();
    let key = database.new_key("key");
    (Setup::new().database(database).arg("--ledger-key=key").start(), key)
}

/// Makes it as if a case, which has a checkpoint to itself, had ended some days ago.
fn backdate(server: &Server, key: &SigningKey, id: &str, days: i64) {
    let entries = server.admin().all("/api/v1/ledger");
    let place = entries.iter().position(|entry| entry["case"] == id).unwrap();
    let link = server.database.texts(&format!("SELECT link FROM ledger_checkpoints WHERE last_entry = {place}")).pop();
    let previous = link.map_or_else(Head::default, |link| Head { entry: place as u64, link });
    let text = |key: &str| entries[place][key].as_str().unwrap();
    let entry = Entry { case: id, outcome: text("outcome"), record_sha256: text("record_sha256") };
    let at = jiff::Timestamp::now().as_millisecond() - days * DAY;
    let line = Checkpoint::sign(&previous, &[entry], jiff::Timestamp::from_millisecond(at).unwrap(), key).line;
    server.database.execute(&format!(
        "UPDATE ledger_checkpoints SET signed_at = {at}, line = '{line}' WHERE last_entry = {place} + 1;
         UPDATE cases SET updated_at = {at} WHERE id = '{id}'"
    ));
}

#[test]
fn a_time_can_be_set_changed_and_taken_back() {
    let server = Server::start();
    let (ada, [kept, erased]) =
        (server.person("Ada", &["admin"]), ["A", "B"].map(|it| finished(&server, it, "broken")));
    assert_eq!(erase_at(&ada, &kept, "2999-01-01").expect(200)["erase_at"], "2999-01-01T00:00:00.000Z");
    let cleared = ada.delete(&format!("/api/v1/cases/{kept}/erase-at")).expect(200);
    assert_eq!(cleared, json!({"id": kept, "erased": null, "erase_at": null}));
    let told = ["Ada set it to be erased at 2999-01-01T00:00:00.000Z", "Ada took back the time for its erasure"];
    assert!(notes(&server, &kept).ends_with(&told.map(str::to_owned)));

    erase_at(&server.admin(), &erased, "2999-01-01T10:00:00+02:00").expect(200);
    let due = erase_soon(&ada, &erased);
    wait_until_erased(&server, &erased);
    let [named] = &verify(&server, "").unwrap().erased[..] else { panic!() };
    assert_eq!((&named.case, named.by.as_deref(), named.due.as_ref()), (&erased, Some("Ada"), Some(&due)));
    assert!(named.at >= due && !is_erased(&server, &kept));
}

#[test]
fn the_retention_erases_old_ended_cases_that_have_no_time_of_their_own() {
    let (server, key) = with_own_key();
    let [held, young, old] = ["A", "B", "C"].map(|order| finished(&server, order, "broken"));
    let open = server.refund("D", 900, "broken");
    server.wait_for(&open, "awaiting_person");
    server.database.execute(&format!("UPDATE cases SET created_at = 0, updated_at = 0 WHERE id = '{open}'"));
    erase_at(&server.admin(), &held, "2999-01-01").expect(200);
    for (id, days) in [(&held, 40), (&young, 29), (&old, 31)] {
        backdate(&server, &key, id, days);
    }

    let retaining = server.setup.clone().arg("--erase-after-days=30").start();
    wait_until_erased(&server, &old);
    assert_eq!([&held, &young, &open].map(|id| is_erased(&server, id)), [false; 3]);
    assert_eq!(notes(&server, &old), ["erased after 30 days"]);
    let [named] = &verify(&server, "").unwrap().erased[..] else { panic!() };
    assert_eq!((&named.case, &named.by, named.retention_days), (&old, &None, Some(30)));

    let clear = |id: &str| retaining.admin().delete(&format!("/api/v1/cases/{id}/erase-at")).expect(200);
    let due: jiff::Timestamp = clear(&young)["erase_at"].as_str().unwrap().parse().unwrap();
    let ended_at = server.database.number(&format!("SELECT updated_at FROM cases WHERE id = '{young}'"));
    assert_eq!(due.as_millisecond(), ended_at + 30 * DAY);

    // Without its time, the one that is held would be erased at once.
    let refusal = retaining.admin().delete(&format!("/api/v1/cases/{held}/erase-at")).expect(409);
    assert_eq!(refusal["code"], "retention-over");
    let page = Visitor::new(&retaining, "Root", &["admin"]).erase(&held, &[("action", "keep")]);
    says(&page, 409, "it would be erased at once: set another time, or erase the case now.");
    assert_eq!(retaining.case(&held)["erase_at"], "2999-01-01T00:00:00.000Z");
    erase_at(&retaining.admin(), &young, "2999-01-01").expect(200);
    assert_eq!(clear(&young)["erase_at"], format!("{due:.3}"));
}

#[test]
fn the_end_of_the_year_9999_holds_a_case_and_bounds_a_filter() {
    let server = Server::start();
    let (id, admin) = (finished(&server, "A", "broken"), server.admin());
    for never in ["9999-12-31", "9999-12-31T23:59:59Z", "9999-12-31T23:59:59.999-12:00", "9999-12-30T22:00:00.5Z"] {
        assert_eq!(erase_at(&admin, &id, never).expect(200)["erase_at"], "9999-12-30T22:00:00.000Z");
        let found = ["from", "to"].map(|bound| admin.all(&format!("/api/v1/ledger?{bound}={never}")).len());
        assert_eq!(found, [0, 1], "{never}");
    }
    erase_at(&admin, &id, "9999-12-31").expect(200);
    server.database.execute("UPDATE cases SET erase_at = 1");
    wait_until_erased(&server, &id);
    let [fault] = &verify(&server, "").unwrap_err()[..] else { panic!() };
    assert!(fault.ends_with("it was not to be erased until 9999-12-30T22:00:00.000Z"), "{fault}");
}

#[test]
fn a_retention_of_no_days_is_refused() {
    let Err((code, log)) = Setup::new().arg("--erase-after-days=0").try_start() else { panic!("it started") };
    assert!(code == Some(2) && log.contains("0 is not in 1..=36500"), "{log}");
}

#[test]
fn several_processes_erase_a_backlog_once_each() {
    let (server, key) = with_own_key();
    for order in 0..70 {
        backdate(&server, &key, &finished(&server, &order.to_string(), "broken"), 2);
    }
    let setup = server.setup.clone().arg("--erase-after-days=1");
    let _running = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| setup.clone().start())).map(|starting| starting.join().unwrap())
    });
    until("all are erased", || verify(&server, "").unwrap().erased.len() == 70);
    assert_eq!(server.database.number("SELECT COUNT(*) FROM events WHERE note IS NOT NULL"), 70);
    assert!(!server.log().contains("erasure:"), "{}", server.log());
}
