//! The lowering against the row scan, on random formulas whose every case can be tried.

use std::collections::BTreeSet;

use spine_core::Decimal;
use spine_core::diagnostic::Code;
use spine_project::Style;
use spine_random::Rng;

use crate::support;

const NUMBERS: [&str; 8] = ["a", "b", "a", "b", "3", "0.5", "day.day", "day.month"];
const CONDITIONS: [&str; 7] = [
    "# < #",
    "# = #",
    "# in [1..3)",
    r#"day + duration("P1D") >= date("2024-03-01")"#,
    r#"starts with(word, "ab")"#,
    "some x in [#, a] satisfies x > b",
    "list contains([#, b], a)",
];
/// `#` stands for a number, and `?` for a condition.
const FORMS: [&str; 18] = [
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
    "decimal(#, 0)",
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

fn table(formula: &str, rest: &str) -> String {
    format!(
        r#"id: t
version: 1
inputs:
  - {{name: a, type: integer, range: "[-3..3]"}}
  - {{name: b, type: integer, range: "[0..4]"}}
  - {{name: day, type: date, range: '[date("2024-02-28")..date("2024-03-01")]'}}
  - {{name: word, type: string, values: [abc, ba]}}
outputs: [{{name: y, type: number}}]
rules: [then: {{y: {{expression: '{formula}'}}}}]
{rest}"#
    )
}

fn all_facts() -> Vec<String> {
    let mut all = Vec::new();
    for (a, b) in (-3..=3).flat_map(|a| (0..=4).map(move |b| (a, b))) {
        for day in ["2024-02-28", "2024-02-29", "2024-03-01"] {
            all.extend(["abc", "ba"].map(|word| format!(r#"{{"a":{a},"b":{b},"day":"{day}","word":"{word}"}}"#)));
        }
    }
    all
}

#[test]
fn the_ends_of_a_formula_are_proved_and_each_value_that_it_takes_is_found() {
    let count = std::env::var("SPINE_CASES").map_or(60, |count| count.parse().unwrap());
    let (mut claims, mut open) = (0, 0);
    for seed in 0..count {
        let rng = &mut Rng(seed);
        let formula = fill("#", 2, rng);
        let plain = support::compile_text(&table(&formula, ""));
        assert!(!plain.has_errors(), "{}", plain.render(Style::Plain));
        let scanned = &plain.policies[0].tables[0].table;
        let value =
            |facts: &String| scanned.scan(&scanned.read_facts(facts.as_bytes()).unwrap()).unwrap().outputs[0].ordinal();
        let values: BTreeSet<Decimal> = all_facts().iter().filter_map(value).collect();
        let values = Vec::from_iter(values);
        let (least, most, any) = (values[0], values[values.len() - 1], rng.pick(&values));
        for (cell, is_true) in [(format!("[{least}..{most}]"), true), (format!("!= {any}"), false)] {
            let yaml = table(&formula, &format!("invariants: [{{name: i, expect: {{y: '{cell}'}}}}]"));
            let checked = support::compile_text(&yaml);
            let found = checked.diagnostics.first().map(|finding| finding.code);
            let is_open = found == Some(Code::UnprovenInvariant);
            assert!(
                is_open || found == (!is_true).then_some(Code::Invariant),
                "{yaml}\n{}",
                checked.render(Style::Plain)
            );
            claims += 1;
            open += usize::from(is_open);
        }
    }
    println!("{open} of {claims} claims are open");
    assert!(open * 20 <= claims, "{open} of {claims} claims are open");
}
