//! Where records go, what they never hold, and that they replay alone.

use std::fs;

use crate::case::{ANSWER, Case, DRAFT, EDGES, KEY, RUN, assert_has};
use crate::mock::Mock;

#[test]
fn records_go_to_a_new_file_in_spine_runs() {
    let case = Case::new();
    for _ in 0..2 {
        let printed = case.spine(&["run policy -i policy/case/facts.json --format json", EDGES, DRAFT, ANSWER]);
        let path = printed.succeeded().json()["record"].as_str().unwrap().to_owned();
        assert!(path.starts_with(".spine/runs/"), "{path}");
        case.spine(&["replay", &path]).succeeded();
    }
    assert_eq!(fs::read_dir(case.path(".spine/runs")).unwrap().count(), 2);
}

#[test]
fn a_record_replays_to_the_same_output_after_its_policy_is_deleted() {
    let case = Case::new();
    case.script("reading", "cat ../case/reading.json");
    case.script("receipt", "cat ../case/receipt.json");
    let printed = case.spine(&[RUN, DRAFT, ANSWER]).succeeded().stdout;
    fs::remove_dir_all(case.path("policy")).unwrap();
    assert_eq!(case.spine(&["replay record.json --format json"]).exited(0, "replayed identically").stdout, printed);
}

#[test]
fn a_reindented_record_replays_from_standard_input() {
    let case = Case::new();
    case.spine(&[RUN, EDGES, DRAFT, ANSWER]).succeeded();
    let indented = case.read("record.json").replace(r#"},{""#, "},\r\n  {\"");
    assert_has(&case.piped(&["replay -"], &indented).succeeded().stdout, "status: completed");
}

#[test]
fn a_record_names_the_model_but_not_its_key() {
    let (case, model) = (Case::new().with("MODEL_KEY", KEY), Mock::model(r#"{"cause": "delay"}"#));
    case.model("reading", &model.url);
    let ran = case.spine(&[RUN, "--edge receipt=policy/case/receipt.json", DRAFT, ANSWER]).succeeded();
    assert_has(&model.received()[0].head, KEY);
    assert_eq!(case.entry("reading")["model"], "openai/small-2026");
    assert_eq!((&case.entry("reading")["supplied"], &case.entry("receipt")["supplied"]), (&false.into(), &true.into()));
    assert!(![case.read("record.json"), ran.stdout, ran.stderr].concat().contains(KEY));
}

#[test]
fn a_key_that_a_server_repeats_reaches_no_record() {
    let case = Case::new().with("MODEL_KEY", KEY);
    case.model("outcome", &Mock::answering(401, &format!(r#"{{"error": {{"message": "Wrong key: {KEY}"}}}}"#)).url);
    let ran = case.spine(&[RUN, EDGES, ANSWER]).exited(5, "Wrong key");
    assert!(![case.read("record.json"), ran.stdout, ran.stderr].concat().contains(KEY));
    case.assert_ended("agent-unreachable", "outcome");
}
