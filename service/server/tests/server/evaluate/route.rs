//! The route's answers and errors.

use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value, json};
use spine_project::Given;
use spine_project::evaluate::{Answerer, Mode};

use super::{EXAMPLES, basket, baskets, example, path};
use crate::harness::{ADMIN_TOKEN, Answer, Mock, Server, Setup, ranks, refund, until};

fn refund_of(total: u32) -> Value {
    json!({"input": refund::input("A7", total), "edges": refund::edges("broken")})
}

/// Asserts a 422, and gives its `detail`.
#[track_caller]
fn refused(answer: Answer, code: &str, field: &str, node: Option<&str>) -> String {
    let detail = answer.problem(422, field);
    assert_eq!((answer.json["code"].as_str(), answer.json["node"].as_str()), (Some(code), node), "{detail}");
    detail
}

/// A stored verdict has more keys, such as its `columns`.
#[track_caller]
fn assert_within(part: &Value, whole: &Value) {
    match (part, whole) {
        (Value::Object(part), Value::Object(whole)) => {
            part.iter().for_each(|(key, value)| assert_within(value, &whole[key]));
        }
        (Value::Array(part), Value::Array(whole)) if part.len() == whole.len() => {
            part.iter().zip(whole).for_each(|(part, whole)| assert_within(part, whole));
        }
        _ => assert_eq!(part, whole),
    }
}

#[test]
fn the_answer_is_what_the_command_prints() {
    for (name, folder, edges) in EXAMPLES {
        let policy = spine_project::open(folder.as_ref()).unwrap();
        let (body, mut printed) = (example(folder, edges), String::new());
        Answerer::new(policy, Mode::Verdict, Given::Cases).unwrap().write(body.as_bytes(), &mut printed).unwrap();
        let answer = Setup::new().workflows(folder).start().admin().post(&path(name), &body);
        assert_eq!((answer.status, answer.header("content-type")), (200, "application/json"), "{}", answer.text);
        assert_eq!(answer.text, printed);
    }
}

#[test]
fn the_kill_switch_stops_verdicts_until_it_is_released() {
    let server = Setup::new().start();
    server.admin().put("/api/v1/kill-switch", &json!({"engaged": true})).expect(200);
    assert_eq!(server.admin().post(&path("refund"), &refund_of(40)).expect(503)["code"], "kill-switch");
    server.admin().put("/api/v1/kill-switch", &json!({"engaged": false})).expect(200);
    assert_eq!(server.admin().post(&path("refund"), &refund_of(40)).expect(200)["status"], "completed");
}

