//! Requests that are refused, and servers that will not start.

use serde_json::{Value, json};

use crate::harness::{Database, Server, Setup, refund};

#[test]
fn a_bad_case_names_its_field_and_stores_nothing() {
    let server = Server::start();
    let good = json!({"workflow": "refund", "input": refund::input("A", 40), "edges": refund::edges("broken"), "idempotency_key": "k"});
    for (pointer, value, says) in [
        ("/workflow", json!("refnud"), "did you mean `refund`?"),
        ("/workflow", json!(7), "expected a string"),
        ("/idempotency_key", Value::Null, "is required"),
        ("/idempotency_key", json!("k".repeat(201)), "1 to 200"),
        ("/idempotency_key", json!("a\0b"), "control characters"),
        ("/input", Value::Null, "must be an object"),
        ("/input/order/total", json!("40"), "expected a number"),
        ("/input/order/total", json!(-1), "-1"),
        ("/edges", json!([]), "must be an object"),
        ("/edges/outcome", json!({"action": "pay"}), "`reading`, `tone`"),
        ("/webhook", json!("anywhere"), "unknown key"),
    ] {
        let (mut case, (parent, key)) = (good.clone(), pointer.rsplit_once('/').unwrap());
        case.pointer_mut(parent).unwrap()[key] = value;
        let detail = server.admin().post("/api/v1/cases", &case).problem(422, pointer);
        assert!(detail.contains(says), "{pointer}: {detail}");
    }
    let twice = good.to_string().replace(r#""total":40"#, r#""total":40,"total":4000"#);
    server.admin().post("/api/v1/cases", &twice).problem(422, "/input/order/total");
    for (body, status, says) in [
        (&b"{\"workflow\":\n 'refund'}"[..], 400, "line 2, column 2"),
        (b"{\"workflow\": \"caf\xe9\"}", 400, "byte 18 cannot be read: send UTF-8"),
        (b"\xef\xbb\xbf{}", 400, "no byte order mark"),
        (b"{\0}\0", 400, "not UTF-8 at line 1, column 2"),
        (b"[]", 422, "expected an object"),
        (&[b'['; 100_000], 400, "64"),
        (&vec![b' '; 3 << 20], 413, "1048576 bytes"),
    ] {
        let detail = server.admin().send("POST", "/api/v1/cases", &[], body).problem(status, "");
        assert!(detail.contains(says), "{detail}");
    }
    assert_eq!(server.database.number("SELECT (SELECT COUNT(*) FROM cases) + (SELECT COUNT(*) FROM events)"), 0);
}

#[test]
fn a_bad_address_is_a_problem_too() {
    let server = Server::start();
    for (path, status, field) in [
        ("/api/v1/cases?limit=0", 422, "limit"),
        ("/api/v1/cases?after=x", 422, "after"),
        ("/api/v1/cases?state=done", 422, "state"),
        ("/api/v1/cases?outcom=withhold", 422, "outcom"),
        ("/api/v1/cases?outcome=emit&outcome=held", 422, "outcome"),
        ("/api/v1/cases/a%00b", 422, "id"),
        ("/api/v1/cases/%FF", 404, ""),
        ("/api/v2/cases", 404, ""),
    ] {
        server.admin().get(path).problem(status, field);
    }
    let answer = server.admin().delete("/api/v1/cases");
    assert_eq!((answer.status, answer.header("allow")), (405, "POST, GET"));
}

#[test]
fn a_token_that_calls_too_often_holds_no_other_back() {
    let server = Setup::new().config("limits: {requests_per_second: 1}").start();
    let eager = server.service("eager", &["read"]);
    let refused = (0..50).map(|_| eager.get("/api/v1/cases")).find(|answer| answer.status != 200).unwrap();
    assert_eq!(refused.expect(429)["code"], "rate-limited");
    crate::harness::until("the admin may call", || server.admin().get("/api/v1/cases").status == 200);
}

#[track_caller]
fn refusal(setup: Setup, code: i32) -> String {
    let Err((exit, log)) = setup.try_start() else { panic!("it started") };
    assert_eq!(exit, Some(code), "{log}");
    log
}

#[test]
fn a_fault_in_a_file_stops_the_start_and_says_where() {
    for (file, old, new, says, at) in [
        ("outcome.dmn.yaml", "{angry: false}", "{angry: false, total: 1}", "error[gap]", "outcome.dmn.yaml:11:1"),
        ("workflow.yaml", "then: abstain", "then: abstian", "did you mean `abstain`?", "workflow.yaml:23:54"),
        ("workflow.yaml", "action: hold}", "action: hodl}", "hold", "workflow.yaml:24:"),
        (
            "workflow.yaml",
            "{node: outcome, when: {action: hold",
            "{node: tone, when: {action: hold",
            "model-verdict",
            "workflow.yaml:24:14",
        ),
        ("workflow.yaml", "[order.id]", "[order]", "a single value", "workflow.yaml:20:9"),
        ("workflow.yaml", "[order.id]", "[reading.cause]", "there is no fact", "workflow.yaml:20:9"),
        (
            "workflow.yaml",
            "lifecycle:",
            "lifecycle:\n  tier: exceptoin",
            "did you mean `exception`?",
            "workflow.yaml:1:7",
        ),
        ("reader.yaml", "1000", "lots", "a count of tokens", "reader.yaml:4:15"),
    ] {
        let log = refusal(Setup::new().workflows(refund::edited(&[(file, old, new)]).path()), 2);
        assert!(log.contains(says) && log.contains(at), "{new}:\n{log}");
    }
    for (config, says) in
        [("tiers: {standard: {lease: 30}}", "yaml:1:27"), ("limits: {qeue: 5}", "did you mean `queue`?")]
    {
        let log = refusal(Setup::new().config(config), 2);
        assert!(log.contains(says), "{log}");
    }
}

#[test]
fn the_manuals_configuration_loads_even_if_it_is_commented_out() {
    let manual = include_str!("../../../../docs/server.md");
    let config = manual
        .split("```yaml")
        .map(|rest| rest.split("```").next().unwrap())
        .find(|block| block.contains("tiers:"))
        .unwrap();
    for config in [config.to_owned(), config.replace('\n', "\n# ")] {
        let server = Setup::new().config(&config).start();
        server.wait_for(&server.refund("A", 40, "broken"), "terminal");
        assert_eq!(server.database.texts("SELECT lease FROM cases WHERE deadline - created_at = 3600000"), ["10000"]);
    }
}

#[test]
fn an_allowed_gap_withholds() {
    let gappy = refund::edited(&[("outcome.dmn.yaml", "{angry: false}", "{angry: false, total: 1}")]);
    let server = Setup::new().workflows(gappy.path()).arg("--allow=gap").start();
    assert_eq!(server.ending(&server.refund("A", 40, "broken")), "withhold: no-match");
}

#[test]
fn a_bad_option_stops_the_start_and_shows_no_secret() {
    for (name, value, code, says) in [
        ("SPINE_DATABASE_URL", "mysql://spine:hunter2@127.0.0.1/spine", 2, "`postgres://`"),
        ("SPINE_DATABASE_URL", "postgres://spine:hunter2@127.0.0.1/spine?colour=red", 2, "colour"),
        ("SPINE_DATABASE_URL", "sqlite::memory:", 2, "must outlive"),
        ("SPINE_DATABASE_URL", "absent/spine.db", 1, "cannot open absent/spine.db"),
        ("SPINE_WEBHOOK_URL", "hunter2", 2, "not an http or https URL"),
    ] {
        let log = refusal(Setup::new().env(name, value), code);
        assert!(log.contains(says) && !log.contains("hunter2"), "{log}");
    }
    let receiver = crate::harness::Mock::new(|_| None);
    assert!(refusal(Setup::new().env("SPINE_WEBHOOK_URL", &receiver.url), 2).contains("set SPINE_WEBHOOK_SECRET"));
}

#[test]
fn a_database_that_this_version_cannot_read_is_left_alone() {
    let mut server = Server::start();
    server.database.execute("INSERT INTO migrations VALUES ('9999_later', 0)");
    server.kill();
    assert!(refusal(server.setup.clone(), 1).contains("a later spine-server has migrated it (`9999_later`)"));

    let (database, text) = (std::sync::Arc::new(Database::sqlite()), "order,total\n".repeat(100));
    std::fs::write(database.file(), &text).unwrap();
    assert!(refusal(Setup::new().database(database.clone()), 1).contains("not a database"));
    assert_eq!(std::fs::read_to_string(database.file()).unwrap(), text);
}
