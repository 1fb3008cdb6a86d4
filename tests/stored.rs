//! Files that users keep must go on loading, with the same meaning.
//!
//! Never regenerate or edit a file in `tests/stored`. When a format grows, add another.

use serde_json::Value;
use spine_runtime::load::Table;
use spine_runtime::workflow::{Decision, Step, Workflow};
use spine_runtime::{Timestamp, replay, resume};

mod policy {
    spine_runtime::include_tables!("tests/stored/refund.dmn.yaml");
}

#[test]
fn a_reviewed_table_keeps_its_digest_and_its_verdicts() {
    let table = Table::load("tests/stored/refund.dmn.yaml").unwrap();
    let verdicts: Vec<&str> = include_str!("stored/refund.verdicts.jsonl").lines().collect();
    let facts: Vec<&str> = include_str!("stored/refund.facts.jsonl").lines().collect();
    assert_eq!(facts.len(), verdicts.len());
    for (facts, verdict) in facts.into_iter().zip(verdicts) {
        assert_eq!(spine_runtime::to_json(&table.evaluate_json(facts).unwrap()), verdict);
        let compiled = policy::refund::evaluate(&spine_runtime::from_json(facts).unwrap());
        assert_eq!(spine_runtime::to_json(&compiled.unwrap()), verdict);
    }
}

