//! What an override leads to, before it is final.

use std::fs;

use serde_json::json;

use super::{
    ACCEPT, OVERRIDE, REASON, Visitor, claim, claims, entry, hardship, hardships, pressed, says, shows, words,
};
use crate::harness::{Setup, refund};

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
    says(&refused, 422, &["With these values share fails, so choose others", "No wine"]);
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
