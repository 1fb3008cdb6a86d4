//! The page of a case that has been decided, or superseded.

use super::{ACCEPT, OVERRIDE, REASON, Visitor, claim, claims, says, shows, words};
use crate::harness::{Server, Setup, refund};

#[test]
fn a_decided_case_shows_its_date_evidence_recommendation_decision_and_results() {
    let server = claims();
    let (id, ada) = (claim(&server, "delay", "Late by a day"), Visitor::new(&server, "Ada", &["decide"]));
    ada.overrides(&id, &[("output-1", "200")]);
    let ended: jiff::Timestamp = server.case(&id)["updated_at"].as_str().unwrap().parse().unwrap();
    let expected = [
        &format!("Issued on {}", ended.strftime("%-d %b %Y, %H:%M UTC")),
        "amount 200 changed 250.5",
        "Overridden by Ada : No wine",
        "paid 200",
        "letter fact Late by a day",
        "reading model-derived cause delay",
        "line 2 kind alcohol",
    ];
    for reader in [ada, Visitor::new(&server, "Bo", &["read"])] {
        says(&reader.case(&id), 200, &expected);
    }
}

#[test]
fn someone_who_only_decides_sees_no_more_afterwards_than_they_were_shown() {
    let edits = [("workflow.yaml", "sees: [order, letter, history]", "sees: [order, letter]")];
    let (folder, mut input) = (refund::edited(&edits), refund::input("A", 900));
    input["history"] = "Two complaints".into();
    let server = Setup::new().workflows(&folder).start();
    let id = server.submit("refund", &input, &refund::edges("broken"));
    server.wait_for(&id, "awaiting_person");
    let ada = Visitor::new(&server, "Ada", &["decide"]);
    let page = ada.overrides(&id, &[("output-0", "decline")]);
    says(&page, 200, &["Withheld", "Why: declined", "It arrived in pieces.", "action decline changed refer"]);
    assert!(!page.text.contains("Two complaints"));
    says(&Visitor::new(&server, "Bo", &["read"]).case(&id), 200, &["Results, which were not issued", "Two complaints"]);
}

#[test]
fn a_superseded_case_says_so_at_the_top_whether_it_has_ended_or_waits() {
    let server = Server::start();
    let ada = Visitor::new(&server, "Ada", &["decide", "read"]);
    let [issued, waiting, latest] =
        [(40, "terminal"), (900, "awaiting_person"), (50, "terminal")].map(|(total, state)| {
            let id = server.refund("A", total, "broken");
            server.wait_for(&id, state);
            id
        });
    let link = format!(r#"<a href="/inbox/cases/{latest}">See the case that supersedes it"#);
    for (id, then) in [(&issued, "Its results no longer stand."), (&waiting, "nothing that is decided here will be.")] {
        shows(&ada.case(id), 200, &link);
        says(&ada.case(id), 200, &[&format!("{id} This case is superseded."), then]);
        assert_eq!(server.case(id)["superseded_by"], *latest);
    }
    assert!(!words(&ada.case(&latest)).contains("superseded"));
    shows(&ada.case(&latest), 200, &format!("/inbox/cases/{issued}"));
    assert_eq!(words(&ada.get("/inbox/cases")).matches("superseded").count(), 2);

    says(
        &ada.decide(&waiting, &[OVERRIDE, REASON, ("output-1", "1")]),
        200,
        &["nothing is issued, since a later case"],
    );
    ada.decide(&waiting, &[ACCEPT]).expect(303);
    shows(&ada.case(&waiting), 200, &link);
    server.admin().post(&format!("/api/v1/cases/{waiting}/erase"), "{}").expect(200);
    shows(&ada.case(&waiting), 200, &link);
}

#[test]
fn results_that_are_not_the_ledgers_are_not_shown() {
    let server = Server::start();
    let id = server.refund("A", 40, "broken");
    server.wait_for(&id, "terminal");
    server.database.execute(r#"UPDATE cases SET record = REPLACE(record, '"amount":40', '"amount":4000')"#);
    says(&Visitor::new(&server, "Ada", &["read"]).case(&id), 500, &["The server failed"]);
    assert!(server.log().contains("does not replay"));
}
