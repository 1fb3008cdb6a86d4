//! Who gets in, for how long, and from where.

use serde_json::json;

use super::{Visitor, encoded, shows};
use crate::harness::{ADMIN_TOKEN, Server};

const ACCEPT: [(&str, &str); 2] = [("action", "accept"), ("node", "outcome")];

fn waiting(server: &Server) -> (String, String) {
    let id = server.refund("A", 900, "broken");
    server.wait_for(&id, "awaiting_person");
    (format!("/inbox/cases/{id}"), id)
}

#[test]
fn only_a_person_with_a_role_signs_in() {
    let server = Server::start();
    let refusals = [
        ("wrong".to_owned(), "not known"),
        (ADMIN_TOKEN.to_owned(), "belongs to a service"),
        (server.person("Ada", &["submit"]).token, "no role that opens the inbox"),
    ];
    for (token, why) in refusals {
        let answer = server.client("").send("POST", "/inbox/sign-in", &[], &encoded(&[("token", &token)]));
        shows(&answer, 403, why);
        assert_eq!(answer.header("set-cookie"), "");
    }
}

#[test]
fn signing_in_leads_back_to_the_case_and_never_off_the_site() {
    let server = Server::start();
    let ((path, _), stranger, token) = (waiting(&server), server.client(""), server.person("Ada", &["read"]).token);
    assert_eq!(stranger.get(&path).header("location"), format!("/inbox/sign-in?next={path}"));
    let search = "/inbox?q=a%26b&state=terminal";
    shows(&stranger.get(stranger.get(search).header("location")), 200, r#"value="/inbox?q=a%26b&amp;state=terminal""#);
    for (next, expected) in [
        (&*path, &*path),
        (search, search),
        ("/inbox?q=\r\nx: y", "/inbox"),
        ("/inboxes", "/inbox"),
        ("//example.invalid", "/inbox"),
        ("/inbox/..//example.invalid", "/inbox"),
    ] {
        let headers = [("origin", "https://spine.invalid"), ("sec-fetch-site", "same-origin")];
        let answer = stranger.send("POST", "/inbox/sign-in", &headers, &encoded(&[("token", &token), ("next", next)]));
        assert_eq!(answer.header("location"), expected);
        assert!(answer.header("set-cookie").ends_with("HttpOnly; SameSite=Lax; Secure"));
    }
}

#[test]
fn a_reader_sees_no_form_and_cannot_post_one() {
    let server = Server::start();
    let ((path, _), reader) = (waiting(&server), Visitor::new(&server, "Ada", &["read"]));
    shows(&reader.get(&path), 200, "Deciding it needs the role");
    shows(&reader.post(&path, &[], &ACCEPT), 403, "the role `decide`");
}

#[test]
fn a_post_from_another_site_or_sign_in_decides_nothing() {
    let server = Server::start();
    let ((path, id), [ada, bo]) =
        (waiting(&server), ["Ada", "Bo"].map(|name| Visitor::new(&server, name, &["decide"])));
    let token = encoded(&[("token", &server.person("Cy", &["decide"]).token)]);
    for header in [("sec-fetch-site", "same-site"), ("origin", "http://example.invalid"), ("origin", "null")] {
        shows(&ada.post(&path, &[header], &ACCEPT), 403, "another site");
        shows(&ada.client.send("POST", "/inbox/sign-in", &[header], &token), 403, "Another site");
    }
    for form_token in ["", &bo.form_token] {
        shows(&ada.decide(&id, &[ACCEPT[0], ("form_token", form_token)]), 403, "not from this sign-in");
    }
    assert_eq!(server.case(&id)["state"], "awaiting_person");
    ada.get("/api/v1/cases").expect(401);
    ada.post(&path, &[("origin", &server.url)], &ACCEPT).expect(303);
}

#[test]
fn a_session_ends_when_it_is_signed_out_revoked_or_old() {
    let server = Server::start();
    let issued =
        server.admin().post("/api/v1/tokens", &json!({"name": "Bo", "kind": "person", "roles": ["read"]})).json;
    let bo = Visitor::with_token(&server, issued["token"].as_str().unwrap());
    let [ada, cy] = ["Ada", "Cy"].map(|name| Visitor::new(&server, name, &["decide"]));
    let statuses = || [&ada, &bo, &cy].map(|person| person.get("/inbox").status);
    assert!(
        !server.database.texts("SELECT sha256 FROM inbox_sessions").iter().any(|stored| ada.cookie.contains(stored))
    );

    ada.post("/inbox/sign-out", &[], &[]).expect(303);
    assert_eq!(statuses(), [303, 200, 200]);
    server.admin().delete(&format!("/api/v1/tokens/{}", issued["id"].as_str().unwrap()));
    assert_eq!(statuses(), [303, 303, 200]);
    server.database.execute("UPDATE inbox_sessions SET expires_at = expires_at - 12 * 3600000");
    shows(&cy.post(&waiting(&server).0, &[], &ACCEPT), 403, "nothing was saved");
}
