//! Random formulas of single values.

use spine_core::Decimal;
use spine_core::policy::Policy;
use spine_random::Rng;

use crate::support::{Files, Tally, is_equivalent, policy, seeds, settled, trial};

const NUMBERS: [&str; 8] = ["a", "b", "a", "b", "3", "0.5", "day.day", "day.month"];
const CONDITIONS: [&str; 15] = [
    "overlaps([#..b), (> #))",
    "includes(if a > 0 then [a..#] else (< #), #)",
    "{bands: [[a..#), (#..b]], is: 1 in bands}.is",
    "during(day, [date(2024, 2, 28) + b * @\"P1D\"..2024-03-01))",
    "[#, a][b] instance of number",
    "# < #",
    "# <= #",
    "odd(a)",
    "not(# > #) and (a != 0 or b = 1)",
    "# = #",
    "# in [1..3)",
    r#"day + duration("P1D") >= date("2024-03-01")"#,
    r#"starts with(word, "ab")"#,
    "some x in [#, a] satisfies x > b",
    "list contains([#, b], a)",
];
/// `#` stands for a number, and `?` for a condition.
const FORMS: [&str; 29] = [
    "get or else(get value({abc: #, b: #}, word), 7)",
    r##"context put({p: #, q: #}, "p", b).p + sum(get entries({p: a, q: #}).value)"##,
    "sum(list replace([#, a], function(old, new) old < new, #))",
    "# + #",
    "# - #",
    "# * #",
    "# / 3",
    "# / (abs(#) + 1)",
    "min(#, #)",
    "max(#, #)",
    "abs(#)",
    "floor(#)",
    "ceiling(#)",
    "round half up(#, 0)",
    "round half down(#, 0)",
    "round up(#, 0)",
    "round down(#, 0)",
    "decimal(# / 2, 0)",
    "decimal(#, 0)",
    r##"(day + duration("P1M") * b).day + #"##,
    r#"years and months duration(date("2020-02-29"), day).years + day.weekday"#,
    "get or else([#, a, b][b], 7)",
    "get or else(sort([#, a, b], function(x, y) x < y)[2], 0)",
    "modulo(#, 3)",
    "if ? then # else #",
    "if ? then # else #",
    "sum([#, #, 1])",
    "count([#, a, b][item > 0])",
    "sum(for x in [#, b] return x * 2)",
];

fn fill(form: &str, depth: usize, rng: &mut Rng) -> String {
    let part = |symbol: char| match symbol {
        '#' if depth == 0 => rng.pick(&NUMBERS).to_string(),
        '#' => format!("({})", fill(rng.pick(&FORMS), depth - 1, rng)),
        '?' => format!("({})", fill(rng.pick(&CONDITIONS), 0, rng)),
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
  - {{name: b, type: integer, range: "[0..4]"}}
  - {{name: day, type: date, range: '[date("2024-02-28")..date("2024-03-01")]'}}
  - {{name: word, type: string, values: [abc, ba]}}
outputs: [{{name: y, type: number}}]
rules: [then: {{y: {{expression: '{formula}'}}}}]
invariants: [{invariant}]"#
    );
    vec![("t.dmn.yaml", table)]
}

/// Each is written so that it is both the JSON of the facts and the cells of a `given`.
fn all_facts() -> Vec<String> {
    let mut all = Vec::new();
    for (a, b) in (-3..=3).flat_map(|a| (0..=4).map(move |b| (a, b))) {
        for day in ["2024-02-28", "2024-02-29", "2024-03-01"] {
            all.extend(
                ["abc", "ba"].map(|word| format!(r#"{{"a": {a}, "b": {b}, "day": "{day}", "word": "{word}"}}"#)),
            );
        }
    }
    all
}

fn values(policy: &Policy) -> Vec<Decimal> {
    let value = |facts: &String| {
        let verdict = trial(policy, facts).verdicts.remove(0).unwrap().unwrap();
        verdict[0].outputs[0].ordinal().unwrap()
    };
    all_facts().iter().map(value).collect()
}

#[test]
fn the_ends_of_a_formula_are_proved_and_each_value_that_it_takes_is_found() {
    let mut tally = Tally::default();
    for mut rng in seeds(60) {
        let formula = fill("#", 2, &mut rng);
        let values = values(&policy(&table(&formula, "")));
        tally.add_ends_and_a_value(values, &mut rng, |invariant| table(&formula, invariant));
    }
    tally.assert_that_few_are_open(2);
}

/// With every fact given, nothing else can stand in for a value that the lowering has wrong.
#[test]
fn each_form_has_the_value_of_the_scan_in_single_cases() {
    let (mut tally, all_facts) = (Tally::default(), all_facts());
    let forms =
        FORMS.iter().map(|form| form.to_string()).chain(CONDITIONS.map(|test| format!("if {test} then 1 else 0")));
    for (form, mut rng) in forms.cycle().zip(seeds(4 * (FORMS.len() + CONDITIONS.len()) as u64)) {
        // Halves of both signs tell the ways of rounding apart, and small numbers are often equal.
        let operand = |symbol: char| match symbol {
            '#' => rng.pick(&["a", "b", "(a / 2)", "(b - a / 2)"]).to_string(),
            '?' => "a < b".to_owned(),
            other => other.to_string(),
        };
        let formula: String = form.chars().map(operand).collect();
        let values = values(&policy(&table(&formula, "")));
        for _ in 0..6 {
            let case = rng.below(values.len());
            let (given, value) = (&all_facts[case], values[case]);
            let files = table(&formula, &format!("{{name: i, given: {given}, expect: {{y: '!= {value}'}}}}"));
            tally.add(settled(&files), false, &files);
        }
    }
    tally.assert_that_few_are_open(0);
}

#[test]
fn two_formulas_are_equivalent_only_if_every_case_has_one_value() {
    let mut tally = Tally::default();
    for mut rng in seeds(40) {
        let formula = fill("#", 2, &mut rng);
        let edit = rng.pick(&["max(@, 0)", "min(@, 3)", "abs(@)", "floor(@)", "if a = 3 and b = 4 then 0 else @"]);
        let files = table(&edit.replace('@', &formula), "");
        let (old, new) = (policy(&table(&formula, "")), policy(&files));
        tally.add(is_equivalent(&old, &new), values(&old) == values(&new), &files);
    }
    tally.assert_that_few_are_open(5);
}
