//! The webhook and its outbox.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;

use crate::harness::{Mock, Server, Setup, WEBHOOK_SECRET, until};

fn start(receiver: &Mock) -> Server {
    let setup = Setup::new().env("SPINE_WEBHOOK_URL", &receiver.url).env("SPINE_WEBHOOK_SECRET", WEBHOOK_SECRET);
    setup.config("webhook: {backoff: 5ms, timeout: 2s}").start()
}

/// It answers 500 until it is mended.
fn broken() -> (Mock, Arc<AtomicBool>) {
    let is_mended = Arc::new(AtomicBool::new(false));
    let flag = is_mended.clone();
    (Mock::new(move |_| Some((if flag.load(Ordering::SeqCst) { 204 } else { 500 }, String::new()))), is_mended)
}

fn drained(server: &Server) {
    until("the outbox is empty", || server.metric("spine_outbox_pending") == 0);
}

#[test]
fn only_emitted_cases_are_posted_signed_and_with_their_records() {
    let receiver = Mock::new(|_| Some((200, String::new())));
    let server = start(&receiver);
    let ids = ["fraud", "unclear", "injury", "broken", "broken"].map(|cause| {
        let id = server.refund("A", 40, cause);
        server.wait_for(&id, "terminal");
        drained(&server);
        id
    });
    let [first, second] = &receiver.received()[..] else { panic!("{} posts", receiver.count()) };
    assert_eq!((&first.headers["idempotency-key"], &first.headers["webhook-id"]), (&ids[3], &ids[3]));
    assert_eq!(first.json()["record"], server.record(&ids[3]));
    assert_eq!(first.json()["verdicts"]["outcome"]["outputs"], json!({"action": "pay", "amount": 40}));
    assert_eq!((&second.json()["outcome"], &second.json()["supersedes"]), (&json!("supersede"), &json!(ids[3])));
    assert!(server.case(&ids[4])["delivery"]["delivered_at"].is_string());

    let signed = format!("{}.{}.{}", ids[3], first.headers["webhook-timestamp"], first.body);
    let signature = BASE64_STANDARD.decode(first.headers["webhook-signature"].strip_prefix("v1,").unwrap()).unwrap();
    Hmac::<sha2::Sha256>::new_from_slice(b"a shared secret of the tests")
        .unwrap()
        .chain_update(signed)
        .verify_slice(&signature)
        .unwrap();
}

#[test]
fn a_retry_has_the_same_key_and_body_even_after_a_crash() {
    let (receiver, is_mended) = broken();
    let mut server = start(&receiver);
    let id = server.refund("A", 40, "broken");
    until("it is tried three times", || receiver.count() >= 3);
    let pending = server.admin().all("/api/v1/outbox");
    assert_eq!(
        (&pending[0]["id"], &pending[0]["last_error"]),
        (&json!(id), &json!("the webhook answered 500 Internal Server Error"))
    );
    server.kill();
    is_mended.store(true, Ordering::SeqCst);
    server.restart();
    drained(&server);
    let posts = receiver.received().into_iter().map(|post| (post.headers["idempotency-key"].clone(), post.body));
    assert_eq!(posts.collect::<HashSet<_>>().len(), 1);
}

#[test]
fn a_record_that_no_longer_replays_is_never_posted() {
    let (receiver, is_mended) = broken();
    let server = start(&receiver);
    server.wait_for(&server.refund("A", 40, "broken"), "terminal");
    server.database.execute(r#"UPDATE cases SET record = REPLACE(record, '"amount":40', '"amount":4000')"#);
    until("the damage is found", || server.admin().get("/api/v1/outbox").text.contains("does not replay"));
    is_mended.store(true, Ordering::SeqCst);
    let attempts = || server.database.number("SELECT attempts FROM outbox");
    let before = attempts();
    until("it is tried again", || attempts() > before + 1);
    assert!(receiver.received().iter().all(|post| !post.body.contains(r#""amount":4000"#)));
    assert_eq!(server.metric("spine_outbox_pending"), 1);
}

#[test]
fn the_kill_switch_holds_deliveries_back() {
    let (receiver, is_mended) = broken();
    let server = start(&receiver);
    server.wait_for(&server.refund("A", 40, "broken"), "terminal");
    server.admin().put("/api/v1/kill-switch", &json!({"engaged": true})).expect(200);
    let attempts = server.database.number("SELECT attempts FROM outbox");
    let overdue =
        || spine_runtime::Timestamp::now().as_millisecond() - server.database.number("SELECT due_at FROM outbox");
    until("an attempt is long overdue", || overdue() > 500);
    assert_eq!(server.database.number("SELECT attempts FROM outbox"), attempts);
    is_mended.store(true, Ordering::SeqCst);
    server.admin().put("/api/v1/kill-switch", &json!({"engaged": false})).expect(200);
    drained(&server);
}

#[test]
fn a_server_does_not_start_with_a_proxy_that_its_webhook_cannot_use() {
    let setup =
        Setup::new().env("SPINE_WEBHOOK_URL", "http://receiver.test").env("SPINE_WEBHOOK_SECRET", WEBHOOK_SECRET);
    let Err((code, log)) = setup.env("ALL_PROXY", "socks5://127.0.0.1:9").try_start() else { panic!("it started") };
    assert_eq!(code, Some(2));
    assert!(log.contains("`--webhook` cannot be used: ALL_PROXY names a SOCKS proxy"), "{log}");
}
