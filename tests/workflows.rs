//! The step function and its records, compiled and loaded, on the workflow in `tests/claims`.

use serde_json::value::RawValue;
use spine_dmn::fixtures::claims;
use spine_runtime::workflow::{AskPerson, Graph, Origin, Reply, Resumed, Status, Workflow};
use spine_runtime::{Decimal, Decision, Error, ErrorKind, Record, Step, Timestamp, Value, from_json, replay, resume};

const FACTS: &str = include_str!("claims/case/facts.json");
const READING: &str = include_str!("claims/case/reading.json");
const RECEIPT: &str = include_str!("claims/case/receipt.json");
const DRAFT: &str = include_str!("claims/case/draft.json");

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + second).unwrap()
}

fn compiled(facts: &str) -> claims::Step {
    claims::start(from_json(facts).unwrap(), at(0)).unwrap()
}

fn loaded(facts: &str) -> Step {
    let workflow = Workflow::load("tests/claims/workflow.yaml").unwrap();
    workflow.start(workflow.read_facts(facts).unwrap(), at(0)).unwrap()
}

fn to_person<G: Graph>(mut step: Step<G>, reading: &str, receipt: &str) -> Result<AskPerson<G>, Error> {
    loop {
        step = match step {
            Step::Agent(ask) if ask.node() == "reading" => {
                ask.answer(Reply::from_model(reading, "a/model", "00"), at(1))?
            }
            Step::Agent(ask) if ask.node() == "receipt" => ask.answer(Reply::supplied(receipt), at(2))?,
            Step::Agent(ask) => ask.answer(DRAFT, at(3))?,
            Step::Person(ask) => return Ok(ask),
            Step::Done(_) => panic!("the workflow always stops for a person"),
        };
    }
}

fn lowered() -> Decision {
    Decision::by("Handler 7").set("amount", &Decimal::from(120)).reason("Wine is not covered")
}

/// The record of a run, however it ends.
fn record<G: Graph>(step: Step<G>, reading: &str, receipt: &str, decision: &Decision) -> Record {
    let finish = || {
        let mut ask = to_person(step, reading, receipt)?;
        if ask.node() == "screening" {
            ask = to_person(ask.decide(&Decision::by("Analyst 2").set("risk", "low").reason("Known"), at(4))?, "", "")?;
        }
        match ask.decide(decision, at(5))? {
            Step::Done(done) => Ok(done.record()),
            other => panic!("{other:?}"),
        }
    };
    finish().unwrap_or_else(|error: Error| error.record().unwrap().clone())
}

