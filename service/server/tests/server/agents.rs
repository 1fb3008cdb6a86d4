//! Cases that call a model: retries, time limits, leases and token budgets.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use serde_json::json;

use crate::harness::{Mock, Server, Setup, refund, until};

fn setup(model: &Mock, tier: &str) -> Setup {
    Setup::new().env("MODEL_URL", &model.url).config(&format!("tiers: {{standard: {{{tier}}}}}\nshutdown: 200ms"))
}

/// How often the reader and the listener were asked.
fn calls(model: &Mock) -> (usize, usize) {
    let to_reader = model.received().iter().filter(|call| call.is_for_reader()).count();
    (to_reader, model.count() - to_reader)
}

/// The listener answers at once. The reader's first call waits to be released, and then says "fraud".
fn stalling() -> (Mock, Arc<OnceLock<()>>) {
    let (release, asked) = (Arc::new(OnceLock::new()), AtomicUsize::new(0));
    let released = release.clone();
    let model = Mock::new(move |call| {
        if call.is_for_reader() && asked.fetch_add(1, Ordering::SeqCst) == 0 {
            released.wait();
            return refund::completion(r#"{"cause": "fraud"}"#);
        }
        call.good_answer()
    });
    (model, release)
}

/// A case whose `tone` is stored, and whose `reading` is with the model.
fn half_answered(server: &Server, model: &Mock) -> String {
    let id = server.ask_refund("A");
    let events = format!("/api/v1/cases/{id}/events");
    until("half is answered", || {
        calls(model).0 == 1 && server.admin().get(&events).text.contains("`tone` was answered")
    });
    id
}

#[test]
fn a_retry_asks_only_for_what_is_missing() {
    let failures = AtomicUsize::new(0);
    let model = Mock::new(move |call| match call.is_for_reader() && failures.fetch_add(1, Ordering::SeqCst) < 2 {
        true => Some((503, String::new())),
        false => call.good_answer(),
    });
    let server = setup(&model, "backoff: 10ms").start();
    let id = server.ask_refund("A");
    assert_eq!(server.ending(&id), "emit");
    assert_eq!(calls(&model), (3, 1));
    assert_eq!(server.states(&id).iter().filter(|state| *state == "retry_wait").count(), 2);
    assert_eq!(server.record(&id)["nodes"][0]["model"], "openai/mock");
}

#[test]
fn a_proxys_page_is_an_outage_and_a_rate_limit_is_waited_out() {
    let times = Arc::new(Mutex::new(Vec::new()));
    let seen = times.clone();
    let model = Mock::new(move |call| {
        let mut times = seen.lock().unwrap();
        times.extend(call.is_for_reader().then(Instant::now));
        match times.len() {
            1 if call.is_for_reader() => Some((200, "<html>Back soon".to_owned())),
            2 if call.is_for_reader() => Some((429, String::new())),
            _ => call.good_answer(),
        }
    });
    let server = setup(&model, "backoff: 1ms").start();
    assert_eq!(server.ending(&server.ask_refund("A")), "emit");
    let times = times.lock().unwrap();
    assert!(times.len() == 3 && (times[2] - times[1]).as_millis() >= 990, "{times:?}");
}

#[test]
fn an_outage_in_a_200_is_retried_and_a_prompt_that_does_not_fit_is_not() {
    let failures = AtomicUsize::new(0);
    let broken = json!({"choices": [{"finish_reason": "error", "message": {"content": r#"{"cause": "fraud"}"#}}]});
    let model = Mock::new(move |call| match call.is_for_reader() && failures.fetch_add(1, Ordering::SeqCst) < 2 {
        true => Some((200, broken.to_string())),
        false => call.good_answer(),
    });
    let server = setup(&model, "backoff: 1ms").start();
    assert_eq!(server.ending(&server.ask_refund("A")), "emit");
    assert_eq!(calls(&model), (3, 1));

    let model = Mock::new(|call| match call.is_for_reader() {
        true => Some((400, json!({"error": {"code": "context_length_exceeded"}}).to_string())),
        false => call.good_answer(),
    });
    let server = setup(&model, "backoff: 1ms").start();
    assert_eq!(server.ending(&server.ask_refund("A")), "withhold: token_budget_required_proof");
    assert_eq!(calls(&model), (1, 1));
}

#[test]
fn the_record_of_a_cancelled_case_blames_no_agent() {
    let (model, _release) = stalling();
    let server = setup(&model, "").start();
    let id = half_answered(&server, &model);
    server.admin().post(&format!("/api/v1/cases/{id}/cancel"), "{}").expect(200);
    let record = server.record(&id);
    assert_eq!((&record["error"]["code"], &record["error"]["node"]), (&json!("cancelled"), &json!("reading")));
}

#[test]
fn an_outage_is_never_a_verdict() {
    let model = Mock::new(|call| if call.is_for_reader() { None } else { call.good_answer() });
    let server = setup(&model, "backoff: 1ms, attempts: 3").start();
    let id = server.ask_refund("A");
    assert_eq!(server.ending(&id), "failed_infra: agent-unreachable");
    assert_eq!(calls(&model), (3, 1));
    assert_eq!(server.record(&id)["status"], "failed");
    assert_eq!(server.case(&id).get("verdicts"), None);
    assert!(server.admin().all("/api/v1/cases?outcome=withhold").is_empty());
    assert_eq!(server.metric(r#"spine_cases_ended_total{workflow="refund",outcome="failed_infra"}"#), 1);

    let server = Server::start();
    assert_eq!(server.ending(&server.ask_refund("A")), "failed_infra: agent-misconfigured");
}

#[test]
fn each_time_limit_ends_a_case_in_its_own_way() {
    let silent = Mock::new(|_| {
        loop {
            std::thread::park()
        }
    });
    for (tier, ending) in [
        ("case: 300ms", "timed_out: case-limit"),
        ("stage: 300ms", "timed_out: stage-limit"),
        ("call: 100ms, attempts: 2, backoff: 1ms", "failed_infra: agent-unreachable"),
    ] {
        let server = setup(&silent, tier).start();
        let id = server.ask_refund("A");
        assert_eq!(server.ending(&id), ending, "with {tier}");
        assert_eq!(server.record(&id)["status"], "failed");
        let outcome = ending.split(':').next().unwrap();
        assert_eq!(server.metric(&format!(r#"spine_cases_ended_total{{workflow="refund",outcome="{outcome}"}}"#)), 1);
    }
}

#[test]
fn a_workflow_gets_the_limits_of_its_tier() {
    let silent = Mock::new(|_| {
        loop {
            std::thread::park()
        }
    });
    let hurried = refund::edited(&[("workflow.yaml", "lifecycle:", "lifecycle:\n  tier: hurried")]);
    let server = setup(&silent, "").workflows(hurried.path()).config("tiers: {hurried: {stage: 100ms}}").start();
    assert_eq!(server.ending(&server.ask_refund("A")), "timed_out: stage-limit");
}

#[test]
fn the_clock_stops_for_a_person() {
    let model = Mock::new(|_| refund::completion(r#"{"reasons": "It is covered."}"#));
    let second = "  - {id: again, decision: outcome.dmn.yaml, inputs: [order, reading, tone], requires_human: true,
     draft: {agent: listener.yaml}, ai_may_draft: reasons}\nlifecycle:";
    let twice = refund::edited(&[("workflow.yaml", "lifecycle:", second)]);
    let server = setup(&model, "").workflows(twice.path()).start();
    let (id, ada) = (server.refund("A", 900, "broken"), server.person("Ada", &["decide"]));
    assert_eq!(server.wait_for(&id, "awaiting_person")["node"], "outcome");
    server.database.execute("UPDATE cases SET updated_at = updated_at - 86400000, deadline = deadline - 86400000");
    ada.post(&format!("/api/v1/cases/{id}/decision"), &json!({"accept": true, "node": "outcome"})).expect(200);
    assert_eq!(server.wait_for(&id, "awaiting_person")["node"], "again");
    assert_eq!(
        ada.get(&format!("/api/v1/cases/{id}/question")).expect(200)["draft"],
        json!({"reasons": "It is covered."})
    );
}

#[test]
fn a_person_is_asked_without_a_draft_that_cannot_be_had() {
    let model = Mock::new(|_| None);
    let drafted = "decided_by: Duty manager\n    draft: {agent: listener.yaml}\n    ai_may_draft: reasons";
    let drafted = refund::edited(&[("workflow.yaml", "decided_by: Duty manager", drafted)]);
    let server = setup(&model, "attempts: 2, backoff: 1ms").workflows(drafted.path()).start();
    let id = server.refund("A", 900, "broken");
    server.wait_for(&id, "awaiting_person");
    assert_eq!(model.count(), 2);
    server.person("Ada", &["decide"]).post(&format!("/api/v1/cases/{id}/decision"), r#"{"accept": true}"#).expect(200);
    assert_eq!(server.record(&id)["nodes"][2]["draft"], "skipped");
}

#[test]
fn an_answer_that_fails_its_gate_is_not_asked_for_again() {
    let model =
        Mock::new(|call| if call.is_for_reader() { refund::completion("Pay them.") } else { call.good_answer() });
    let server = setup(&model, "").start();
    assert_eq!(server.ending(&server.ask_refund("A")), "withhold: gate-rejected");
    assert_eq!(calls(&model).0, 1);
}

#[test]
fn only_optional_context_is_cut_to_fit_a_token_budget() {
    let model = Mock::new(|call| call.good_answer());
    let server = setup(&model, "").start();
    let submit = |order: &str, fact: &str, bytes| {
        let mut input = refund::input(order, 40);
        input[fact] = json!("x".repeat(bytes));
        server.submit("refund", &input, &json!({"tone": {"angry": false}}))
    };
    assert_eq!(server.ending(&submit("A", "history", 2000)), "emit");
    assert_eq!(model.received()[0].facts()["history"].as_str().unwrap().len(), 2000);

    let cut = submit("B", "history", 3000);
    assert_eq!(server.ending(&cut), "emit");
    assert_eq!(
        model.received()[1].facts(),
        json!({"letter": "It arrived in pieces.", "order": {"id": "B", "total": 40}})
    );
    assert!(server.admin().get(&format!("/api/v1/cases/{cut}/events")).text.contains("was not sent history"));

    let over = submit("C", "letter", 3000);
    assert_eq!(server.ending(&over), "withhold: token_budget_required_proof");
    assert_eq!((model.count(), &server.record(&over)["status"]), (2, &json!("failed")));
}

#[test]
fn a_stored_answer_outlives_a_crash() {
    let (model, _release) = stalling();
    let mut server = setup(&model, "lease: 1500ms").start();
    let id = half_answered(&server, &model);
    server.restart();
    assert_eq!(server.ending(&id), "emit");
    assert_eq!(calls(&model), (2, 1));
    assert!(server.admin().get(&format!("/api/v1/cases/{id}/events")).text.contains("the last lease ran out"));
}

#[test]
fn heartbeats_keep_a_slow_case_from_being_taken() {
    let (model, release) = stalling();
    let server = setup(&model, "lease: 3s").start();
    let id = half_answered(&server, &model);
    let lease_end = || server.database.number("SELECT due_at FROM cases");
    let first = lease_end();
    until("the first lease is long past", || lease_end() > first + 3000);
    release.set(()).unwrap();
    assert_eq!(server.ending(&id), "withhold: declined");
    assert_eq!(calls(&model), (1, 1));
}

#[cfg(unix)]
#[test]
fn a_worker_that_was_paused_past_its_lease_changes_nothing() {
    use rustix::process::Signal;
    let (model, release) = stalling();
    let paused = setup(&model, "lease: 1500ms").start();
    let id = half_answered(&paused, &model);
    paused.pause();
    let other = paused.setup.clone().start();
    assert_eq!(other.ending(&id), "emit");
    let (record, states) = (other.record(&id), other.states(&id));

    release.set(()).unwrap();
    paused.signal(Signal::CONT);
    until("the old worker is fenced off", || paused.metric("spine_fenced_total") == 1);
    assert_eq!((other.ending(&id), other.record(&id), other.states(&id)), ("emit".to_owned(), record, states));
}

#[test]
fn an_answer_that_comes_after_a_cancel_is_dropped() {
    let (model, release) = stalling();
    let server = setup(&model, "").start();
    let id = half_answered(&server, &model);
    server.admin().post(&format!("/api/v1/cases/{id}/cancel"), "").expect(200);
    release.set(()).unwrap();
    until("the worker is fenced off", || server.metric("spine_fenced_total") == 1);
    assert_eq!(server.ending(&id), "cancelled: requested");
    assert_eq!(server.record(&id)["nodes"][0]["id"], "tone");
}

#[cfg(unix)]
#[test]
fn a_shutdown_waits_for_an_answer_or_gives_the_case_back() {
    use rustix::process::Signal;
    let (model, release) = stalling();
    let mut server = setup(&model, "").config("shutdown: 1h").start();
    half_answered(&server, &model);
    server.signal(Signal::TERM);
    until("it stops listening", || server.admin().try_send("GET", "/health", &[], b"").is_err());
    release.set(()).unwrap();
    assert!(server.wait().success());
    assert_eq!(server.database.texts("SELECT outcome FROM cases"), ["withhold"]);

    let (model, _release) = stalling();
    let mut server = setup(&model, "lease: 1h").start();
    let id = half_answered(&server, &model);
    server.signal(Signal::TERM);
    assert!(server.wait().success());
    assert_eq!(server.database.texts("SELECT state FROM cases"), ["queued"]);
    server.restart();
    assert_eq!((server.ending(&id).as_str(), calls(&model)), ("emit", (2, 1)));
}

#[test]
fn a_full_queue_refuses_new_cases_but_still_knows_old_ones() {
    let (model, release) = stalling();
    let server = setup(&model, "").config("limits: {queue: 1}").start();
    let case = |key: &str| json!({"workflow": "refund", "input": refund::input(key, 40), "idempotency_key": key});
    let first = server.admin().post("/api/v1/cases", &case("A")).expect(201);
    let refused = server.admin().post("/api/v1/cases", &case("B"));
    assert_eq!((&refused.expect(429)["code"], refused.header("retry-after")), (&json!("queue-full"), "1"));
    server.admin().post("/api/v1/cases", &case("A")).expect(200);
    release.set(()).unwrap();
    server.wait_for(first["id"].as_str().unwrap(), "terminal");
    server.admin().post("/api/v1/cases", &case("B")).expect(201);
}
