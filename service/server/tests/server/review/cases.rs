//! Cases of the workflow in `tests/reviewed`, reviewed by people and by agents.

use std::fs;

use serde_json::{Value, json};

use super::reviewed::{COMPLAINT, start, submit, unit_of};
use super::{Project, text};
use crate::harness::{Server, until};
use crate::inbox::Visitor;

fn answer(server: &Server, unit: &str, name: &str, answer: &str) -> Value {
    Project::of_cases(server.person(name, &["review"])).answer(unit, name, answer).json
}

/// The review's entry in the record, and the action.
fn outcome(server: &Server, id: &str) -> (Value, Value) {
    let nodes = server.record(id)["nodes"].clone();
    (nodes[1].clone(), nodes[2]["recommendation"]["action"].clone())
}

#[test]
fn a_case_waits_across_a_restart_for_people_in_the_inbox() {
    let (mut server, _folder) = start(&[], &[]);
    let id = submit(&server);
    let unit = unit_of(&server, &id);
    server.restart();
    assert_eq!(server.case(&id)["state"], "awaiting_review");

    let page = format!("/inbox/reviews/{unit}");
    let [ada, bo, cy] = ["Ada", "Bo", "Cy"].map(|name| Visitor::new(&server, name, &["review"]));
    assert!(ada.get("/inbox/reviews").text.contains(&page));
    let shown = ada.get(&page).text;
    for part in ["Does the complaint describe this fault?", "damaged", "The lid was &lt;b&gt;cracked"] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
    ada.post(&page, &[], &[("answer", "maybe")]).expect(422);
    ada.post(&page, &[("sec-fetch-site", "cross-site")], &[("answer", "no")]).expect(403);
    Visitor::new(&server, "Di", &["read"]).post(&page, &[], &[("answer", "no")]).expect(403);
    ada.post(&page, &[], &[("answer", "yes")]).expect(303);
    assert!(!ada.get("/inbox/reviews").text.contains(&page));
    bo.post(&page, &[], &[("answer", "yes")]).expect(303);
    cy.post(&page, &[], &[("answer", "no")]).expect(409);

    assert_eq!(server.case(&id)["outcome"], "emit");
    let ((review, action), project) = (outcome(&server, &id), Project::of_cases(server.admin()));
    assert_eq!(
        (&review["answer"], action),
        (&json!({"answer": "yes", "confidence": 0.927027, "status": "resolved"}), json!("refund"))
    );
    let family = project.get(&format!("work-units/{unit}")).expect(200);
    assert_eq!(
        json!([review["work_unit_sha256"], review["chain_head"], review["supplied"]]),
        json!([unit, family["head"], false])
    );
    for view in ["", "?bucket=weekly"] {
        let plots = cy.get(&format!("/inbox/competencies{view}")).text;
        assert_eq!((plots.matches("<svg").count(), plots.matches("<b>0.745</b>").count()), (3, 3), "{plots}");
        assert!(plots.contains("<bdi>Ada</bdi>") && plots.contains("<bdi>reviewed/agents/reader.yaml</bdi>"));
    }

    let other = Project::new(&server, "rival");
    let token =
        server.issue(&json!({"name": "Eve", "kind": "person", "roles": ["review"], "project": other.uuid})).token;
    let eve = Visitor::with_token(&server, &token);
    eve.get(&page).expect(404);
    assert!(!eve.get("/inbox/competencies").text.contains("<svg"));
}

#[test]
fn the_tables_decide_what_a_no_and_a_halt_mean() {
    let (server, _folder) = start(&[("confidence: 0.9", "confidence: 0.84")], &[]);
    let (rejected, halted) = (submit(&server), submit(&server));
    for (id, reviews) in
        [(&rejected, [("A", "no"), ("B", "no"), ("C", "no")]), (&halted, [("D", "yes"), ("E", "no"), ("F", "no")])]
    {
        let unit = unit_of(&server, id);
        reviews.iter().for_each(|(name, word)| _ = answer(&server, &unit, name, word));
    }
    assert_eq!(
        (&server.case(&rejected)["state"], outcome(&server, &rejected).1),
        (&json!("terminal"), json!("reread"))
    );
    assert_eq!(server.case(&halted)["state"], "awaiting_person");
    let page = Visitor::new(&server, "Ada", &["decide"]).get(&format!("/inbox/cases/{halted}")).text;
    assert!(page.contains("reading_review") && page.contains("review of a model"), "{page}");
}

