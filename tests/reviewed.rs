//! The `work_unit` clause, compiled and loaded, on the workflow in `tests/reviewed`.

use std::fs;

use spine_project::{Loader, check};
use spine_runtime::workflow::{AskAgent, Graph, Origin, Reply, Resumed, Status, Workflow};
use spine_runtime::{Error, ErrorKind, Record, Step, Timestamp, from_json, replay, testing};

mod policy {
    spine_runtime::include_tables!("tests/reviewed");
}

use policy::reviewed;

const FACTS: &str = include_str!("reviewed/case/facts.json");
const UPHELD: &str = include_str!("reviewed/case/review.json");
const NOW: Timestamp = Timestamp::UNIX_EPOCH;

fn compiled() -> reviewed::Step {
    reviewed::start(from_json(FACTS).unwrap(), NOW).unwrap()
}

fn loaded() -> Step {
    let workflow = Workflow::load("tests/reviewed/workflow.yaml").unwrap();
    workflow.start(workflow.read_facts(FACTS).unwrap(), NOW).unwrap()
}

fn held<G: Graph>(step: Step<G>) -> AskAgent<G> {
    let Step::Agent(ask) = step else { panic!("{step:?}") };
    assert_eq!(ask.requests().len(), 1, "there is nothing to review yet");
    let Ok(Step::Agent(ask)) = ask.answer(r#"{ "fault": "damaged" }"#, NOW) else { panic!() };
    ask
}

fn record<G: Graph>(step: Result<Step<G>, Error>) -> Record {
    match step {
        Ok(Step::Done(done)) => done.record(),
        Ok(Step::Person(ask)) => ask.park(),
        Ok(Step::Agent(ask)) => ask.park(),
        Err(error) => error.record().unwrap().clone(),
    }
}

#[test]
fn the_policy_tests_pass_and_reach_every_rule() {
    testing::workflow("tests/reviewed/workflow.test.yaml", reviewed::start).assert_complete();
}

#[test]
fn a_gated_answer_is_held_and_the_run_resumes_with_its_review() {
    let request = held(loaded()).request();
    let unit = request.work_unit.unwrap();
    assert_eq!((&*request.node, &*request.agent), ("reading_review", ""));
    assert_eq!(
        (&*unit.node, &*unit.producer, &*unit.work),
        ("reading", "agents/reader.yaml", r#"{"fault":"damaged"}"#)
    );
    assert_eq!((unit.terms.maximum_reviews(), &*unit.terms.reviewer_competency_names()[0]), (3, "checking"));

    let Ok(Resumed::Current(Step::Agent(ask))) = reviewed::resume(held(loaded()).park()) else { panic!() };
    let Ok(Step::Done(done)) = ask.answer(Reply::reviewed(UPHELD, "ab", "cd"), NOW) else { panic!() };
    assert_eq!(done.verdicts.outcome.outputs.action, reviewed::outcome::Action::Refund);
    let nodes = |record: &str| serde_json::from_str::<serde_json::Value>(record).unwrap()["nodes"].to_string();
    assert_eq!(nodes(done.record().as_json()), nodes(include_str!("stored/reviewed.record.json")));
}

#[test]
fn a_stored_record_replays_unless_its_review_was_changed() {
    let stored = include_str!("stored/reviewed.record.json");
    assert_eq!(replay(stored).unwrap().status(), Status::Completed);
    let changes = [
        (r#"{"answer":"yes""#, r#"{"answer":"no""#, Some("outcome")),
        (r#""confidence":0.97"#, r#""confidence":0.5"#, Some("reading_review")),
        (r#""chain_head":"cd""#, r#""chain_head":"ce""#, None),
    ];
    for (old, new, node) in changes {
        let error = replay(stored.replace(old, new)).unwrap_err();
        assert_eq!((error.kind(), error.node()), (ErrorKind::DamagedRecord, node), "{error}");
    }
}

#[test]
fn compiled_and_loaded_write_one_record_that_replays() {
    let halted = r#"{"answer": "no", "confidence": 0.55, "status": "halted"}"#;
    for (reply, status) in [
        (Reply::supplied(UPHELD), Status::Completed),
        (Reply::reviewed(halted, "ab", "cd"), Status::Waiting),
        (Reply::supplied("{}"), Status::Failed),
    ] {
        let written = record(held(compiled()).answer(reply.clone(), NOW));
        assert_eq!(written.as_json(), record(held(loaded()).answer(reply, NOW)).as_json());
        assert_eq!(replay(&written).unwrap().status(), status);
    }
    let Ok(Step::Person(ask)) = held(loaded()).answer(Reply::supplied(halted), NOW) else { panic!() };
    assert!(ask.inputs().iter().any(|shown| shown.name == "reading_review" && shown.origin == Origin::Review));
    assert!(ask.park().as_json().contains(r#""kind":"review","supplied":true"#));
}

#[test]
fn a_result_that_no_review_could_give_is_rejected() {
    let [maybe, weak, strong] =
        [("yes", "maybe"), ("0.97", "0.89"), ("resolved", "halted")].map(|(a, b)| UPHELD.replace(a, b));
    for (reply, saying) in [
        (Reply::from_model(UPHELD, "a/model", "00"), "must come from its work unit"),
        (Reply::from(UPHELD), "must come from its work unit"),
        (Reply::supplied(&maybe), "/answer"),
        (Reply::supplied(&weak), "/confidence: expected at least 0.9"),
        (Reply::supplied(&strong), "/confidence: expected less than 0.9"),
    ] {
        let error = held(compiled()).answer(reply, NOW).unwrap_err();
        assert_eq!((error.kind(), error.node()), (ErrorKind::GateRejected, Some("reading_review")));
        assert!(error.to_string().contains(saying), "{error}");
        assert_eq!(replay(error.record().unwrap()).unwrap().status(), Status::Failed);
    }
}

/// The code and the underlined text of each finding, after the workflow and its table are edited.
fn findings(edits: &[(&str, &str)]) -> Vec<(&'static str, String)> {
    let (folder, mut texts) = (tempfile::tempdir().unwrap(), Vec::new());
    fs::create_dir(folder.path().join("agents")).unwrap();
    for name in ["workflow.yaml", "outcome.dmn.yaml", "complaint.json", "reading.json", "agents/reader.yaml"] {
        let text = fs::read_to_string(format!("tests/reviewed/{name}")).unwrap();
        texts.push(edits.iter().fold(text, |text, (old, new)| text.replace(old, new)));
        fs::write(folder.path().join(name), &texts[texts.len() - 1]).unwrap();
    }
    let found = check(Loader::default(), &[folder.path().into()], &[]).diagnostics;
    let finding = |found: &spine_core::diagnostic::Diagnostic| {
        let text = &texts[usize::from(matches!(found.code.name(), "gap" | "dead-rule" | "model-verdict"))];
        (found.code.name(), text[found.span.start as usize..found.span.end as usize].to_owned())
    };
    found.iter().map(finding).collect()
}

#[test]
fn a_faulty_clause_is_reported_where_it_stands() {
    assert_eq!(findings(&[("reading_review", "check"), ("question:", "id: check\n      question:")]), []);
    for (old, new, code, underlined) in [
        ("minimum_reviews: 2", "minimum_reviews: 4", "invalid-value", "4"),
        ("minimum_reviews: 2", "minimum_reviews: -1", "invalid-value", "-1"),
        ("0.9", "95", "invalid-value", "95"),
        ("0.9", "95%", "invalid-value", "95%"),
        ("maximum_reviews", "maximum_review", "unknown-key", "maximum_review"),
        ("question:", "reviewers: [agents/reader.yaml]\n      question:", "invalid-value", "agents/reader.yaml"),
    ] {
        assert_eq!(findings(&[(old, new)]), [(code, underlined.to_owned())], "{new}");
    }
}

#[test]
fn a_review_must_be_read_is_proved_over_and_never_writes_an_output() {
    let unread = findings(&[
        ("reading_review.status", "'\"resolved\"'"),
        ("reading_review.answer", "'\"yes\"'"),
        ("type: string}", "type: string, values: [halted, resolved, yes, no, damaged, unwanted]}"),
    ]);
    assert!(unread.contains(&("missing-key", "work_unit".to_owned())), "{unread:?}");
    assert_eq!(findings(&[("  - {when: {status: halted}, then: {action: refer}}\n", "")])[0].0, "gap");
    let written = [
        ("outputs:", "outputs:\n  - {name: trust, type: number}"),
        ("then: {", "then: {trust: {expression: reading_review.confidence}, "),
    ];
    assert_eq!(findings(&written)[0].0, "model-verdict");
}
