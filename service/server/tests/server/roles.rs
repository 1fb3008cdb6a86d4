//! A node's `decided_by`, and the tokens that act as it.

use serde_json::{Value, json};

use crate::harness::{Client, Database, Server, Setup, refund};
use crate::inbox::Visitor;
use crate::stored::released;

const ACCEPT: &str = r#"{"accept": true}"#;

fn acting(server: &Server, name: &str, roles: &[&str], acts_as: &[&str]) -> Client {
    server.issue(&json!({"name": name, "kind": "person", "roles": roles, "acts_as": acts_as}))
}

fn waiting(server: &Server, order: &str) -> String {
    let id = server.refund(order, 900, "broken");
    server.wait_for(&id, "awaiting_person");
    id
}

fn listed(client: &Client, query: &str) -> Vec<Value> {
    client.all(&format!("/api/v1/cases{query}")).into_iter().map(|case| case["id"].clone()).collect()
}

fn token_path(server: &Server, name: &str) -> String {
    let token = server.admin().all("/api/v1/tokens").into_iter().find(|token| token["name"] == name).unwrap();
    format!("/api/v1/tokens/{}", token["id"].as_str().unwrap())
}

fn patch(client: &Client, path: &str, body: &Value) -> crate::harness::Answer {
    client.send("PATCH", path, &[], body.to_string().as_bytes())
}

#[test]
fn another_role_neither_sees_nor_decides_a_case() {
    let server = Server::start();
    let id = waiting(&server, "A");
    let (case, page) = (format!("/api/v1/cases/{id}"), format!("/inbox/cases/{id}"));
    for acts_as in [&[][..], &["Hardship officer"], &["duty manager"]] {
        let other = acting(&server, "Hal", &["decide"], acts_as);
        let decision = other.post(&format!("{case}/decision"), ACCEPT);
        for refused in [other.get(&case), other.get(&format!("{case}/question")), decision] {
            assert!(refused.problem(403, "").contains("waits for `Duty manager`"));
        }
        assert_eq!(listed(&other, ""), [""; 0]);

        let visitor = Visitor::with_token(&server, &other.token);
        assert!(!visitor.get("/inbox").text.contains(&id));
        for refused in [visitor.get(&page), visitor.post(&page, &[], &[("action", "accept"), ("node", "outcome")])] {
            refused.expect(403);
            assert!(!refused.text.contains("in pieces"), "{}", refused.text);
        }
    }

    let reader = acting(&server, "Ray", &["read", "decide"], &["Hardship officer"]);
    reader.get(&format!("{case}/question")).expect(200);
    reader.post(&format!("{case}/decision"), ACCEPT).problem(403, "");
    let shown = Visitor::with_token(&server, &reader.token).get(&page).text;
    assert!(shown.contains("needs a token that acts as Duty manager") && !shown.contains("Accept the"), "{shown}");
    assert_eq!(server.case(&id)["state"], "awaiting_person");
}

#[test]
fn a_decider_sees_what_waits_for_them_and_what_they_decided() {
    let server = Server::start();
    let [by_ada, by_bo, open] = ["A", "B", "C"].map(|order| waiting(&server, order));
    let unasked = server.refund("D", 40, "broken");
    server.wait_for(&unasked, "terminal");
    let [ada, bo] = ["Ada", "Bo"].map(|name| acting(&server, name, &["decide"], &["Duty manager"]));
    ada.post(&format!("/api/v1/cases/{by_ada}/decision"), ACCEPT).expect(200);
    let overridden = json!({"outputs": {"action": "decline"}, "reason": "A private matter"});
    bo.post(&format!("/api/v1/cases/{by_bo}/decision"), &overridden).expect(200);

    assert_eq!(listed(&ada, ""), [by_ada.as_str(), open.as_str()]);
    assert_eq!(listed(&ada, "?state=terminal"), [by_ada.as_str()]);
    let visitor = Visitor::with_token(&server, &ada.token);
    for (id, status) in [(&by_ada, 200), (&open, 200), (&by_bo, 403), (&unasked, 403)] {
        ada.get(&format!("/api/v1/cases/{id}")).expect(status);
        visitor.get(&format!("/inbox/cases/{id}")).expect(status);
    }

    for id in [&by_bo, &unasked] {
        assert!(ada.get(&format!("/api/v1/cases/{id}/question")).problem(403, "").contains("you did not decide it"));
    }

    // Deciding late is no way to read the case.
    let late = visitor.post(&format!("/inbox/cases/{by_bo}"), &[], &[("action", "accept"), ("node", "outcome")]);
    let late_by_api = ada.post(&format!("/api/v1/cases/{by_bo}/decision"), ACCEPT);
    for late in [late, late_by_api] {
        late.expect(409);
        assert!(late.text.contains("Bo "), "{}", late.text);
        assert!(["private", "decline", "withhold"].iter().all(|word| !late.text.contains(word)), "{}", late.text);
    }
    let stranger = acting(&server, "Hal", &["decide"], &["Hardship officer"]);
    assert!(!stranger.post(&format!("/api/v1/cases/{by_bo}/decision"), ACCEPT).problem(403, "").contains("Bo"));
}

