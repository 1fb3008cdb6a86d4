//! Named time zones, in every engine.

use decisions::{Decision, from_json, replay, to_json};
use spine_core::json;
use spine_generated::chains::{NOW, drive};
use spine_generated::fixtures::zone_cells;
use spine_generated::zoned::deadlines;
use spine_generated::zoned::schemas::{Order, OrderFields};

use crate::engines::Engines;

#[test]
fn every_expression_gives_its_known_answer() {
    let (all, facts) = Engines::fixture("zones");
    for (rule, number) in all.evaluator.table.rules.iter().zip(1..) {
        let facts = facts[0].replace(r#""case": 1"#, &format!(r#""case": {number}"#));
        let answer = match all.agreed(&facts) {
            Ok(verdict) => {
                let tape = json::parse(&verdict).unwrap();
                let given = tape.root().get("outputs").unwrap().members().find(|(_, value)| !value.is_null());
                given.map_or("null", |(_, value)| value.source()).to_owned()
            }
            Err(error) => error.code().to_owned(),
        };
        assert_eq!(Some(answer), rule.annotation, "rule {number}");
        for (old, new) in [("Europe/Paris", "Asia/Tokyo"), ("03-31T00", "10-27T01"), ("P1M", "PT9H"), ("00Z", "00")] {
            _ = all.agreed(&facts.replace(old, new));
        }
    }
}

#[test]
fn cells_test_the_clock_of_a_zone_and_its_outputs_can_be_read_back() {
    let (all, facts) = Engines::fixture("zone_cells");
    assert_eq!(all.outputs(&facts[0]), r#"{"opens":"09:00:00@Europe/Paris"}"#);
    assert_eq!(all.outputs(&facts[1]), r#"{"opens":"14:00:00@Europe/Paris"}"#);
    let outputs = zone_cells::evaluate(&from_json(&facts[0]).unwrap()).unwrap().outputs;
    assert_eq!(from_json::<zone_cells::Outputs>(to_json(&outputs)).unwrap(), outputs);
}

#[test]
fn a_compiled_workflow_writes_records_that_replay() {
    let accepts = Decision::by("A clerk");
    let overrides = accepts.clone().set("due", "2024-10-01T08:00:00@Europe/Paris").reason("Asked");
    for (decision, reminder) in [(accepts, "2024-04-30T12:00:00"), (overrides, "2024-11-01T08:00:00")] {
        let facts = from_json(r#"{"order": {"placed": "2024-03-30T11:00:00Z"}}"#).unwrap();
        let record = drive(deadlines::start(facts, NOW), "", &|_| Some(decision.clone()));
        let verdicts = replay(&record).unwrap().verdicts_json();
        assert!(verdicts.contains(&format!("{reminder}@Europe/Paris")), "{verdicts}");
    }
}

#[test]
fn an_output_is_a_fact_only_without_its_zone() {
    let input = from_json(r#"{"order": {"placed": "2024-03-30T11:00:00Z"}}"#).unwrap();
    let at = deadlines::received::evaluate(&input).unwrap().outputs.at;
    let order = |placed| Order::new(OrderFields { placed });
    assert_eq!(order(at).unwrap_err().faults()[0].pointer, "/placed");
    assert_eq!(to_json(&order(at.without_zone()).unwrap()), r#"{"placed":"2024-03-30T12:00:00+01:00"}"#);
}
