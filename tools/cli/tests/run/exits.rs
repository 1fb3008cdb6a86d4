//! Each exit code, the node that it names, and the record that it leaves.

use serde_json::json;

use crate::case::{ANSWER, Case, DRAFT, EDGES, RUN, assert_has};

#[test]
fn a_completed_run_prints_its_verdicts_and_flags_an_override() {
    let case = Case::new();
    let printed = case.spine(&[RUN, EDGES, DRAFT, ANSWER]).succeeded().json();
    assert_eq!((&printed["status"], &printed["record"]), (&json!("completed"), &json!("record.json")));
    assert_eq!(printed["verdicts"]["outcome"]["outputs"], json!({"action": "pay", "amount": 200, "basis": "receipt"}));
    let text = case.spine(&["run policy -i policy/case/facts.json", EDGES, DRAFT, ANSWER]).succeeded().stdout;
    assert_has(&text, "OVERRIDE by Handler 7: The wine is not covered");
    assert_has(&text, "payment: paid = 166.66666666666666666666666667\n");
}

#[test]
fn a_record_that_cannot_be_written_is_1_with_no_verdict() {
    let case = Case::new();
    // The place is taken while the run is under way, after it was checked.
    case.script("outcome", "mkdir ../../record.json; cat ../case/draft.json");
    let ran = case.spine(&[RUN, EDGES, ANSWER]).exited(1, "cannot write the record to record.json");
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_decision_that_the_node_forbids_is_2() {
    let case = Case::new();
    case.edit("policy/case/override.json", r#""amount": 200"#, r#""amount": 200, "basis": "pity""#);
    case.spine(&[RUN, EDGES, DRAFT, ANSWER]).exited(2, "node `outcome`: `basis` is not in `may_override`");
    case.assert_ended("invalid-decision", "outcome");
}

#[test]
fn a_division_by_zero_is_3() {
    let case = Case::new();
    case.edit("policy/case/facts.json", r#""travellers": 3"#, r#""travellers": 0"#);
    case.spine(&[RUN, EDGES, DRAFT, ANSWER]).exited(3, "error[arithmetic]: node `cover`");
    case.assert_ended("arithmetic", "cover");
}

#[test]
fn no_match_is_3() {
    let case = Case::new();
    case.edit("policy/tables/cover.dmn.yaml", "  - {when: {plan: basic}", "  # {when: {plan: basic}");
    case.edit("policy/tables/cover.dmn.yaml", "rules:", "allow: [gap]\nrules:");
    case.edit(
        "policy/tables/cover.dmn.yaml",
        "tier, schema: ../schemas/letter.json",
        "tier, type: string, values: [low, high]",
    );
    case.spine(&[RUN, EDGES, DRAFT, ANSWER]).exited(3, "error[no-match]: node `cover`");
    case.assert_ended("no-match", "cover");
}

#[test]
fn a_unique_clash_is_3() {
    let case = Case::new();
    case.edit("policy/tables/cover.dmn.yaml", "[full]", "[full, basic]");
    case.edit("policy/tables/cover.dmn.yaml", "rules:", "allow: [overlap]\nrules:");
    case.spine(&[RUN, EDGES, DRAFT, ANSWER]).exited(3, "error[multiple-match]: node `cover`");
    case.assert_ended("multiple-match", "cover");
}

#[test]
fn a_stored_answer_that_does_not_fit_its_gate_is_4() {
    let case = Case::new();
    case.write("policy/case/reading.json", r#"{"cause": "boredom"}"#);
    let ran = case.spine(&[RUN, EDGES, DRAFT, ANSWER]).exited(4, "error[gate-rejected]: node `reading`");
    assert_has(&ran.stderr, "/cause");
    case.assert_ended("gate-rejected", "reading");
}

#[test]
fn prose_is_4_and_no_table_runs() {
    let case = Case::new();
    case.script("reading", r#"echo 'Certainly! The answer is {"cause": "delay"}.'"#);
    case.script("receipt", "cat ../case/receipt.json");
    let printed = case.spine(&[RUN, DRAFT, ANSWER]).exited(4, "error[gate-rejected]: node `reading`").json();
    assert_eq!((&printed["status"], &printed["verdicts"]), (&json!("failed"), &json!({})));
    assert!(case.entry("cover").is_null());
    case.assert_ended("gate-rejected", "reading");
}

#[test]
fn an_agent_that_fails_is_5_and_the_other_answers_are_kept() {
    let case = Case::new();
    case.script("reading", "cat ../case/reading.json");
    case.script("receipt", "echo 'out of paper' >&2; exit 3");
    let ran = case.spine(&[RUN, DRAFT, ANSWER]).exited(5, "error[agent-unreachable]: node `receipt`");
    assert_has(&ran.stderr, "out of paper");
    assert_eq!(case.entry("reading")["answer"], json!({"cause": "delay"}));
    case.assert_ended("agent-unreachable", "receipt");
}

#[test]
fn nobody_to_ask_is_6() {
    let case = Case::new();
    let ran = case.spine(&[RUN, EDGES, DRAFT]).exited(6, "error[no-determination]: node `outcome`");
    assert_has(&ran.stderr, "pass `--answer outcome=FILE`");
    assert!(case.entry("outcome")["outputs"].is_null());
    case.assert_ended("no-determination", "outcome");
}

#[test]
fn a_changed_verdict_is_7() {
    let case = Case::new();
    case.spine(&[RUN, EDGES, DRAFT, ANSWER]).succeeded();
    case.edit("record.json", r#""score":7"#, r#""score":8"#);
    let ran = case.spine(&["replay record.json"]).exited(7, "error[damaged-record]: node `screening`: `outputs`");
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_truncated_record_is_7_and_a_missing_one_is_2() {
    let case = Case::new();
    case.spine(&["replay record.json"]).exited(2, "cannot read record.json");
    case.spine(&[RUN, EDGES, DRAFT, ANSWER]).succeeded();
    case.write("record.json", &case.read("record.json")[..900]);
    case.spine(&["replay record.json"]).exited(7, "error[damaged-record]");
}