#[test]
fn deciding_one_node_does_not_open_the_question_of_the_next() {
    let server = Setup::new().workflows("../../tests/claims").start();
    let input = json!({"policy": {"travellers": 1, "plan": "basic"}, "letter": "Stolen"});
    let receipt = json!({"total": 250.5, "lines": []});
    let id = server.submit(
        "claims",
        &input,
        &json!({"reading": {"cause": "theft"}, "receipt": receipt, "outcome": {"reasons": ""}}),
    );
    let first = server.wait_for(&id, "awaiting_person");
    assert_eq!(json!([first["node"], first["role"]]), json!(["screening", null]));

    let (anyone, page) = (acting(&server, "Ann", &["decide"], &[]), format!("/inbox/cases/{id}"));
    let visitor = Visitor::with_token(&server, &anyone.token);
    visitor.post(&page, &[], &[("action", "accept"), ("confirm-1", "on"), ("node", "screening")]).expect(303);
    assert_eq!(anyone.get(&format!("/api/v1/cases/{id}")).expect(200)["role"], "Claims handler");
    let shown = visitor.get(&page);
    assert!(shown.status == 200 && !shown.text.contains("Recommendation"), "{}", shown.text);
    let next = json!({"node": "outcome", "accept": true, "confirm": ["amount"]});
    assert!(anyone.post(&format!("/api/v1/cases/{id}/decision"), &next).problem(403, "").contains("`Claims handler`"));
    assert!(!anyone.get(&format!("/api/v1/cases/{id}/question")).text.contains("250.5"));
}

#[test]
fn an_admin_finds_a_role_that_nobody_holds_and_gives_it_to_a_token() {
    let folder = refund::edited(&[("workflow.yaml", "decided_by: Duty manager", "decided_by: >\n      Duty manager")]);
    let mut server = Setup::new().workflows(&folder).start();
    let id = waiting(&server, "A");
    let ada = acting(&server, "Ada", &["decide"], &[]);
    acting(&server, "Ray", &["read"], &["Duty manager"]);
    let unheld = |server: &Server| (listed(&server.admin(), "?unheld=true"), server.metric("spine_cases_unheld"));
    assert_eq!(unheld(&server), (vec![json!(id)], 1));
    assert!(Visitor::new(&server, "Boss", &["admin"]).get("/inbox").text.contains("nobody holds this role"));
    server.restart();
    assert!(server.log().contains("no token acts as `Duty manager`"));

    let (ada, path) = (server.client(&ada.token), token_path(&server, "Ada"));
    let change = json!({"acts_as": [" Duty manager ", "Duty manager", "Auditor"]});
    patch(&ada, &path, &change).problem(403, "");
    assert_eq!(patch(&server.admin(), &path, &change).expect(200)["acts_as"], json!(["Auditor", "Duty manager"]));
    assert_eq!(unheld(&server), (vec![], 0));
    assert_eq!(listed(&ada, ""), [id.as_str()]);

    server.admin().delete(&path).expect(200);
    assert_eq!(unheld(&server).1, 1);
    assert_eq!(patch(&server.admin(), &path, &change).expect(409)["code"], "revoked");
}

