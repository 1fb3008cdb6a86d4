//! What the Standard Webhooks specification asks of a sender, and deliveries that go wrong.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};
use std::thread;

use serde_json::{Value, json};
use spine_runtime::Timestamp;

use crate::harness::{Mock, Received, Server, Setup, WEBHOOK_SECRET, ranks, refund, until};

fn setup(receiver: &Mock) -> Setup {
    let setup = Setup::new().env("SPINE_WEBHOOK_URL", &receiver.url).env("SPINE_WEBHOOK_SECRET", WEBHOOK_SECRET);
    setup.config("webhook: {backoff: 5ms, timeout: 1h}")
}

fn order_of(post: &Received) -> String {
    post.json()["record"]["facts"]["order"]["id"].as_str().unwrap().to_owned()
}

/// It never answers for an order whose id starts with "hang".
fn hanging_receiver() -> Mock {
    Mock::new(|post| {
        while order_of(post).starts_with("hang") {
            thread::park();
        }
        Some((200, String::new()))
    })
}

fn emit(server: &Server, order: &str) -> String {
    let id = server.refund(order, 40, "broken");
    server.wait_for(&id, "terminal");
    id
}

fn delivered(server: &Server, id: &str) {
    until("it is delivered", || server.case(id)["delivery"]["delivered_at"].is_string());
}

fn minutes_until(time: &Value) -> i64 {
    let time: Timestamp = time.as_str().unwrap().parse().unwrap();
    (time.as_second() - Timestamp::now().as_second() + 30) / 60
}

#[test]
fn a_secret_that_is_short_or_not_base64_is_refused_and_not_shown() {
    let receiver = Mock::new(|_| None);
    let (short, phrase) = ("c2hvcnQgYnkganVzdCBvbmUgYnl0ZS4=", "a-long-phrase-that-is-no-base64-at-all");
    for (secret, why) in [
        (format!("whsec_{short}"), "holds 23 bytes once decoded from base64, and needs at least 24"),
        (format!("{WEBHOOK_SECRET} {short}"), "holds 23 bytes"),
        ("whsec_".to_owned(), "holds 0 bytes"),
        (phrase.to_owned(), "must be `whsec_` and then base64"),
    ] {
        let Err((code, log)) = setup(&receiver).env("SPINE_WEBHOOK_SECRET", &secret).try_start() else {
            panic!("it started with {secret}")
        };
        assert!(code == Some(2) && log.contains(why) && log.contains("openssl rand"), "{log}");
        assert!(!log.contains(short) && !log.contains(phrase), "{log}");
    }
}

