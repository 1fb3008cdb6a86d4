//! Hit policies, lists, times and cells that read other values, against known answers.

use serde_json::{Value, json};
use spine_generated::FIXTURES;

use crate::engines::{self, Engines};

/// For each row of the fixture, the verdict or the error's code.
fn verdicts(name: &str) -> Vec<Value> {
    let (folder, engine) = (engines::fixtures(), FIXTURES.iter().find(|engine| engine.name == name).unwrap());
    let all = Engines::load(&folder, engine);
    let verdict = |facts: &String| match all.agreed(facts) {
        Ok(verdict) => serde_json::from_str(&verdict).unwrap(),
        Err(error) => json!({"error": error.code()}),
    };
    engines::facts(&folder, engine).iter().map(verdict).collect()
}

fn column(name: &str, pointer: &str) -> Value {
    verdicts(name).iter().map(|verdict| verdict.pointer(pointer).unwrap_or(verdict).clone()).collect()
}

#[test]
fn aggregations_combine_every_match() {
    assert_eq!(column("collect_sum", "/outputs/days"), json!([6, 4, 0]));
    assert_eq!(column("collect_sum", "/matched_rules"), json!([[1, 2, 3], [1, 2], []]));
    assert_eq!(column("collect_count", "/outputs/days"), json!([3, 2, 0]));
    assert_eq!(column("collect_distinct", "/outputs/days"), json!([2, 1, 0]));
    assert_eq!(column("collect_min", "/outputs/days"), json!([1.5, 2, null]));
    assert_eq!(column("collect_max", "/outputs/days"), json!(["c", "c", "none"]));
}

#[test]
fn a_list_has_the_same_shape_for_any_number_of_hits() {
    assert_eq!(column("output_order", "/outputs/days"), json!([["many", "some", "few"], ["many", "few"], ["few"]]));
    assert_eq!(column("output_order", "/is_default"), json!([false, false, true]));
}

#[test]
fn any_compares_computed_outputs() {
    assert_eq!(column("any_computed", "/outputs/days"), json!([2, 2, 0]));
    let engine = FIXTURES.iter().find(|engine| engine.name == "any_computed").unwrap();
    let clash = Engines::load(&engines::fixtures(), engine).agreed(r#"{"years": 6, "bonus": 3}"#).unwrap_err();
    assert_eq!(clash.code(), "multiple-match");
}

#[test]
fn cells_read_other_values() {
    assert_eq!(column("reading_cells", "/matched_rules"), json!([[1, 4, 5, 6, 7, 8], [3, 4, 5, 8]]));
}

#[test]
fn lists_contexts_and_times_give_their_known_answers() {
    let expected: Value = serde_json::from_str(include_str!("../../fixtures/structures.expected.json")).unwrap();
    let verdict = &verdicts("structures")[0];
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&verdict["outputs"][name], value, "{name} in {verdict}");
    }
}

#[test]
fn ranges_keyed_values_and_loops_over_days_give_their_known_answers() {
    let first = &verdicts("stays")[0]["outputs"]["nights"];
    assert_eq!(
        first,
        &json!({"start": "2027-02-27", "end": "2027-03-02", "start included": true, "end included": false})
    );
    assert_eq!(column("stays", "/outputs/days"), json!([[27, 28, 1, 2], [1], [3, 2]]));
    assert_eq!(column("stays", "/outputs/in_march"), json!([true, true, false]));
    assert_eq!(column("stays", "/outputs/rate"), json!([80, null, null]));
}

#[test]
fn an_invariant_is_checked_at_run_time_by_every_engine() {
    let engine = FIXTURES.iter().find(|engine| engine.name == "checked").unwrap();
    let all = Engines::load(&engines::fixtures(), engine);
    let at = |tier: &str| {
        all.agreed(&format!(r#"{{"price": 40, "tier": {tier}, "count": 1}}"#)).map_err(|error| error.code())
    };
    assert!(at(r#""gold""#).is_ok());
    assert_eq!([at(r#""plain""#), at("null")], [Err("broken-invariant"), Err("broken-invariant")]);
}
