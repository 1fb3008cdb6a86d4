//! What was typed outlasts a sign-in that has ended and a database that fails. No trouble is told as JSON.

use serde_json::json;

use super::{OVERRIDE, Visitor, encoded, hardship, hardships, pressed, says, shows};
use crate::harness::Server;

const TYPED: [(&str, &str); 4] = [OVERRIDE, ("node", "outcome"), ("output-1", "2"), ("reason", "Two & <no> more")];
const REASON_AS_HTML: &str = "Two &amp; &lt;no&gt; more";

#[test]
fn the_form_comes_back_after_signing_in_again_and_decides_nothing() {
    let server = hardships();
    let (id, ada) = (hardship(&server, "A", "1"), Visitor::new(&server, "Ada", &["decide"]));
    let path = format!("/inbox/cases/{id}");
    let preview = ada.post(&path, &[], &TYPED);
    server.database.execute("UPDATE inbox_sessions SET expires_at = 0");
    let mut page = ada.press(&preview, "Record the override");
    shows(&page, 403, REASON_AS_HTML);

    for token in ["mistyped", &server.person("Ada", &["decide"]).token] {
        let (action, fields) = pressed(&page, "Sign in");
        let fields = fields.iter().map(|(name, value)| (&**name, &**value)).chain([("token", token)]);
        page = ada.client.send("POST", &action, &[], &encoded(&Vec::from_iter(fields)));
    }
    shows(&page, 403, &format!("{REASON_AS_HTML}</textarea>"));
    shows(&page, 403, r#"name="output-1" value="2""#);
    assert!(page.header("set-cookie").starts_with("spine_session="));
    assert_eq!(server.case(&id)["state"], "awaiting_person");

    let forged = ada.post(&path, &[("sec-fetch-site", "cross-site")], &TYPED);
    assert!(!forged.text.contains("Two"), "{}", forged.text);
    let stale =
        Visitor::new(&server, "Ada", &["decide"]).post(&path, &[], &[&TYPED[..], &[("form_token", "old")]].concat());
    shows(&stale, 403, &format!("{REASON_AS_HTML}</textarea>"));
}

#[test]
fn what_was_typed_can_be_sent_again_once_the_database_is_back() {
    let server = hardships();
    let ada = Visitor::new(&server, "Ada", &["decide"]);
    // Without the first no session is found, and without the second no decision is stored.
    for table in ["inbox_sessions", "ledger_people"] {
        let id = hardship(&server, "A", "1");
        let preview = ada.decide(&id, &TYPED);
        server.database.execute(&format!("ALTER TABLE {table} RENAME TO away"));
        let failed = ada.press(&preview, "Record the override");
        shows(&failed, 500, REASON_AS_HTML);
        server.database.execute(&format!("ALTER TABLE away RENAME TO {table}"));
        let recorded = ada.press(&failed, "Send it again");
        says(&ada.get(recorded.header("location")), 200, &["Overridden by Ada : Two & <no> more"]);
    }
}

#[test]
fn every_refusal_in_the_inbox_is_a_page() {
    let server = Server::start();
    let ada = Visitor::new(&server, "Ada", &["decide"]);
    for (answer, status, text) in [
        (ada.get("/inbox/nowhere"), 404, "There is no such page."),
        (ada.get("/inbox/cases/unknown"), 404, "There is no such case."),
        (ada.get("/inbox/sign-out"), 405, "This route takes POST."),
        (ada.get("/inbox?q=%00"), 422, "it holds a null character"),
    ] {
        assert!(answer.header("content-type").starts_with("text/html"), "{answer:?}");
        says(&answer, status, &[text]);
    }
}

#[test]
fn every_page_says_that_the_kill_switch_is_engaged() {
    let server = hardships();
    let (id, ada) = (hardship(&server, "A", "1"), Visitor::new(&server, "Ada", &["decide", "read"]));
    let set =
        |engaged| server.admin().put("/api/v1/kill-switch", &json!({"engaged": engaged, "reason": "Wrong rates"}));
    set(true).expect(200);
    for (page, status) in [(ada.get("/inbox"), 200), (ada.case(&id), 200), (ada.decide(&id, &TYPED), 409)] {
        says(&page, status, &["The kill switch is engaged.", "admin engaged it on", "Wrong rates"]);
    }
    set(false).expect(200);
    assert!(!ada.get("/inbox").text.contains("kill switch"));
}