#[cfg(unix)]
#[test]
fn agents_review_in_turn_and_one_that_fails_is_passed_over() {
    let yes = r#"cat > seen; echo '{"answer": "yes"}'"#;
    let reviewers =
        [("vague", r#"echo '{"answer": "perhaps"}'"#), ("first", yes), ("second", yes), ("spare", "touch called")];
    let (server, folder) = start(&[], &reviewers);
    let id = submit(&server);
    server.wait_for(&id, "terminal");
    assert_eq!(outcome(&server, &id).1, "refund");
    let seen = fs::read_to_string(folder.path().join("agents/seen")).unwrap();
    assert!(seen.contains(COMPLAINT) && seen.contains(r#""work":{"fault":"damaged"}"#), "{seen}");
    assert!(
        server.admin().get(&format!("/api/v1/cases/{id}/events")).text.contains("agents/vague.yaml is passed over")
    );
    until("no agent is due", || server.database.number("SELECT COUNT(due_at) FROM work_units") == 0);
    assert!(!folder.path().join("agents/called").exists());
}

#[cfg(unix)]
#[test]
fn people_take_over_when_the_agents_run_out() {
    let (server, _folder) = start(&[], &[("only", r#"echo '{"answer": "yes"}'"#)]);
    let id = submit(&server);
    let unit = unit_of(&server, &id);
    until("the agent has answered", || server.database.number("SELECT COUNT(*) FROM work_unit_links") == 2);
    assert_eq!(answer(&server, &unit, "Ada", "yes")["verdict"], "resolve");
    assert_eq!(server.case(&id)["state"], "terminal");
}

#[test]
fn a_unit_with_no_reviews_is_recorded_and_the_case_goes_on() {
    let (server, _folder) = start(&[("reviews: 2", "reviews: 0"), ("reviews: 3", "reviews: 0")], &[]);
    let id = submit(&server);
    server.wait_for(&id, "terminal");
    let (review, action) = outcome(&server, &id);
    assert_eq!(action, "refund");
    assert_eq!(
        Project::of_cases(server.admin()).audit(&format!("work-units/{}", text(&review["work_unit_sha256"])))["valid"],
        true
    );
}

#[test]
fn a_supplied_answer_is_reviewed_by_others_and_a_result_cannot_be_supplied() {
    let (server, _folder) = start(&[], &[]);
    let shop = server.service("shop", &["submit", "supply_edges", "review"]);
    let mut case = json!({"workflow": "reviewed", "input": {"complaint": ""}, "idempotency_key": "1"});
    case["edges"] = json!({"reading_review": {"answer": "yes", "confidence": 1, "status": "resolved"}});
    shop.post("/api/v1/cases", &case).problem(422, "/edges/reading_review");
    case["edges"] = json!({"reading": {"fault": "damaged"}});
    let id = text(&shop.post("/api/v1/cases", &case).expect(201)["id"]);
    let (unit, shop) = (unit_of(&server, &id), Project::of_cases(shop));
    assert_eq!(shop.answer(&unit, "shop", "yes").expect(403)["code"], "own-work");
    assert_eq!(shop.answer(&unit, "Ada", "yes").expect(403)["code"], "forbidden");

    server.admin().post(&format!("/api/v1/cases/{id}/cancel"), &json!({})).expect(200);
    assert_eq!(server.record(&id)["error"]["node"], "reading_review");
    assert_eq!((&answer(&server, &unit, "Ada", "yes")["code"], shop.all("work-units").len()), (&json!("closed"), 0));
    assert_eq!(shop.audit(&format!("work-units/{unit}"))["valid"], true);
}

#[test]
fn a_token_without_a_project_sees_only_that_of_cases() {
    let (server, _folder) = start(&[], &[]);
    let other = Project::new(&server, "rival");
    server.service("shop", &["review"]).get(&other.path("work-units")).expect(404);
    let token = json!({"name": "Eve", "kind": "person", "roles": ["review"], "project": "rival"});
    server.admin().post("/api/v1/tokens", &token).problem(422, "/project");
}

#[test]
fn a_unit_that_is_cut_off_from_its_case_does_not_verify() {
    let (server, _folder) = start(&[], &[]);
    let unit = format!("work-units/{}", unit_of(&server, &submit(&server)));
    for (change, reason) in [("state = 'abandoned'", "stored state"), ("case_id = NULL", "opened for the case")] {
        server.database.execute(&format!("UPDATE work_units SET {change}"));
        assert!(text(&Project::of_cases(server.admin()).audit(&unit)["reason"]).contains(reason), "{change}");
    }
}

#[cfg(unix)]
#[test]
fn a_broken_chain_passes_its_reviewer_over_or_ends_its_producers_case() {
    let yes = r#"echo '{"answer": "yes"}'"#;
    let (server, _folder) = start(&[], &[("first", yes), ("second", yes), ("third", yes)]);
    server.wait_for(&submit(&server), "terminal");
    let spoil = |name: &str| {
        let agent = Project::of_cases(server.admin()).agent(&format!("reviewed/agents/{name}.yaml"));
        let of_agent = format!("agent_seq = (SELECT seq FROM agents WHERE sha256 = '{agent}')");
        server.database.execute(&format!("UPDATE adjustments SET body = '' WHERE {of_agent}"));
    };
    spoil("first");
    let id = submit(&server);
    assert_eq!(server.ending(&id), "emit");
    assert!(server.admin().get(&format!("/api/v1/cases/{id}/events")).text.contains("first.yaml is passed over"));

    spoil("reader");
    let id = submit(&server);
    assert_eq!(server.ending(&id), "failed_infra: chain-broken");
    assert_eq!(server.record(&id)["nodes"][0]["answer"], json!({"fault": "damaged"}));
}

#[test]
fn a_case_does_not_wait_for_ever_on_a_unit_that_is_broken() {
    let (server, _folder) = start(&[], &[]);
    let (id, project) = (submit(&server), Project::of_cases(server.admin()));
    let unit = unit_of(&server, &id);
    server.database.execute("UPDATE work_unit_links SET body = ''");
    let refused = project.post(&format!("work-units/{unit}/answers"), &json!({"answer": "yes"}));
    assert_eq!(refused.expect(409)["code"], "chain-broken");
    assert_eq!(server.ending(&id), "failed_infra: chain-broken");
}
