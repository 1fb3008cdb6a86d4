//! Where `spine diff` must see that order matters: for which error comes first, for rounding, and for ties.

use crate::support::Folder;

/// A table of the integer `b`, with a rule for each of `rules`.
fn table(hit_policy: &str, output: &str, rules: &[String]) -> String {
    format!(
        "id: t\nversion: 1\nhit_policy: {hit_policy}\ninputs: [{{name: b, type: integer}}]\n\
         outputs: [{{name: x, {output}}}]\nrules: [{}]\n",
        rules.join(", ")
    )
}

fn rule(cell: &str, expression: &str) -> String {
    format!("{{when: {{b: '{cell}'}}, then: {{x: {{expression: '{expression}'}}}}}}")
}

fn always(expressions: &[&str]) -> Vec<String> {
    expressions.iter().map(|expression| rule("-", expression)).collect()
}

fn diff(old: &str, new: &str) -> String {
    Folder::new().with("old.yaml", old).with("new.yaml", new).run("diff old.yaml new.yaml").stdout
}

fn reversed(hit_policy: &str, output: &str, rules: &[String]) -> String {
    let backwards: Vec<String> = rules.iter().rev().cloned().collect();
    diff(&table(hit_policy, output, rules), &table(hit_policy, output, &backwards))
}

fn errors(old: &str, new: &str) -> String {
    format!("  old: the error `{old}`\n  new: the error `{new}`\n  facts: {{\"b\":0}}\n")
}

#[test]
fn a_rule_of_an_any_table_fails_before_it_can_disagree() {
    let with = |second: &str| {
        "id: t\nversion: 1\nhit_policy: ANY\ninputs: [{name: b, type: integer}]\noutputs: [{name: g}, {name: v}]\n\
         rules: [then: {g: x, v: 1}, {when: {b: 0}, then: {g: y, v: SECOND}}]\n"
            .replace("SECOND", second)
    };
    let said = diff(&with("{expression: 1 / b}"), &with("2"));
    assert!(said.contains(&errors("arithmetic", "multiple-match")), "{said}");
}

#[test]
fn the_first_rule_to_fail_gives_the_error_wherever_every_match_is_computed() {
    let rules = [rule("0", "1 / b"), rule("0", "b - 1")];
    let collecting = ["SUM", "MIN", "MAX", "COUNT", "COUNT DISTINCT"].map(|by| format!("COLLECT {by}"));
    for hit_policy in ["ANY", "RULE ORDER", "COLLECT"].into_iter().chain(collecting.iter().map(String::as_str)) {
        let said = reversed(hit_policy, "type: number, range: '>= 0'", &rules);
        assert!(said.contains(&errors("arithmetic", "invalid-output")), "{hit_policy}: {said}");
    }
}

#[test]
fn a_column_can_fail_before_a_rule_that_fails_in_both() {
    let old = table("COLLECT SUM", "type: number", &always(&["1 / b"]));
    let said = diff(&old, &old.replace("type: integer", "type: integer, range: '< 0, > 0'"));
    assert!(said.contains(&errors("arithmetic", "invalid-facts")), "{said}");
}

#[test]
fn a_column_fails_even_where_a_part_of_it_is_a_column_too() {
    let with = |columns: &str| {
        format!(
            "id: t\nversion: 1\ninputs: [{columns}, {{name: part, expression: 1 / b}}]\noutputs: [{{name: x}}]\n\
             rules: [then: {{x: 1}}]\n"
        )
    };
    let (whole, held) = ("{name: whole, expression: 1 / b + 1}", "{name: b, type: integer, range: '< 0, > 0'}");
    let said = diff(&with(&format!("{whole}, {held}")), &with(&format!("{held}, {whole}")));
    assert!(said.contains(&errors("arithmetic", "invalid-facts")), "{said}");
}

