//! Policies with libraries, dated values and nodes that may be skipped, compiled as a service would have them.

use spine_runtime::workflow::{Graph, Reply, Resumed, Workflow};
use spine_runtime::{Decimal, Decision, Record, Step, Timestamp, from_json, replay};

mod policy {
    spine_runtime::include_tables!("tests/allowance");
}

mod kinds {
    spine_runtime::include_tables!("tests/optional");
}

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

fn facts(month: &str, born: &str, income: u32, stub: &str) -> String {
    format!(r#"{{"claim": {{"month": "{month}", "born": ["{born}"], "income": {income}}}, "stub": {stub}}}"#)
}

/// The record, and each node that asked for something.
fn finish<G: Graph>(mut step: Step<G>) -> (Record, Vec<String>) {
    let mut asked = Vec::new();
    loop {
        step = match step {
            Step::Agent(ask) => {
                asked.push(ask.node().to_owned());
                let reply = if ask.node() == "tone" { r#""angry""# } else { r#"{"weekly": 10}"# };
                ask.answer(Reply::supplied(reply), NOW).unwrap()
            }
            Step::Person(ask) => {
                asked.push(ask.node().to_owned());
                let decision =
                    if ask.node() == "wages" { Decision::by("Ada").confirm("monthly") } else { Decision::by("Ada") };
                ask.decide(&decision, NOW).unwrap()
            }
            Step::Done(done) => return (done.record(), asked),
        };
    }
}

#[test]
fn compiled_and_loaded_runs_ask_only_what_applies_and_write_one_record() {
    let loaded = Workflow::load("tests/allowance/next/workflow.yaml").unwrap();
    for (facts, expected) in [
        (facts("2025-12-31", "1990-01-01", 0, "null"), &[][..]),
        (facts("2026-01-01", "1990-01-01", 0, r#""A stub""#), &["reading", "wages"]),
        (facts("2026-01-01", "1990-01-01", 900, "null"), &["award"]),
        (facts("2026-01-01", "2020-01-01", 900, "null"), &[]),
    ] {
        let (record, asked) = finish(policy::allowance_next::start(from_json(&facts).unwrap(), NOW).unwrap());
        assert_eq!(asked, expected, "{facts}");
        assert_eq!(finish(loaded.start(loaded.read_facts(&facts).unwrap(), NOW).unwrap()).0, record);
        assert_eq!(replay(&record).unwrap().record(), &record);
    }
}

#[test]
fn the_verdict_of_a_skipped_node_is_none() {
    let benefit = |born: &str| {
        let facts = from_json(facts("2026-01-01", born, 100, "null")).unwrap();
        let Ok(Step::Done(done)) = policy::allowance::start(facts, NOW) else { panic!("it asks") };
        assert!(done.verdicts.wages.is_none());
        done.verdicts.award.as_ref().map(|award| award.outputs.benefit)
    };
    assert_eq!([benefit("1990-01-01"), benefit("2020-01-01")], [Some(Decimal::from(80)), None]);
}

#[test]
fn a_run_that_is_parked_past_a_skipped_node_is_still_held_to_its_invariant() {
    let facts = from_json(facts("2026-01-01", "1990-01-01", 900, "null")).unwrap();
    let Ok(Step::Person(ask)) = policy::allowance::start(facts, NOW) else { panic!("it does not wait") };
    let Ok(Resumed::Current(Step::Person(ask))) = policy::allowance::resume(ask.park()) else { panic!() };
    let paying = |benefit: i64| Decision::by("Ada").set("benefit", &benefit).reason("Hardship");
    assert!(ask.check(&paying(110)).is_ok());
    let refusal = ask.check(&paying(111)).unwrap_err();
    assert!(
        refusal.code() == "invalid-decision" && refusal.to_string().contains("Never above the maximum"),
        "{refusal}"
    );
}

#[test]
fn every_kind_of_node_can_be_skipped_and_every_kind_of_value_dated() {
    let loaded = Workflow::load("tests/optional/workflow.yaml").unwrap();
    for (order, bill) in [
        (r#""day": "2026-06-01", "lines": [5]"#, r#"{"fees":0,"flagged":[],"text":"none"}"#),
        (
            r#""day": "2026-12-25", "lines": [5, 60], "note": "No!""#,
            r#"{"fees":7.5,"flagged":["holiday","large","angry"],"text":"No!"}"#,
        ),
        (
            r#""day": "2027-02-01", "lines": [5, 6], "note": "No!", "gift": {"to": "Ada"}"#,
            r#"{"fees":4,"flagged":[],"text":"Say \"hi\" {x} Ada"}"#,
        ),
    ] {
        let facts = format!(r#"{{"order": {{{order}}}}}"#);
        let (record, _) = finish(kinds::optional::start(from_json(&facts).unwrap(), NOW).unwrap());
        assert!(record.as_json().contains(bill), "{}", record.as_json());
        assert_eq!(finish(loaded.start(loaded.read_facts(&facts).unwrap(), NOW).unwrap()).0, record);
        assert_eq!(replay(&record).unwrap().record(), &record);
    }
    let lapsed = from_json(r#"{"order": {"day": "2028-01-01", "lines": [], "note": "No!"}}"#).unwrap();
    let error = kinds::optional::start(lapsed, NOW).unwrap_err();
    assert_eq!(error.code(), "invalid-facts");
    assert_eq!(Some(replay(error.record().unwrap()).unwrap().record()), error.record());
}