/// `SPINE_TEST_PYTHON` names a Python that has the package.
#[test]
#[ignore = "needs Python with PyPI's `standardwebhooks`"]
fn the_standard_library_verifies_each_form_of_secret() {
    let verify = |secret: &str, post: &Received| {
        let python = std::env::var("SPINE_TEST_PYTHON").unwrap_or_else(|_| "python3".to_owned());
        let mut command = Command::new(python);
        command.arg("tests/server/verify_webhook.py");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let delivery = json!({"secret": secret, "headers": post.headers, "body": post.body});
        child.stdin.take().unwrap().write_all(delivery.to_string().as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let (hex, unpadded) = ("0123456789abcdef".repeat(4), WEBHOOK_SECRET.trim_end_matches('='));
    for secrets in [WEBHOOK_SECRET, unpadded, &hex, &format!("{WEBHOOK_SECRET} whsec_{hex}")] {
        let receiver = Mock::new(|_| Some((204, String::new())));
        let server = setup(&receiver).env("SPINE_WEBHOOK_SECRET", secrets).start();
        let id = emit(&server, "Zoë");
        delivered(&server, &id);
        let post = &receiver.received()[0];
        for secret in secrets.split(' ') {
            assert_eq!(verify(secret, post).trim(), id, "{secret}");
        }
        assert!(verify(&"x".repeat(32), post).contains("No matching signature"));
    }
}

#[test]
fn retry_after_puts_off_its_own_delivery_and_after_a_429_every_other() {
    let in_two_hours = Timestamp::from_second(Timestamp::now().as_second() + 7200).unwrap();
    let date = in_two_hours.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string();
    let receiver = Mock::new(move |post| match order_of(post).as_str() {
        "seconds" => Some((503, "retry-after: 600".to_owned())),
        "date" => Some((503, format!("retry-after: {date}"))),
        "for ever" => Some((500, "retry-after: 99999999999999999999999".to_owned())),
        "too many" => Some((429, "retry-after: 1800".to_owned())),
        _ => Some((200, String::new())),
    });
    let server = setup(&receiver).start();
    for (order, minutes) in [("seconds", 10), ("date", 120), ("for ever", 24 * 60)] {
        let id = emit(&server, order);
        until("it has failed", || server.case(&id)["delivery"]["last_error"].is_string());
        let wait = minutes_until(&server.case(&id)["delivery"]["next_attempt_at"]);
        assert!((minutes - 2..=minutes).contains(&wait), "{order}: {wait}");
    }
    delivered(&server, &emit(&server, "fine"));
    assert_eq!(receiver.count(), 4);

    emit(&server, "too many");
    until("deliveries are paused", || server.metric("spine_webhook_paused") == 1);
    assert!((28..=30).contains(&minutes_until(&server.admin().get("/api/v1/webhook").expect(200)["resume_at"])));
}

#[test]
fn a_410_holds_every_delivery_until_an_operator_resumes_them() {
    let status = Arc::new(AtomicU16::new(410));
    let answered = status.clone();
    let receiver = Mock::new(move |_| Some((answered.load(Ordering::SeqCst), String::new())));
    let mut server = setup(&receiver).start();
    let first = emit(&server, "A");
    until("deliveries are paused", || server.metric("spine_webhook_paused") == 1);
    status.store(200, Ordering::SeqCst);
    server.restart();
    let second = emit(&server, "B");
    let overdue = || Timestamp::now().as_millisecond() - server.database.number("SELECT MAX(due_at) FROM outbox");
    until("both are long overdue", || overdue() > 500);
    assert_eq!((receiver.count(), server.metric("spine_outbox_pending")), (1, 2));
    let paused = json!({"paused": true, "reason": "the webhook answered 410 Gone", "resume_at": null});
    assert_eq!(server.admin().get("/api/v1/webhook").expect(200), paused);

    let resume = json!({"paused": false});
    server.service("shop", &["submit", "read"]).put("/api/v1/webhook", &resume).problem(403, "");
    server.admin().put("/api/v1/webhook", &json!({"paused": "no"})).problem(422, "/paused");
    assert_eq!(server.admin().put("/api/v1/webhook", &resume).expect(200)["paused"], false);
    delivered(&server, &first);
    delivered(&server, &second);
}

#[test]
fn a_410_does_not_bind_another_address() {
    let (gone, moved) = (Mock::new(|_| Some((410, String::new()))), Mock::new(|_| Some((200, String::new()))));
    let mut server = setup(&gone).start();
    let id = emit(&server, "A");
    until("deliveries are paused", || server.metric("spine_webhook_paused") == 1);
    server.kill();
    delivered(&server.setup.clone().env("SPINE_WEBHOOK_URL", &moved.url).start(), &id);
}

#[test]
fn posts_that_hang_hold_up_no_other() {
    let receiver = hanging_receiver();
    let server = setup(&receiver).start();
    for order in 0..20 {
        server.refund(&format!("hang {order}"), 40, "broken");
        server.refund(&format!("fine {order}"), 40, "broken");
    }
    until("each has been posted", || receiver.received().iter().map(order_of).collect::<BTreeSet<_>>().len() == 40);
    until("only those that hang are left", || server.metric("spine_outbox_pending") == 20);
    assert_eq!(receiver.count(), 40);
}

#[test]
fn one_callers_posts_cannot_take_every_place() {
    let receiver = hanging_receiver();
    let server = setup(&receiver).start();
    for order in 0..140 {
        server.refund(&format!("hang {order}"), 40, "broken");
    }
    let (input, edges) = (refund::input("fine", 40), refund::edges("broken"));
    let case = json!({"workflow": "refund", "input": input, "edges": edges, "idempotency_key": "1"});
    delivered(&server, &server.service("other", &["submit", "supply_edges"]).submit(&case));
    assert!(receiver.count() <= 96 + 16);
}

#[test]
fn a_post_that_waits_for_its_tables_keeps_its_lease_and_obeys_a_pause() {
    let (receiver, folder) = (Mock::new(|_| Some((200, String::new()))), ranks::workflows(""));
    let server = setup(&receiver).workflows(&folder).config("webhook: {timeout: 500ms, backoff: 1h}").start();
    let pause = |paused: bool| server.admin().put("/api/v1/webhook", &json!({"paused": paused})).expect(200);
    let count = |condition: &str| server.database.number(&format!("SELECT COUNT(*) FROM outbox WHERE {condition}"));
    // Enough that the last waits for longer than a third of a lease, on a quick machine too.
    let cases = 8;
    pause(true);
    for _ in 0..cases {
        server.admin().submit(&ranks::case("ranks", ranks::MANY));
    }
    until("they are emitted", || count("attempts = 0") == cases);
    pause(false);
    until("they are claimed", || count("attempts = 1") == cases);
    pause(true);
    let first_lease = server.database.number("SELECT MAX(due_at) FROM outbox WHERE last_error IS NULL");
    until("a lease is renewed", || count(&format!("last_error IS NULL AND due_at > {first_lease}")) > 0);
    until("each has ended", || count("last_error IS NULL AND delivered_at IS NULL") == 0);
    let put_back = count("last_error = 'deliveries were stopped before it set out'");
    assert!(put_back > 0);
    assert_eq!(receiver.count() as i64 + put_back, cases);
}

#[test]
fn the_sequence_rises_across_a_restore_from_backup() {
    let receiver = Mock::new(|_| Some((200, String::new())));
    let mut server = setup(&receiver).start();
    let send = |server: &Server| delivered(server, &emit(server, "A"));
    let tables =
        "cases case_labels case_terms standing outbox sequence_lifts ledger_head ledger_checkpoints ledger_entries"
            .split(' ');
    send(&server);
    for table in tables.clone() {
        server.database.execute(&format!("CREATE TABLE backup_{table} AS SELECT * FROM {table}"));
    }
    send(&server);
    send(&server);
    server.kill();
    for table in tables {
        server.database.execute(&format!("DELETE FROM {table}; INSERT INTO {table} SELECT * FROM backup_{table}"));
    }
    if server.database.is_postgres() {
        server.database.execute("ALTER TABLE cases ALTER COLUMN seq RESTART WITH 2");
    }
    server.restart();
    send(&server);

    assert_eq!(server.database.texts("SELECT seq FROM cases ORDER BY seq"), ["1", "2"]);
    let sequences: Vec<_> = receiver.received().iter().map(|post| post.json()["sequence"].as_u64().unwrap()).collect();
    assert!(sequences.len() == 4 && sequences.is_sorted_by(|a, b| a < b), "{sequences:?}");
    assert!(sequences[3] < 1 << 53, "a double cannot hold it");
}