#[test]
fn a_token_can_act_as_any_role_that_a_workflow_or_a_waiting_case_names() {
    let role = format!("Duty manager,\n{}", "or a deputy ".repeat(20).trim_end());
    let folder = refund::edited(&[("workflow.yaml", "Duty manager", &json!(role).to_string())]);
    let mut server = Setup::new().workflows(&folder).start();
    acting(&server, "Ada", &["decide"], &[&role]);
    let decision = format!("/api/v1/cases/{}/decision", waiting(&server, "A"));
    server.kill();

    let server = Setup::new().database(server.database.clone()).start();
    acting(&server, "Bo", &["decide"], &[&role]).post(&decision, ACCEPT).expect(200);
    let refusal = patch(&server.admin(), &token_path(&server, "Bo"), &json!({"acts_as": [role]}));
    assert!(refusal.problem(422, "/acts_as/0").contains("200 characters"));
}

#[test]
fn a_bad_acts_as_names_its_field_and_changes_nothing() {
    let server = Server::start();
    acting(&server, "Ada", &["decide"], &["Delegate"]);
    let (admin, path) = (server.admin(), token_path(&server, "Ada"));
    for (acts_as, field, why) in [
        (json!("Delegate"), "/acts_as", "expected"),
        (json!(["Delegate", 7]), "/acts_as/1", "expected"),
        (json!([" "]), "/acts_as/0", "1 to 200"),
        (json!(["Delegate", "a\u{0}b"]), "/acts_as/1", "control"),
        (json!(["x".repeat(201)]), "/acts_as/0", "1 to 200"),
        (json!(vec!["Delegate"; 65]), "/acts_as", "at most 64"),
    ] {
        assert!(patch(&admin, &path, &json!({"acts_as": acts_as})).problem(422, field).contains(why), "{acts_as}");
        let token = json!({"name": "Bo", "kind": "person", "roles": ["decide"], "acts_as": acts_as});
        admin.post("/api/v1/tokens", &token).problem(422, field);
    }
    patch(&admin, &path, &json!({})).problem(422, "/acts_as");
    patch(&admin, &path, &json!({"roles": ["admin"]})).problem(422, "/roles");
    patch(&admin, "/api/v1/tokens/none", &json!({"acts_as": []})).problem(404, "");
    let robot = json!({"name": "robot", "kind": "service", "roles": ["read"], "acts_as": ["Delegate"]});
    assert!(admin.post("/api/v1/tokens", &robot).problem(422, "/acts_as").contains("never decide"));
    admin.get("/api/v1/cases?unheld=yes").problem(422, "unheld");

    let [token] = &admin.all("/api/v1/tokens")[..] else { panic!("a refused token was stored") };
    assert_eq!(token["acts_as"], json!(["Delegate"]));
}

/// Nobody in the stored database has decided anything, so Di is added as the release would have stored her.
#[test]
fn a_released_token_keeps_what_it_decided_and_is_given_a_role() {
    let database = released(Database::fresh());
    database.execute(&format!(
        "INSERT INTO tokens (id, sha256, name, kind, roles, created_at) VALUES ('di', '{}', 'Di', 'person', 'decide', 0);
         INSERT INTO ledger_people (entry, person) VALUES (1, 'Di');
         INSERT INTO events (case_seq, at, state, note) VALUES (4, 0, 'running', '`first` was decided by Di')",
        spine_core::digest::sha256("secret")
    ));
    let ids = database.texts("SELECT id FROM cases ORDER BY seq");
    let [ended, waiting, _, under_way] = &ids[..] else { panic!("{ids:?}") };
    database.new_key("key");
    let server = Setup::new().database(database).arg("--ledger-key=key").start();
    let (di, decision) = (server.client("secret"), format!("/api/v1/cases/{waiting}/decision"));
    assert_eq!(listed(&di, ""), [ended.as_str(), under_way.as_str()]);
    assert!(di.post(&decision, ACCEPT).problem(403, "").contains("waits for `Duty manager`"));
    assert_eq!(listed(&server.admin(), "?unheld=true"), [waiting.as_str()]);

    patch(&server.admin(), &token_path(&server, "Di"), &json!({"acts_as": ["Duty manager"]})).expect(200);
    assert_eq!(di.post(&decision, ACCEPT).expect(200)["outcome"], "emit");
}