/// A record for each meaning that language 2 changed: its name, a part of the verdicts that it holds,
/// and a part of what the same policy and case give today.
const LANGUAGE_1: [(&str, &str, &str); 18] = [
    ("table-invariant", r#""offer":"large""#, "\"No loan to a minor\" forbids offer"),
    ("workflow-invariant", r#""offer":"large""#, "\"No loan to a minor\" forbids loan.offer"),
    ("default", r#""rate":2"#, r#""rate":1"#),
    ("unfit-default", r#""rate":2"#, "the `default` of `resident` does not fit"),
    ("typo-in-facts", r#""rate":2"#, "did you mean `resident`?"),
    ("typo-in-answer", r#""rate":2"#, "the gate rejected the answer: /Resident"),
    ("clocks-in-cell", r#""late":true"#, "can never be a date-time with no offset"),
    ("clocks-in-expression", r#""v":"PT4H""#, "compares a time that has an offset with one that has none"),
    ("days-times-days", r#""v":6"#, "is given a duration in days"),
    ("modulo", r#""v":0.9232812099475681737013460992"#, r#""v":0.0000000000006483807184093183"#),
    ("unstated-sees", r#""rate":1"#, "does not say which facts its agent is sent"),
    ("many-steps", r#""v":60000"#, "more than 50 million steps"),
    ("many-absent", r#""v":10001"#, "leave out more than 1000000 properties"),
    ("column-hides-fact", r#""v":0.6"#, "`n` could mean a column or a fact"),
    ("leap-second", r#""v":"23:59:59""#, "a string does not hold a value"),
    ("wide-offset", r#""v":"10:00:00+20:00""#, "is not a time"),
    ("zod-time", r#""v":8"#, "`string length` cannot be applied to a time"),
    ("shared-columns", r#""columns":{"coupon":"SALE","price":5}"#, r#""columns":{"coupon":"SALE"},"id":"t""#),
];

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

fn of_language_1(name: &str) -> String {
    std::fs::read_to_string(format!("tests/stored/language-1/{name}.json")).unwrap()
}

/// The record of the same case under the same files, read in today's language.
fn run_today(record: &str) -> Result<String, String> {
    let relabelled = record.replace(r#""language":1"#, r#""language":2"#);
    let tape = spine_core::json::parse(&relabelled).unwrap();
    let checked = spine_core::policy::Policy::from_snapshot(tape.root().get("snapshot").unwrap())?;
    let workflow = Workflow::from_checked(checked.into());
    let facts = workflow.read_facts(tape.root().get("facts").unwrap().source());
    let mut step = facts.and_then(|facts| workflow.start(facts, NOW));
    if let Ok(Step::Agent(ask)) = step {
        step = ask.answer(serde_json::from_str::<Value>(record).unwrap()["nodes"][0]["answer"].to_string(), NOW);
    }
    let Step::Done(done) = step.map_err(|error| error.to_string())? else { panic!("it waits") };
    Ok(replay(done.record()).unwrap().verdicts_json())
}

#[test]
fn a_record_in_language_1_replays_to_verdicts_that_today_would_differ() {
    for (name, held, today) in LANGUAGE_1 {
        let record = of_language_1(name);
        let replayed = replay(&record).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(replayed.record().as_json(), record);
        assert!(replayed.verdicts_json().contains(held), "{name}: {}", replayed.verdicts_json());
        let now = run_today(&record).unwrap_or_else(|error| error);
        assert!(now.contains(today), "{name}: {now}");
    }
}

#[test]
fn a_run_that_was_parked_in_language_1_goes_on_in_it() {
    let Ok(Step::Agent(ask)) = resume(of_language_1("parked-for-agent")) else { panic!() };
    assert_eq!(ask.request().facts, r#"{"diagnosis":"None.","letter":"I live here."}"#);
    let Ok(Step::Done(by_agent)) = ask.answer(r#"{"age": 40, "Resident": true}"#, NOW) else { panic!() };

    let Ok(Step::Person(ask)) = resume(of_language_1("parked-for-person")) else { panic!() };
    let Ok(Step::Done(by_person)) = ask.decide(&Decision::by("Duty officer"), NOW) else { panic!() };

    for done in [by_agent, by_person] {
        assert!(done.record().as_json().contains(r#""language":1"#));
        assert!(replay(done.record()).unwrap().verdicts_json().contains(r#""rate":2"#));
    }
}

#[test]
fn a_run_whose_loops_took_too_many_turns_in_language_1_still_fails_so() {
    let record = of_language_1("many-turns");
    assert!(record.contains("more than ten million turns"));
    assert_eq!(replay(&record).unwrap().record().as_json(), record);
    assert!(run_today(&record).unwrap().contains(r#""v":16000000"#));
}

#[test]
fn a_run_that_met_a_fraction_of_a_month_in_language_1_still_fails_so() {
    let record = of_language_1("fraction-of-months");
    assert!(record.contains(r#""code":"arithmetic""#));
    assert_eq!(replay(&record).unwrap().record().as_json(), record);
    assert!(run_today(&record).unwrap().contains(r#""v":"P3M""#));
}

#[test]
fn a_record_with_libraries_a_variant_and_skipped_nodes_replays() {
    let record = include_str!("stored/libraries.record.json");
    let replayed = replay(record).unwrap();
    assert_eq!(replayed.record().as_json(), record.trim_end());
    assert!(replayed.verdicts_json().contains(r#""notice":"You get $169.88""#));
}

#[test]
fn a_record_with_the_rules_of_a_zone_replays() {
    let record = include_str!("stored/zones.record.json");
    let replayed = replay(record).unwrap();
    assert_eq!(replayed.record().as_json(), record.trim_end());
    assert!(replayed.verdicts_json().contains(r#""v":"2027-07-01T20:00:00@Asia/Kolkata""#));
}

#[test]
fn a_new_case_in_language_1_stops_at_the_largest_record_that_can_be_read() {
    let record = of_language_1("shared-columns");
    let tape = spine_core::json::parse(&record).unwrap();
    let checked = spine_core::policy::Policy::from_snapshot(tape.root().get("snapshot").unwrap()).unwrap();
    let workflow = Workflow::from_checked(checked.into());
    let facts = serde_json::json!({"f": {"text": "x".repeat(400_000), "lines": vec![1; 10_000]}});
    let error = workflow.start(workflow.read_facts(facts.to_string()).unwrap(), NOW).unwrap_err();
    assert_eq!((error.code(), error.node()), ("too-costly", Some("t")));
    assert!(error.to_string().contains("more than 64 MiB"), "{error}");
    assert_eq!(Some(replay(error.record().unwrap()).unwrap().record()), error.record());
}

#[test]
fn a_later_language_is_refused_by_name() {
    let later = of_language_1("default").replace(r#""language":1"#, r#""language":3"#);
    let tape = spine_core::json::parse(&later).unwrap();
    let refusal = spine_core::policy::Policy::from_snapshot(tape.root().get("snapshot").unwrap()).unwrap_err();
    assert_eq!(refusal, "the snapshot is in language 3, and this Spine knows only those up to 2");
}

#[test]
fn a_record_that_lacks_what_came_from_outside_names_the_key() {
    let whole: Value = serde_json::from_str(include_str!("stored/record-1.json")).unwrap();
    let nodes = whole["nodes"].as_array().unwrap();
    let decided = nodes.iter().position(|node| node["decision"].is_object()).unwrap();
    let decision = format!("/nodes/{decided}/decision");
    for (object, key, why) in [
        ("", "facts", "`facts` is missing"),
        ("", "started_at", "`started_at` is missing"),
        ("/nodes/0", "id", "`id` is missing"),
        ("/nodes/0", "answer", "`answer` is missing"),
        ("/nodes/0", "kind", "`kind` is recorded as absent, but replays as \"edge\""),
        (&decision, "decided_by", "the decision is incomplete"),
        (&decision, "at", "`at` is missing"),
    ] {
        let mut record = whole.clone();
        record.pointer_mut(object).unwrap().as_object_mut().unwrap().remove(key);
        let error = replay(record.to_string()).unwrap_err();
        assert_eq!(error.code(), "damaged-record");
        assert!(error.to_string().ends_with(why), "{key}: {error}");
    }
}