#[test]
fn a_sum_that_rounds_depends_on_the_order_of_its_terms() {
    let sum = |terms: &[&str]| table("COLLECT SUM", "type: number", &always(terms));
    for (old, new) in [
        (&["b / 3", "1000", "-1000"][..], &["1000", "-1000", "b / 3"][..]),
        (&["1 / 3", "1000", "-1000"], &["1000", "-1000", "1 / 3"]),
        (&["b / 3", "1000", "-1000"], &["b / 3"]),
    ] {
        let said = diff(&sum(old), &sum(new));
        assert!(said.contains("  facts: ") && said.ends_with("\n1 change\n"), "{old:?}: {said}");
    }
}

#[test]
fn terms_may_move_where_that_cannot_change_the_rounding() {
    assert_eq!(reversed("COLLECT SUM", "type: number", &always(&["b * 0.25", "1000", "-0.001"])), "equivalent\n");
    let bands = [rule("< 0", "b / 3"), rule("[0..9]", "b / 7"), rule("> 9", "1000")];
    assert_eq!(reversed("COLLECT SUM", "type: number", &bands), "equivalent\n");
}

#[test]
fn of_equal_instants_the_first_rule_gives_the_offset() {
    let rules = always(&[r#"@"2027-01-01T01:00:00+01:00""#, r#"@"2027-01-01T00:00:00Z""#]);
    for hit_policy in ["ANY", "COLLECT MIN", "COLLECT MAX"] {
        let said = reversed(hit_policy, "type: date-time", &rules);
        assert!(said.contains("  facts: ") && said.ends_with("\n1 change\n"), "{hit_policy}: {said}");
    }
}

/// A table of the fact `f.b`, with one rule.
fn node_table(cell: &str, expression: &str) -> String {
    table("FIRST", "type: number", &[rule(cell, expression)]).replace("type: integer", "expression: f.b")
}

/// The diff of a workflow with a copy in which the nodes `one` and `two` have changed places.
fn swapped(one: &str, two: &str, keys_of_one: &str) -> String {
    let start = "name: w\nversion: 1\ninput_data: {f: {schema: f.json}}\nnodes:\n";
    let first = format!("- {{id: one, decision: one.dmn.yaml, inputs: [f], {keys_of_one}}}\n");
    let second = "- {id: two, decision: two.dmn.yaml, inputs: [f]}\n";
    let folder = Folder::new()
        .with("f.json", r#"{"type": "object", "required": ["b"], "properties": {"b": {"type": "integer"}}}"#)
        .with("one.dmn.yaml", one)
        .with("two.dmn.yaml", two)
        .with("old.yaml", format!("{start}{first}{second}"))
        .with("new.yaml", format!("{start}{second}{first}"));
    folder.run("diff old.yaml new.yaml").stdout
}

#[test]
fn the_first_node_to_fail_gives_a_runs_error() {
    let divides = node_table("-", "1 / b");
    let expected = "changed: `two` now runs before `one`, so a run that gave the error `arithmetic` \
        gives the error `no-match` (facts: {\"f\":{\"b\":0}})\n1 change\n";
    assert_eq!(swapped(&divides, &node_table("!= 0", "1"), ""), expected);
    assert_eq!(swapped(&divides, &node_table("!= 1", "1"), ""), "equivalent\n");
    assert_eq!(swapped(&divides, &node_table("-", "2 / b"), ""), "equivalent\n");
}

#[test]
fn a_node_may_stop_a_run_by_its_invariant() {
    let checked = node_table("-", "b") + "invariants: [{name: i, expect: {x: '> 0'}, check: run_time}]";
    let said = swapped(&checked, &node_table("!= 0", "1"), "");
    assert!(said.contains("the error `broken-invariant` gives the error `no-match`"), "{said}");
}

#[test]
fn a_node_that_fails_sooner_spares_a_person_the_question() {
    let said = swapped(&node_table("-", "1"), &node_table("!= 0", "1"), "requires_human: true");
    assert!(said.contains("after asking a person at `one` gives the error `no-match` ("), "{said}");
}
