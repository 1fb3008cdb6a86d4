//! Who may call what.

use serde_json::json;

use crate::harness::{ADMIN_TOKEN, Server, refund};

#[test]
fn every_route_but_health_needs_a_token() {
    let server = Server::start();
    let document = server.admin().get("/api/v1/openapi.json").expect(200);
    let mut refused = 0;
    for (path, methods) in document["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            for token in ["", "spine_wrong"] {
                let answer = server.client(token).send(&method.to_uppercase(), &path.replace(['{', '}'], ""), &[], b"");
                if path.ends_with("/health") {
                    assert_eq!(answer.expect(200), json!({"status": "ok"}));
                } else {
                    answer.problem(401, "");
                    assert_eq!(answer.header("www-authenticate"), "Bearer");
                    refused += 1;
                }
            }
        }
    }
    assert!(refused >= 38, "only {refused} were tried");
}

#[test]
fn a_token_is_stored_hashed_and_works_until_it_is_revoked() {
    let server = Server::start();
    let shop = server.service("shop", &["read"]);
    shop.get("/api/v1/cases").expect(200);
    let listed = server.admin().get("/api/v1/tokens");
    assert!(!listed.text.contains(&shop.token));
    let stored = server.database.texts("SELECT id || sha256 || name || kind || roles FROM tokens").concat();
    assert!(stored.contains(&spine_core::digest::sha256(&shop.token)));
    assert!(!stored.contains(&shop.token) && !stored.contains(ADMIN_TOKEN));

    let id = listed.json["items"][0]["id"].as_str().unwrap();
    assert!(server.admin().delete(&format!("/api/v1/tokens/{id}")).expect(200)["revoked_at"].is_string());
    assert!(shop.get("/api/v1/cases").problem(401, "").contains("revoked"));
    server.admin().delete("/api/v1/tokens/none").problem(404, "");
}

#[test]
fn each_role_opens_only_its_own_routes() {
    let server = Server::start();
    let (shop, other) = (server.service("shop", &["submit"]), server.service("other", &["submit"]));
    let mut case = json!({"workflow": "refund", "input": refund::input("A", 900), "idempotency_key": "1"});
    case["edges"] = refund::edges("broken");
    assert!(shop.post("/api/v1/cases", &case).problem(403, "/edges").contains("`supply_edges`"));
    let shop = server.service("shop", &["submit", "supply_edges"]);
    let id = shop.post("/api/v1/cases", &case).expect(201)["id"].as_str().unwrap().to_owned();
    server.wait_for(&id, "awaiting_person");

    shop.get(&format!("/api/v1/cases/{id}")).expect(200);
    for route in ["", "/events", "/record", "/question"] {
        assert!(other.get(&format!("/api/v1/cases/{id}{route}")).problem(403, "").contains("`read`"));
    }
    assert!(other.post(&format!("/api/v1/cases/{id}/cancel"), "").problem(403, "").contains("`operate`"));
    assert!(shop.get("/api/v1/cases").problem(403, "").contains("`read`"));
    assert!(shop.put("/api/v1/kill-switch", &json!({"engaged": true})).problem(403, "").contains("`operate`"));
    assert!(shop.get("/api/v1/tokens").problem(403, "").contains("`admin`"));
    assert!(server.person("Ada", &["read"]).post("/api/v1/cases", &case).problem(403, "").contains("`submit`"));
    assert_eq!(shop.post(&format!("/api/v1/cases/{id}/cancel"), "").expect(200)["outcome"], "cancelled");
}

#[test]
fn a_service_can_never_decide() {
    let server = Server::start();
    let robot = json!({"name": "robot", "kind": "service", "roles": ["read", "decide"]});
    assert!(server.admin().post("/api/v1/tokens", &robot).problem(422, "/roles/1").contains("never decide"));

    let id = server.refund("A", 900, "broken");
    server.wait_for(&id, "awaiting_person");
    let (route, accept) = (format!("/api/v1/cases/{id}/decision"), json!({"accept": true}));
    let robot = server.service("robot", &["admin"]);
    server.database.execute("UPDATE tokens SET roles = 'admin decide'");
    for service in [server.admin(), robot] {
        assert!(service.post(&route, &accept).problem(403, "").contains("never decide"));
    }
    assert!(server.person("Ada", &["admin"]).post(&route, &accept).problem(403, "").contains("`decide`"));
    assert_eq!(server.case(&id)["state"], "awaiting_person");
}

#[test]
fn a_bad_token_request_names_its_field() {
    let server = Server::start();
    for (field, value) in [
        ("name", json!(" ")),
        ("name", json!("admin")),
        ("name", json!("Ada\u{1b}[2J")),
        ("kind", json!("robot")),
        ("roles", json!([])),
        ("roles", json!("read")),
        ("role", json!("read")),
    ] {
        let mut token = json!({"name": "Ada", "kind": "person", "roles": ["read"]});
        token[field] = value;
        server.admin().post("/api/v1/tokens", &token).problem(422, &format!("/{field}"));
    }
    assert_eq!(server.database.number("SELECT COUNT(*) FROM tokens"), 0);
}