#[test]
fn compiled_verdicts_are_typed() {
    let ask = to_person(compiled(FACTS), READING, RECEIPT).unwrap();
    assert_eq!((ask.node(), ask.role(), ask.matched_rule_index()), ("outcome", Some("Claims handler"), Some(1)));
    assert_eq!(ask.draft(), Some(r#"{"reasons":"A delay is covered."}"#), "only the permitted field is kept");
    let origins: Vec<_> = ask.inputs().into_iter().map(|shown| (shown.name, shown.origin)).collect();
    for expected in [
        ("policy", Origin::Fact),
        ("receipt", Origin::Model),
        ("cover", Origin::Verdict),
        ("lines", Origin::VerdictFromModel),
    ] {
        assert!(origins.contains(&(expected.0.to_owned(), expected.1)), "{origins:?}");
    }
    let Step::Done(done) = ask.decide(&lowered(), at(5)).unwrap() else { panic!() };
    let claims::Verdicts { lines, screening, outcome, payment, .. } = done.verdicts;
    assert_eq!(lines.iter().map(|line| line.outputs.points).collect::<Vec<_>>(), [1, 1, 5], "equal items count twice");
    assert_eq!((screening.outputs.score, screening.decided_by()), (7, None));
    assert_eq!(outcome.recommendation.outputs.amount.to_string(), "250.49999999999999999");
    assert_eq!((outcome.decided_by(), outcome.is_override()), (Some("Handler 7"), true));
    assert_eq!(payment.outputs.paid, Decimal::from(120));
}

#[test]
fn loaded_verdicts_are_read_by_name() {
    let Step::Done(done) = to_person(loaded(FACTS), READING, RECEIPT).unwrap().decide(&lowered(), at(5)).unwrap()
    else {
        panic!()
    };
    assert_eq!(done.verdicts.output("payment", "paid"), Some(Value::Number(120.into())));
    assert_eq!(done.verdicts.each("lines", "excluded").unwrap(), [false, false, true].map(Value::Boolean));
}

#[test]
fn an_agent_sees_only_its_facts() {
    let Step::Agent(ask) = compiled(FACTS) else { panic!() };
    let seen: Vec<_> = ask.requests().into_iter().map(|request| request.facts).collect();
    let letter = r#""letter":"My flight was \"late\".""#;
    assert_eq!(
        seen,
        [format!("{{{letter}}}"), format!(r#"{{{letter},"policy":{{"note":1.5,"plan":"basic","travellers":3}}}}"#)]
    );
}

#[test]
fn both_routes_write_the_same_record_and_it_replays() {
    let many = r#"{"total": 9, "lines": [{"kind": "alcohol"}, {"kind": "alcohol"}]}"#;
    let accepted = Decision::by("Handler 7").confirm("amount");
    let mut statuses = Vec::new();
    for facts in [FACTS, &FACTS.replace("basic", "full"), &FACTS.replace(": 3", ": 0")] {
        for reading in [READING, r#"{"cause": "theft"}"#, "I think it was a delay."] {
            for receipt in [RECEIPT, many, r#"{"total": 0, "lines": []}"#, r#"{"total": -1, "lines": []}"#] {
                for decision in [&accepted, &lowered(), &Decision::by("Handler 7")] {
                    let written = record(compiled(facts), reading, receipt, decision);
                    assert_eq!(written.as_json(), record(loaded(facts), reading, receipt, decision).as_json());
                    let replayed = replay(&written).unwrap();
                    assert_eq!(replayed.record(), &written);
                    assert_eq!(replayed.verdicts_json() == "{}", replayed.status() != Status::Completed);
                    statuses.push(replayed.status());
                }
            }
        }
    }
    assert_eq!(statuses.iter().filter(|status| **status == Status::Completed).count(), 2 * 2 * 3 * 2);
}

#[test]
fn failures_name_their_node() {
    let failure = |facts: &str, reading, receipt| {
        let error = to_person(compiled(facts), reading, receipt).err().unwrap();
        (error.kind(), error.node().unwrap().to_owned(), error.faults().first().map(|fault| fault.pointer.clone()))
    };
    assert_eq!(failure(FACTS, "A delay.", RECEIPT), (ErrorKind::GateRejected, "reading".into(), Some(String::new())));
    assert_eq!(
        failure(FACTS, READING, r#"{"total": -1, "lines": []}"#),
        (ErrorKind::GateRejected, "receipt".into(), Some("/total".into()))
    );
    assert_eq!(failure(&FACTS.replace(": 3", ": 0"), READING, RECEIPT), (ErrorKind::Arithmetic, "cover".into(), None));
}

#[test]
fn a_decision_must_be_one_that_the_node_permits() {
    let ask = to_person(compiled(FACTS), READING, RECEIPT).unwrap();
    let confirmed = |name| Decision::by(name).confirm("amount");
    for (decision, why) in [
        (Decision::by("Handler 7"), "`amount` comes from a model"),
        (confirmed("  "), "must name the person"),
        (confirmed("Handler 7").set("action", "decline"), "needs a `reason`"),
        (confirmed("Handler 7").set("action", "refer").reason("x"), "not an allowed value"),
        (confirmed("Handler 7").set("basis", "whim").reason("x"), "not in `may_override`"),
        (confirmed("Handler 7").set("amount", &Decimal::from(-1)).reason("x"), "a number that is >= 0"),
    ] {
        let error = ask.check(&decision).unwrap_err();
        assert_eq!((error.kind(), error.node()), (ErrorKind::InvalidDecision, Some("outcome")));
        assert!(error.to_string().contains(why), "{error}");
    }
    let abandoned = ask.abandon("end of input", at(9));
    assert_eq!(replay(abandoned.record().unwrap()).unwrap().status(), Status::NoDetermination);
}

#[test]
fn a_parked_run_resumes_to_the_same_record() {
    let whole = record(compiled(FACTS), READING, RECEIPT, &lowered());
    let Step::Agent(first) = compiled(FACTS) else { panic!() };
    for parked in [first.park(), to_person(compiled(FACTS), READING, RECEIPT).unwrap().park()] {
        let Resumed::Current(step) = claims::resume(&parked).unwrap() else { panic!("the policy has not changed") };
        assert_eq!(record(step, READING, RECEIPT, &lowered()), whole);
        assert_eq!(record(resume(&parked).unwrap(), READING, RECEIPT, &lowered()), whole);
    }
    assert!(resume(&whole).unwrap_err().to_string().contains("not waiting"));
}

/// It was parked under a `cover` that paid at most 90, which the compiled table no longer says.
#[test]
fn a_stored_run_resumes_under_the_policy_that_it_began_with() {
    let Resumed::Earlier(Step::Person(ask)) = claims::resume(include_str!("stored/parked-1.json")).unwrap() else {
        panic!()
    };
    let Step::Done(done) = ask.decide(&lowered(), at(5)).unwrap() else { panic!() };
    assert_eq!(done.verdicts.output("payment", "paid"), Some(Value::Number(90.into())));
}

#[test]
fn a_stored_record_replays() {
    let replayed = replay(include_str!("stored/record-1.json")).unwrap();
    assert_eq!(replayed.status(), Status::Completed);
    assert!(replayed.verdicts_json().contains(r#""outputs":{"paid":120}"#));
}

/// Every copy of a value in which one part has been changed or removed.
fn spoilt(json: &str) -> Vec<String> {
    let (open, close, parts): (_, _, Vec<(String, &RawValue)>) = match json.as_bytes()[0] {
        b'{' => {
            let members: std::collections::BTreeMap<String, &RawValue> = serde_json::from_str(json).unwrap();
            (
                '{',
                '}',
                members.into_iter().map(|(key, value)| (format!("{}:", serde_json::Value::from(key)), value)).collect(),
            )
        }
        b'[' => (
            '[',
            ']',
            serde_json::from_str::<Vec<&RawValue>>(json)
                .unwrap()
                .into_iter()
                .map(|item| (String::new(), item))
                .collect(),
        ),
        b'"' => return vec![json.replacen('"', "\"1", 1)],
        b't' => return vec!["false".to_owned()],
        b'f' | b'n' => return vec!["true".to_owned()],
        _ => return vec![format!("1{}", json.trim_start_matches('-'))],
    };
    let with = |place: usize, replacement: Option<String>| {
        let parts = parts.iter().enumerate().filter_map(|(at, (key, value))| {
            Some(format!("{key}{}", if at == place { replacement.as_deref()? } else { value.get() }))
        });
        format!("{open}{}{close}", parts.collect::<Vec<_>>().join(","))
    };
    let replacements = parts.iter().enumerate().flat_map(|(place, (_, value))| {
        spoilt(value.get()).into_iter().map(Some).chain([None]).map(move |new| (place, new))
    });
    replacements.map(|(place, new)| with(place, new)).collect()
}

#[test]
fn any_change_to_a_record_is_found() {
    let record = record(compiled(FACTS), READING, RECEIPT, &lowered());
    let text = record.as_json();
    let copies: Vec<String> =
        spoilt(text).into_iter().chain((0..text.len()).step_by(97).map(|end| text[..end].to_owned())).collect();
    assert!(copies.len() > 700, "{}", copies.len());
    for copy in copies {
        assert_eq!(replay(&copy).map(|_| ()).map_err(|error| error.kind()), Err(ErrorKind::DamagedRecord), "{copy}");
    }
    let indented = text.replace("{\"", "{\r\n  \"").replace(",\"", ",\r\n  \"");
    assert_eq!(replay(format!("\u{FEFF}{indented}")).unwrap().record(), &record);
}

#[test]
fn replay_names_the_first_node_that_differs() {
    let record = record(compiled(FACTS), READING, RECEIPT, &lowered());
    for (from, to, node) in [
        (r#""plan":"basic","travellers":3"#, r#""plan":"basic","travellers":2"#, "cover"),
        (r#"{"paid":120}"#, r#"{"paid":121}"#, "payment"),
    ] {
        let error = replay(record.as_json().replacen(from, to, 1)).unwrap_err();
        assert_eq!((error.kind(), error.node()), (ErrorKind::DamagedRecord, Some(node)), "{error}");
    }
}

#[test]
fn a_node_on_its_own_takes_only_what_could_reach_it() {
    let input = |cap: &str| {
        from_json::<claims::payment::Input>(format!(
            r#"{{"decided": {{"action": "pay", "amount": 80, "basis": "risk"}}, "cap": {cap}}}"#
        ))
    };
    let verdict = claims::payment::evaluate(&input(r#"{"limit": 2000, "tier": "high"}"#).unwrap()).unwrap();
    assert_eq!(verdict.outputs.paid, Decimal::from(80));
    assert_eq!(input(r#"{"limit": 2000, "tier": "gold"}"#).unwrap_err().faults()[0].pointer, "/cap/tier");
    let by_hand = claims::cover::Outputs { limit: Decimal::from(-1), tier: "low".into() };
    assert_eq!(claims::cover::Decided::try_from(by_hand).unwrap_err().faults()[0].pointer, "/limit");
}

#[test]
fn steps_can_cross_threads() {
    let (compiled, loaded) = (compiled(FACTS), loaded(FACTS));
    let nodes = std::thread::spawn(move || format!("{compiled:?} {loaded:?}")).join().unwrap();
    assert_eq!(nodes, r#"Agent("reading") Agent("reading")"#);
}