#[test]
fn nothing_is_stored_and_no_agent_is_called() {
    let model = Mock::new(|call| call.good_answer());
    let server = Setup::new().env("MODEL_URL", &model.url).start();
    let rows = || {
        ["cases", "events", "ledger_entries", "outcome_counts", "standing"]
            .map(|table| server.database.number(&format!("SELECT COUNT(*) FROM {table}")))
    };
    let exact = refund_of(40).to_string().replace("40", "40.00000000000000000001");
    let completed = server.admin().post(&path("refund"), &exact).text;
    assert!(completed.starts_with(r#"{"status":"completed""#), "{completed}");
    assert!(completed.contains(r#""outputs":{"action":"pay","amount":40.00000000000000000001}"#), "{completed}");
    assert_eq!(server.admin().post(&path("refund"), &refund_of(900)).expect(200)["status"], "waiting");
    server.admin().post(&path("refund"), &json!({"input": refund::input("A7", 40)})).problem(422, "/edges/reading");
    assert_eq!((rows(), model.count()), ([0; 5], 0));

    assert_eq!(server.ending(&server.ask_refund("A7")), "emit");
    assert!(rows().iter().all(|count| *count > 0) && model.count() > 0, "a case leaves its mark on each");
}

#[test]
fn it_agrees_with_a_stored_case() {
    let (server, _folder) = baskets(&["basket"]);
    let case = basket(3, &["food", "wine"]);
    let evaluated = server.admin().post(&path("basket"), &case).expect(200);
    assert_eq!(evaluated["verdicts"]["each line"]["outputs"], json!({"duty": [null, 5]}));
    let stored = server.wait_for(&server.submit("basket", &case["input"], &json!({})), "terminal");
    assert_within(&evaluated["verdicts"], &stored["verdicts"]);
    assert_eq!([&evaluated, &stored].map(|answer| answer["verdicts"].as_object().unwrap().len()), [4, 4]);

    let server = Server::start();
    let evaluated = server.admin().post(&path("refund"), &refund_of(900)).expect(200);
    assert_eq!(evaluated["verdicts"], json!({}));
    let id = server.refund("A7", 900, "broken");
    let waiting = server.wait_for(&id, "awaiting_person");
    assert_eq!((&evaluated["node"], &evaluated["role"]), (&json!("outcome"), &waiting["role"]));
    let question = server.admin().get(&format!("/api/v1/cases/{id}/question")).expect(200);
    let [action, amount] = [0, 1].map(|place| &question["outputs"][place]["recommended"]);
    assert_eq!(evaluated["recommendation"], json!({"action": action, "amount": amount}));
    assert_eq!(evaluated["matched_rule_index"], question["matched_rule_index"]);
}

#[test]
fn it_needs_the_roles_that_a_case_does() {
    let server = Server::start();
    let post = |roles: &[&str]| server.service("shop", roles).post(&path("refund"), &refund_of(40));
    assert!(post(&["read", "supply_edges"]).problem(403, "").contains("`submit`"));
    assert!(post(&["submit"]).problem(403, "/edges").contains("`supply_edges`"));
    post(&["submit", "supply_edges"]).expect(200);

    let (server, _folder) = baskets(&["basket"]);
    server.service("shop", &["submit"]).post(&path("basket"), &basket(1, &[])).expect(200);
}

#[test]
fn a_bad_body_is_refused_with_its_pointer_and_node() {
    let server = Server::start();
    let with = |keys: &[&str], value: Value| {
        let mut body = refund_of(40);
        *keys.iter().fold(&mut body, |json, key| &mut json[key]) = value;
        server.admin().post(&path("refund"), &body)
    };
    assert!(server.admin().post(&path("refunds"), &refund_of(40)).problem(404, "").contains("`refund`"));
    server.admin().post(&path("refund"), "{").problem(400, "");
    refused(server.admin().post(&path("refund"), ""), "invalid", "/input", None);
    refused(with(&["input"], json!([])), "invalid", "/input", None);
    refused(with(&["input", "order", "total"], json!("40")), "invalid", "/input/order/total", None);
    refused(with(&["edges"], json!([])), "invalid", "/edges", None);
    refused(with(&["edges", "outcome"], json!({})), "invalid", "/edges/outcome", None);
    refused(with(&["edges", "tone", "angry"], json!(1)), "gate-rejected", "/edges/tone/angry", Some("tone"));
    let missing =
        refused(with(&["edges"], json!({"reading": {"cause": "fraud"}})), "invalid", "/edges/tone", Some("tone"));
    assert!(missing.contains("no agent is called"), "{missing}");

    let answers = json!({"outcome": {"decided_by": "Ada", "accept": true}});
    refused(with(&["answers"], answers), "invalid", "/answers", None);
    refused(with(&["expect"], json!({})), "invalid", "/expect", None);
}

#[test]
fn a_table_that_fails_names_its_node() {
    let (server, _folder) = baskets(&["basket"]);
    let detail = refused(server.admin().post(&path("basket"), &basket(0, &[])), "arithmetic", "/input", Some("split"));
    assert!(detail.contains("100 / people"), "{detail}");
}

#[test]
fn the_result_of_a_review_cannot_be_supplied() {
    let folder = "../../tests/reviewed";
    let server = Setup::new().workflows(folder).start();
    let mut body = json!({"input": {"complaint": "It broke."}, "edges": {"reading": {"cause": "damaged"}}});
    refused(server.admin().post(&path("reviewed"), &body), "needs-review", "", Some("reading_review"));
    body["edges"]["reading_review"] = json!({"answer": "yes", "confidence": 1, "status": "resolved"});
    refused(server.admin().post(&path("reviewed"), &body), "needs-review", "", Some("reading_review"));

    let document = server.admin().get("/api/v1/openapi.json").expect(200);
    let responses = document["paths"][path("reviewed")]["post"]["responses"].as_object().unwrap();
    assert_eq!(responses.keys().collect::<Vec<_>>(), ["default"]);
}

#[test]
fn the_limits_on_size_steps_and_rate_hold() {
    let folder = ranks::workflows("true");
    let server = Setup::new().workflows(folder.path()).config("limits: {body_bytes: 100000}").start();
    let readings = |count: u32| json!({"input": {"readings": Vec::from_iter(0..count)}});
    server.admin().post(&path("ranks"), &readings(20_000)).problem(413, "");
    refused(server.admin().post(&path("ranks"), &readings(15_000)), "too-costly", "/input", Some("rank"));

    let server = Setup::new().config("limits: {requests_per_second: 1}").start();
    let limited = (0..100).map(|_| server.admin().post(&path("refund"), &refund_of(40))).find(|it| it.status != 200);
    assert_eq!(limited.unwrap().expect(429)["code"], "rate-limited");
}

#[test]
fn answers_that_are_not_read_count_against_the_token() {
    let annotation = "x".repeat(1_000_000);
    let folder = refund::edited(&[("outcome.dmn.yaml", "Large refunds need a manager", &annotation)]);
    let server = Setup::new().workflows(folder.path()).start();
    let (path, body) = (path("refund"), refund_of(900).to_string());
    let head = format!("POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {ADMIN_TOKEN}\r\n");
    // The sockets' buffers take the first few answers on each connection.
    let requests = format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()).repeat(12);
    let stall = |_| {
        let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        stream.write_all(requests.as_bytes()).unwrap();
        stream
    };
    let _stalled: Vec<_> = (0..60).map(stall).collect();
    until("it is refused", || server.admin().post(&path, &body).text.contains("have not been read yet"));
}
