//! Random formulas of times, in zones and out of them, around a gap and an overlap.

use spine_core::policy::Policy;
use spine_core::{Decimal, json};
use spine_project::Effort;
use spine_project::diff::Diff;
use spine_random::Rng;

use crate::support::{Files, Tally, is_equivalent, policy, seeds, settled, trial};

const INSTANTS: [&str; 3] = [
    r#"@"2024-03-31T01:00:00Z" + a * @"PT30M""#,
    r#"@"2024-10-27T02:30:00@Europe/Paris" + a * @"PT30M""#,
    r#"@"2024-02-29T23:30:00-01:00" + a * @"PT1H""#,
];
/// `#` stands for a date-time that has an offset.
const MOVES: [&str; 9] = [
    "date and time(#, zone)",
    r#"date and time(#, "Europe/Paris")"#,
    r#"date and time(#, "+05:45")"#,
    r#"# + @"P1M""#,
    r#"# - a * @"P1D""#,
    "# + duration(term)",
    "date and time(date(#), time(a + 3, 30, 0), zone)",
    r#"date and time(@"2024-10-27", time(#))"#,
    "if a > 0 then # else #",
];
const READINGS: [&str; 8] = [
    "#.hour",
    "#.day",
    "time(#).hour",
    r#"get or else(#.time offset, @"PT0S") / @"PT15M""#,
    r#"(# - @"2024-01-01T00:00:00Z") / @"PT15M""#,
    r#"if #.timezone = "Europe/Paris" then 1 else 0"#,
    "if is(#, #) then 1 else 0",
    "if # < # then 1 else 0",
];

fn fill(form: &str, depth: usize, rng: &mut Rng) -> String {
    let part = |symbol: char| match symbol {
        '#' if depth == 0 => format!("({})", rng.pick(&INSTANTS)),
        '#' => format!("({})", fill(rng.pick(&MOVES), depth - 1, rng)),
        other => other.to_string(),
    };
    form.chars().map(part).collect()
}

fn table(formula: &str, invariant: &str) -> Files {
    let table = format!(
        r#"id: t
version: 1
inputs:
  - {{name: a, type: integer, range: "[-3..3]"}}
  - {{name: zone, type: string, values: [Europe/Paris, Australia/Lord_Howe]}}
  - {{name: term, type: string, values: [P1M, PT1H]}}
outputs: [{{name: y, type: number}}]
rules: [then: {{y: {{expression: '{formula}'}}}}]
invariants: [{invariant}]"#
    );
    vec![("t.dmn.yaml", table)]
}

fn values(policy: &Policy) -> Vec<Decimal> {
    let mut all = Vec::new();
    for (a, zone) in (-3..=3).flat_map(|a| [(a, "Europe/Paris"), (a, "Australia/Lord_Howe")]) {
        for term in ["P1M", "PT1H"] {
            let facts = format!(r#"{{"a": {a}, "zone": "{zone}", "term": "{term}"}}"#);
            all.push(trial(policy, &facts).verdicts.remove(0).unwrap().unwrap()[0].outputs[0].ordinal().unwrap());
        }
    }
    all
}

#[test]
fn the_ends_of_a_formula_are_proved_and_each_value_that_it_takes_is_found() {
    let mut tally = Tally::default();
    for mut rng in seeds(60) {
        let formula = fill(rng.pick(&READINGS), 2, &mut rng);
        let values = values(&policy(&table(&formula, "")));
        tally.add_ends_and_a_value(values, &mut rng, |invariant| table(&formula, invariant));
    }
    tally.assert_that_few_are_open(10);
}

#[test]
fn two_formulas_are_equivalent_only_if_every_case_has_one_value() {
    let mut tally = Tally::default();
    for mut rng in seeds(30) {
        let (reading, instant) = (rng.pick(&READINGS), fill("#", 1, &mut rng));
        let edited = format!("({})", rng.pick(&MOVES[..3]).replace('#', &instant));
        let files = table(&reading.replace('#', &edited), "");
        let (old, new) = (policy(&table(&reading.replace('#', &instant), "")), policy(&files));
        tally.add(is_equivalent(&old, &new), values(&old) == values(&new), &files);
    }
    tally.assert_that_few_are_open(20);
}

/// Each would hold if the zone had one offset, and is false on a few days of the year.
#[test]
fn what_summer_time_breaks_is_never_proved_of_any_instant() {
    for claim in [
        r#"(here + @"P1D").hour = here.hour"#,
        r#"here + @"P1M" - here = date and time(here, "+01:00") + @"P1M" - here"#,
        r#"date and time(date(here), time(here)) = here"#,
        r#"here.time offset = @"PT1H""#,
    ] {
        let table = format!(
            r#"id: t
version: 1
inputs: [{{name: at, type: date-time, range: '[@"2024-01-01T00:00:00Z"..@"2024-12-31T00:00:00Z"]'}}]
let: {{here: 'date and time(at, "Europe/Paris")'}}
outputs: [{{name: y, expression: '{claim}'}}]
invariants: [{{name: i, expect: {{y: true}}}}]"#
        );
        assert_ne!(settled(&vec![("t.dmn.yaml", table)]), Some(true), "{claim}");
    }
}

#[test]
fn other_rules_under_one_name_are_a_difference() {
    let workflow = "name: w\nversion: 1\ninput_data: {at: {schema: at.json}}\n\
                    nodes: [{id: t, decision: t.dmn.yaml, inputs: [at]}]";
    let in_zone = |zone: &str| {
        let table =
            format!("id: t\nversion: 1\noutputs: [{{name: y, expression: 'date and time(at, \"{zone}\").hour'}}]");
        let schema = r#"{"type": "string", "format": "date-time"}"#;
        policy(&vec![("workflow.yaml", workflow.to_owned()), ("t.dmn.yaml", table), ("at.json", schema.to_owned())])
    };
    let today = in_zone("Europe/Paris");
    let renamed = in_zone("Europe/London").snapshot.replace("Europe/London", "Europe/Paris");
    let earlier = Policy::from_snapshot(json::parse(&renamed).unwrap().root()).unwrap();
    assert_ne!(earlier.snapshot_sha256, today.snapshot_sha256);

    let diff = Diff::new(&earlier, &today, Effort::default());
    assert!(!diff.is_equivalent());
    assert!(
        diff.differences[0].starts_with("the rules of the time zone Europe/Paris differ"),
        "{:?}",
        diff.differences
    );
}
