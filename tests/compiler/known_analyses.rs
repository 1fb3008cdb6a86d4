//! Small tables whose findings were worked out in advance.

use crate::support;

/// Each rule is its cells for `a` and `b`, and then its output, between bars.
fn findings(hit_policy: &str, inputs: &str, rules: &[&str]) -> Vec<String> {
    let rule = |rule: &&str| {
        let mut parts = rule.split('|');
        let when: Vec<_> = ["a", "b"].iter().zip(parts.by_ref()).filter(|(_, cell)| *cell != "-").collect();
        let when: Vec<_> = when.iter().map(|(name, cell)| format!("{name}: '{cell}'")).collect();
        format!("  - {{when: {{{}}}, then: {{out: {}}}}}\n", when.join(", "), parts.next().unwrap_or("ok"))
    };
    let yaml = format!(
        "id: t\nversion: 1\nhit_policy: {hit_policy}\ninputs: [{inputs}]\n\
         outputs: [{{name: out, type: string, values: [no, ok]}}]\nrules:\n{}",
        rules.iter().map(rule).collect::<String>()
    );
    let found = support::compile_text(&yaml).diagnostics;
    found.iter().map(|found| format!("{} {:?}: {}", found.code.name(), found.rules, found.label)).collect()
}

const CLEAN: [&str; 0] = [];
const NUMBER: &str = "{name: a, type: number}";

#[test]
fn an_open_range_leaves_both_ends_of_the_domain() {
    let found = findings("UNIQUE", "{name: a, type: number, range: '[0..100]'}", &["(0..100)"]);
    assert_eq!(found, ["gap []: nothing covers a 0", "gap []: nothing covers a 100"]);
}

#[test]
fn integers_are_discrete_and_numbers_are_not() {
    let rules = ["<= 5", "[6..10]", ">= 11"];
    assert_eq!(findings("UNIQUE", "{name: a, type: integer}", &rules), CLEAN);
    assert_eq!(
        findings("UNIQUE", NUMBER, &rules),
        ["gap []: nothing covers a (5..6)", "gap []: nothing covers a (10..11)"]
    );
}

#[test]
fn dates_are_discrete() {
    let rules = [r#"< date("2027-03-01")"#, r#"[date("2027-03-01")..date("2027-03-31")]"#, r#">= date("2027-04-01")"#];
    assert_eq!(findings("UNIQUE", "{name: a, type: date}", &rules), CLEAN);
}

#[test]
fn a_gap_in_a_difference_of_dates_has_no_far_end() {
    let found = findings("UNIQUE", "{name: a, expression: end - start, type: days}", &["[0..30]"]);
    assert_eq!(found, ["gap []: nothing covers a < 0", "gap []: nothing covers a > 30"]);
}

#[test]
fn a_negation_leaves_a_gap_and_makes_an_overlap() {
    let found = findings("UNIQUE", NUMBER, &["not(0)", "> 0"]);
    assert_eq!(found, ["gap []: nothing covers a 0", "overlap [1, 2]: both match a > 0"]);
}

#[test]
fn null_counts_in_an_optional_column() {
    let found = findings("UNIQUE", "{name: a, type: number, optional: true}", &["< 18", ">= 18"]);
    assert_eq!(found, ["gap []: nothing covers a null"]);
}

#[test]
fn gaps_are_found_across_columns() {
    let inputs = "{name: a, type: number, range: '>= 0'}, {name: b, type: string, values: [cat, dog]}";
    let found = findings("UNIQUE", inputs, &["[12..15)|-", ">= 15|cat", ">= 18|dog"]);
    assert_eq!(found, ["gap []: nothing covers a [0..12)", r#"gap []: nothing covers a [15..18), b "dog""#]);
}

#[test]
fn a_word_and_its_negation_cover_every_string() {
    assert_eq!(findings("UNIQUE", "{name: a, type: string}", &[r#""a""#, r#"not("a")"#]), CLEAN);
}

#[test]
fn several_rules_can_hide_one_together() {
    let found = findings("FIRST", NUMBER, &["< 10", ">= 10", "[5..15]"]);
    assert_eq!(found, ["dead-rule [3, 1, 2]: rules 1, 2 together win wherever it matches"]);
}

#[test]
fn a_later_rule_of_higher_priority_hides_an_earlier_one() {
    let found = findings("PRIORITY", NUMBER, &[">= 18|-|ok", "-|-|no"]);
    assert_eq!(found, ["dead-rule [1, 2]: rule 2 wins wherever it matches"]);
}

#[test]
fn columns_with_one_expression_are_one_value() {
    let inputs = "{name: a, expression: x + y, type: number}, {name: b, expression: x+y, type: number}";
    assert_eq!(findings("UNIQUE", inputs, &["< 5|-", "-|>= 5"]), CLEAN);
}
