//! What an override leads to, before it is final.

use std::fs;

use serde_json::json;

use super::{
    ACCEPT, OVERRIDE, REASON, Visitor, claim, claims, entry, hardship, hardships, pressed, says, shows, words,
};
use crate::harness::{Server, Setup, refund};

#[test]
fn an_override_is_shown_first_with_the_values_that_it_would_leave_behind() {
    let server = hardships();
    let (id, ada) = (hardship(&server, "A", "1"), Visitor::new(&server, "Ada", &["decide"]));
    shows(&ada.case(&id), 200, r#"name="output-2" value="920.50""#);
    let typed = [OVERRIDE, REASON, ("output-0", "\"decline\""), ("output-1", "6"), ("output-2", "920.50")];
    let preview = ada.decide(&id, &typed);
    let expected = [
        "action decline changed reduce months 6 not changed 6 repayment 920.50 not changed 920.50",
        "months is still 6 . The table gives 0 .",
        "The case then ends, and its results are issued.",
    ];
    says(&preview, 200, &expected);
    shows(&ada.press(&preview, "Change it"), 200, r#"value="&quot;decline&quot;" selected"#);

    let corrected = ada.press(&preview, "Use the table's values");
    says(&corrected, 200, &["months 0 changed 6", "Your reason: No wine"]);
    assert!(!words(&corrected).contains("is still"));
    assert_eq!(server.case(&id)["state"], "awaiting_person");
    ada.press(&corrected, "Record the override").expect(303);
    assert_eq!(entry(&server, &id, "outcome")["outputs"], json!({"action": "decline", "months": 0, "repayment": null}));
}

#[test]
fn only_what_was_shown_is_recorded() {
    let server = claims();
    let (id, ada) = (claim(&server, "delay", "Late"), Visitor::new(&server, "Ada", &["decide"]));
    let preview = ada.decide(&id, &[OVERRIDE, REASON, ("output-1", "200")]);
    says(&preview, 200, &["payment changed With your decision paid 200 If you accepted paid 250.5"]);
    let (_, fields) = pressed(&preview, "Record the override");
    let previewed = &fields.iter().find(|(name, _)| name == "previewed").unwrap().1;
    let other = ada.decide(&id, &[("action", "record"), ("previewed", previewed), REASON, ("output-1", "9000")]);
    says(&other, 200, &["Nothing is recorded yet", "With your decision paid 500"]);
    assert_eq!(server.case(&id)["state"], "awaiting_person");
}

#[test]
fn an_override_does_not_show_the_next_persons_question() {
    let server = claims();
    let (id, ada) = (claim(&server, "theft", "Stolen"), Visitor::new(&server, "Ada", &["decide"]));
    let preview = ada.decide(&id, &[("node", "screening"), OVERRIDE, REASON, ("output-0", "low")]);
    says(&preview, 200, &["What it leads to The case then waits for Claims handler at outcome."]);
}

#[test]
fn an_override_that_makes_a_later_table_fail_is_refused_and_a_failure_is_never_green() {
    let share = "\n  - {id: share, decision: share.dmn.yaml, inputs: [outcome, order]}\nlifecycle:";
    let folder = refund::edited(&[("workflow.yaml", "\nlifecycle:", share)]);
    let table = "id: share\nversion: 1\noutputs:\n  - {name: ratio, expression: order.total / (outcome.amount + order.total - 1400)}";
    fs::write(folder.path().join("share.dmn.yaml"), table).unwrap();
    let server = Setup::new().workflows(&folder).start();
    let ada = Visitor::new(&server, "Ada", &["decide"]);
    let [fine, failing] = [("A", 1000), ("B", 900)].map(|(order, total)| server.refund(order, total, "broken"));
    server.wait_for(&fine, "awaiting_person");
    server.wait_for(&failing, "awaiting_person");

    let refused = ada.decide(&fine, &[OVERRIDE, REASON, ("output-1", "400")]);
    says(&refused, 422, &["With these values the later table share cannot be calculated", "No wine"]);
    let by_api = json!({"outputs": {"amount": 400}, "reason": "No wine"});
    let answer = server.person("Bo", &["decide"]).post(&format!("/api/v1/cases/{fine}/decision"), &by_api);
    assert!(answer.problem(422, "/outputs").contains("zero"), "{answer:?}");
    assert_eq!(answer.json["node"], "share");
    assert_eq!(server.case(&fine)["state"], "awaiting_person");

    let accepted = ada.get(ada.decide(&failing, &[ACCEPT]).header("location"));
    says(&accepted, 200, &["The case has ended with nothing issued.", "Withheld", "zero", "Accepted by Ada"]);
    assert!(!accepted.text.contains("notice good"));
    assert_eq!(server.ending(&failing), "withhold: arithmetic");
    let again = ada.decide(&failing, &[ACCEPT]);
    assert!(again.header("location").ends_with("?decided=twice"), "{again:?}");
}

/// `second` asks a delegate, and comes before `share` and `half`. Only `share` reads the fact `salary`.
fn with_later_nodes() -> (Server, String) {
    let nodes = "
  - {id: second, decision: second.dmn.yaml, inputs: [outcome], requires_human: true, decided_by: Delegate}
  - {id: share, decision: share.dmn.yaml, inputs: [outcome, salary]}
  - {id: half, decision: half.dmn.yaml, inputs: [outcome]}
lifecycle:";
    let edits = [("\nlifecycle:", nodes), ("\nnodes:", "\n  salary: {schema: order.json}\nnodes:")];
    let folder = refund::edited(&edits.map(|(old, new)| ("workflow.yaml", old, new)));
    for (id, formula) in
        [("second", "outcome.amount + 7"), ("share", "salary.total / outcome.amount"), ("half", "outcome.amount / 2")]
    {
        let table = format!("id: {id}\nversion: 1\noutputs:\n  - {{name: sum, expression: {formula}}}");
        fs::write(folder.path().join(format!("{id}.dmn.yaml")), table).unwrap();
    }
    let server = Setup::new().workflows(&folder).start();
    let mut input = refund::input("A", 900);
    input["salary"] = json!({"id": "S", "total": 87_000});
    let id = server.submit("refund", &input, &refund::edges("broken"));
    server.wait_for(&id, "awaiting_person");
    (server, id)
}

#[test]
fn a_table_that_would_fail_after_another_persons_turn_is_seen_ahead() {
    let (server, id) = with_later_nodes();
    let by_api = json!({"node": "outcome", "outputs": {"amount": 0}, "reason": "No wine"});
    let answer = server.person("Bo", &["decide"]).post(&format!("/api/v1/cases/{id}/decision"), &by_api);
    let why = "with these values the later table `share` cannot be calculated, as happens with a division by zero: choose others";
    assert_eq!(answer.problem(422, "/outputs"), why);
    assert_eq!(server.case(&id)["node"], "outcome");
}

#[test]
fn later_verdicts_are_shown_only_as_far_as_the_person_may_see() {
    let (server, id) = with_later_nodes();
    let preview = |roles| Visitor::new(&server, "Ada", roles).decide(&id, &[OVERRIDE, REASON, ("output-1", "100")]);
    let half = "half changed With your decision sum 50 If you accepted sum 250";
    says(
        &preview(&["decide"]),
        200,
        &[&format!("What it leads to {half} The case then waits for Delegate at second.")],
    );
    says(&preview(&["decide", "read"]), 200, &[half, "share changed With your decision sum 870"]);
}

#[test]
fn a_case_that_has_gone_on_to_another_role_leaves_the_queue_and_can_still_be_found() {
    let (server, id) = with_later_nodes();
    let ada = server.issue(&json!({"name": "Ada", "kind": "person", "roles": ["decide"], "acts_as": ["Duty manager"]}));
    let visitor = Visitor::with_token(&server, &ada.token);
    says(&visitor.overrides(&id, &[("output-1", "100")]), 200, &["Waiting for a person : Delegate"]);
    says(&visitor.get("/inbox"), 200, &["No case is waiting."]);
    says(&visitor.get("/inbox/cases"), 200, &["Waits for Delegate"]);
    assert_eq!(ada.get("/api/v1/cases?state=awaiting_person").expect(200)["count"], 1);
}
