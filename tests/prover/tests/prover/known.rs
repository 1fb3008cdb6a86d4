//! Claims about one table that random ones seldom make.

use spine_project::Style;

use crate::support::{Files, checked, is_equivalent, policy, settled};

pub const FACTS: &str = r#"{"type": "object", "required": ["c", "x", "y", "xs", "born", "day"], "properties": {
  "c": {"type": "boolean"},
  "x": {"type": "number", "minimum": 0, "maximum": 1000}, "y": {"type": "number", "minimum": 0, "maximum": 1000},
  "xs": {"type": "array", "items": {"type": "integer", "minimum": 0, "maximum": 100}},
  "born": {"type": "string", "format": "date"}, "day": {"type": "string", "format": "date"}}}"#;
const AGE: &str = "years and months duration(f.born, f.day).years";

fn calculation(formula: &str, invariant: &str) -> Files {
    let table = format!(
        "id: t
version: 1
input_data: {{f: {{schema: f.json}}}}
outputs: [{{name: o, expression: '{formula}'}}]
invariants: [{invariant}]"
    );
    vec![("f.json", FACTS.to_owned()), ("t.dmn.yaml", table)]
}

fn always(condition: &str) -> Files {
    calculation(condition, "{name: i, expect: {o: true}}")
}

#[test]
fn each_claim_is_proved_and_one_just_past_it_is_refuted() {
    let days_at_18 = |days: u32| format!(r#"{AGE} < 18 or f.day - f.born > duration("P{days}D")"#);
    for (true_one, false_one) in [
        (&*days_at_18(6_500), &*days_at_18(6_600)),
        ("f.x = 0 or log(f.x) = log(f.x)", "log(f.x) = log(f.x)"),
        ("count(f.xs) < 2 or stddev(f.xs) = stddev(f.xs)", "count(f.xs) < 1 or stddev(f.xs) = stddev(f.xs)"),
        ("count(mode(f.xs)) <= count(f.xs)", "count(mode(f.xs)) = 0"),
        ("every v in mode(f.xs) satisfies v <= 100", "every v in mode(f.xs) satisfies v > 0"),
        ("exp(floor(f.x) / 20) >= 0", "exp(floor(f.x) / 20) > 1"),
        ("sqrt(f.x) >= 0", "sqrt(f.x - 1) >= 0"),
        (
            "count(f.xs[item > 5]) + count(f.xs[item <= 5]) = count(f.xs)",
            "count(f.xs[item > 5]) + count(f.xs[item < 5]) = count(f.xs)",
        ),
        ("sum(for v in f.xs return v * 2) = 2 * sum(f.xs)", "sum(for v in f.xs return v + 2) = 2 + sum(f.xs)"),
        ("count(distinct values(f.xs)) <= count(f.xs)", "count(distinct values(f.xs)) = count(f.xs)"),
        (
            "round half up(max(0, f.x - f.y * 0.2), 0) <= f.x + 0.5",
            "round half up(max(0, f.x - f.y * 0.2), 0) < f.x + 0.5",
        ),
        ("count(f.xs) = 0 or min(f.xs) <= max(f.xs)", "count(f.xs) = 0 or min(f.xs) = max(f.xs)"),
        ("f.x * f.y <= 1000 * f.y", "f.x * f.y <= 999 * f.y"),
        ("f.x / 3 <= f.x", "f.x / 3 * 3 = f.x"),
    ] {
        assert_eq!(settled(&always(true_one)), Some(true), "{true_one}");
        assert_eq!(settled(&always(false_one)), Some(false), "{false_one}");
    }
}

#[test]
fn a_change_to_a_great_age_is_found() {
    let over = |age: u32| policy(&calculation(&format!("{AGE} > {age}"), ""));
    assert_eq!(is_equivalent(&over(85), &over(86)), Some(false));
}

#[test]
fn a_key_that_is_left_out_is_not_one_that_is_null() {
    let findings = checked(&always("(if f.c then {k: 1} else {j: null, k: 1}) = {j: null, k: 1}")).render(Style::Plain);
    assert!(findings.contains("error[unproven-invariant]") && findings.contains("leave out a key"), "{findings}");

    for (old, new) in
        [("{k: f.x}", "{k: f.x, j: null}"), ("for v in f.xs return {k: v}", "for v in f.xs return {k: v, j: null}")]
    {
        let [old, new] = [old, new].map(|formula| policy(&calculation(formula, "")));
        assert_eq!(is_equivalent(&old, &new), Some(false));
    }
}

#[test]
fn a_comparison_of_times_that_loses_its_guard_is_a_change() {
    let [old, new] = ["c and a < b", "a < b and c"].map(|formula| {
        let inputs = "[{name: a, type: date-time}, {name: b, type: date-time}, {name: c, type: boolean}]";
        let table = format!("{{id: t, version: 1, inputs: {inputs}, outputs: [{{name: o, expression: {formula}}}]}}");
        policy(&vec![("t.dmn.yaml", table)])
    });
    assert_eq!(is_equivalent(&old, &new), Some(false));
}
