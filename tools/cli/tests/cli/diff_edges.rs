//! Changes that `spine diff` could take for none, and sameness that it could take for a change.

use crate::support::{Folder, Run};

/// The diff of a file with a copy that has been edited.
fn edited(folder: Folder, text: &str, edits: &[(&str, &str)]) -> Run {
    let new = edits.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    folder.with("old.yaml", text).with("new.yaml", new).run("diff old.yaml new.yaml")
}

fn giving(expression: &str, output: &str) -> String {
    format!(
        "id: t\nversion: 1\noutputs: [{{name: x, {output}}}]\nrules: [then: {{x: {{expression: '{expression}'}}}}]\n"
    )
}

const WORKFLOW: &str = "name: w\nversion: 1\ninput_data: {order: {schema: order.json}}\nnodes:
- {id: a, decision: t.dmn.yaml, inputs: [order]}
- {id: b, decision: t.dmn.yaml, inputs: [order]}
- {id: fee, decision: first.dmn.yaml, inputs: [order], requires_human: true, decided_by: Manager}
";

fn between_tables(first: &str, second: &str, edits: &[(&str, &str)]) -> Run {
    let folder = Folder::new().with("first.dmn.yaml", first).with("second.dmn.yaml", second);
    edited(folder, WORKFLOW, &[edits, &[("first", "second")]].concat())
}

#[test]
fn moving_other_nodes_hides_no_change() {
    let [old, new] = [25_000, 30_000].map(|cap| giving(&format!("min(order.kg * 0.01, {cap})"), "type: number"));
    let run = between_tables(&old, &new, &[("id: a", "id: c"), ("id: b", "id: a"), ("id: c", "id: b")]);
    assert!(run.exit == 1 && run.stdout.contains("at `fee`"), "{run:?}");
}

#[test]
fn who_is_asked_and_what_they_may_choose_are_compared() {
    let [old, new] = ["0, 1, 2", "0, 12"].map(|values| giving("0", &format!("type: integer, values: [{values}]")));
    assert!(between_tables(&old, &new, &[]).stdout.contains("what a person may choose differs"));
    let folder =
        Folder::new().with("a.json", r#"{"type": "string", "maxLength": 3}"#).with("b.json", r#"{"type": "string"}"#);
    let [short, any] = ["a", "b"].map(|name| giving(r#""EUR""#, &format!("schema: {name}.json")));
    let run =
        edited(folder.with("first.dmn.yaml", short).with("second.dmn.yaml", any), WORKFLOW, &[("first", "second")]);
    assert!(run.stdout.contains("what a person may choose differs"), "{run:?}");
    assert!(between_tables(&old, &old, &[("Manager", "Intern")]).stdout.contains("who is asked differs"));
}

#[test]
fn a_run_time_invariant_changes_with_the_column_that_it_names() {
    let table = "id: t\nversion: 1\ninputs: [{name: area, expression: a * b, type: number}]\noutputs: [{name: x}]\n\
        rules: [then: {x: 1}]\ninvariants: [{name: n, expect: {area: '!= 77'}, check: run_time}]\n";
    assert!(edited(Folder::new(), table, &[("a * b", "a * b + 1")]).stdout.contains("other invariants are checked"));
    assert_eq!(edited(Folder::new(), table, &[("area", "size")]).exit, 0);
}

#[test]
fn a_change_is_told_as_its_example_really_ends() {
    let table = "id: t\nversion: 1\ninputs: [{name: b, type: number}]\noutputs: [{name: x, type: number, range: '>= 0'}]\n\
        rules: [{when: {b: 0}, then: {x: {expression: 1 / b}}}]\ndefault: {x: 0}\n";
    let expected = "changed: b 0\n  old: the error `arithmetic`\n  new: the error `invalid-output`\n  facts: {\"b\":0}\n\n1 change\n";
    assert_eq!(edited(Folder::new(), table, &[("1 / b", "b - 1")]).stdout, expected);
}

#[test]
fn a_total_with_a_rule_that_may_fail_is_equivalent_to_itself_in_any_order() {
    let rules =
        ["- {when: {kg: '> 1'}, then: {fee: {expression: kg * rate}}}\n", "- {when: {kg: '> 5'}, then: {fee: 2}}\n"];
    let start = "id: t\nversion: 1\nhit_policy: COLLECT SUM\ninputs: [{name: kg, type: number}]\n\
        outputs: [{name: fee, type: number, range: '>= 0'}]\nrules:\n";
    for order in [rules.concat(), format!("{}{}", rules[1], rules[0])] {
        let run = edited(Folder::new(), &format!("{start}{}", rules.concat()), &[(&rules.concat(), &order)]);
        assert_eq!(run.stdout, "equivalent\n");
    }
}

#[test]
fn a_moved_cap_floor_or_threshold_is_shown_by_an_example() {
    let edits = [
        ("min(order.kg * 0.01, 25000)", "25000", "30000"),
        ("max(10, min(order.kg / 8, 900)) + 1", "900", "901"),
        ("max(order.kg - 5000, -77777)", "77777", "77778"),
        ("round half up(order.kg * 0.2, 2)", "half up", "down"),
        (r#"@"2027-01-01T00:30:00+01:00".year + order.kg"#, "2027-01-01T00:30:00+01:00", "2026-12-31T23:30:00Z"),
        ("if order.kg * 3 > 600 then 1 else 0", ">", ">="),
    ];
    for (expression, from, to) in edits {
        let run = edited(Folder::new(), &giving(expression, "type: number"), &[(from, to)]);
        assert!(run.stdout.contains("  facts: ") && run.stdout.ends_with("\n1 change\n"), "{expression}: {run:?}");
    }
}

#[test]
fn failing_with_another_error_is_a_change() {
    let table = "id: t\nversion: 1\ninputs: [{name: share, expression: 1 / b, type: number}]\noutputs: [{name: x}]\n\
        rules: [then: {x: 1}]\n";
    let guarded = "expression: 'if b = 0 then -1 else 1', range: '> 0'";
    let run = edited(Folder::new(), table, &[("expression: 1 / b", guarded)]);
    let expected = "  old: the error `arithmetic`\n  new: the error `invalid-facts`\n  facts: {\"b\":0}\n";
    assert!(run.exit == 1 && run.stdout.contains(expected), "{run:?}");
}

#[test]
fn the_same_instant_with_another_offset_is_another_output() {
    let table =
        "id: t\nversion: 1\noutputs: [{name: x}]\nrules: [then: {x: {expression: '@\"2027-01-01T01:00:00+01:00\"'}}]\n";
    assert!(edited(Folder::new(), table, &[("01:00:00+01:00", "00:00:00Z")]).stdout.ends_with("\n1 change\n"));
}

#[test]
fn a_moved_age_limit_is_shown_by_dates() {
    let table = "id: t\nversion: 1\noutputs: [{name: x}]\nrules: [{when: {age: '>= 18'}, then: {x: 1}}]\ndefault: {x: 0}\n\
        inputs: [{name: age, expression: 'years and months duration(born, today).years'}, {name: born, type: date}, \
        {name: today, type: date}]\n";
    assert!(edited(Folder::new(), table, &[("18", "21")]).stdout.ends_with("\n1 change\n"));
}

#[test]
fn a_choice_may_move_between_an_expression_and_the_rules() {
    let table = "id: t\nversion: 1\nhit_policy: FIRST\ninputs: [{name: n, type: number}]\noutputs: [{name: x, type: number}]\n\
        rules: [RULES]\n";
    let (split, capped) =
        ("{when: {n: '> 100'}, then: {x: 100}}, then: {x: {expression: n}}", "then: {x: {expression: 'min(n, 100)'}}");
    let chosen = "then: {x: {expression: if n > 100 then 100 else n}}";
    for (old, new) in [(capped, split), (chosen, split), (capped, &capped.replace("n, 100", "100, n"))] {
        assert_eq!(edited(Folder::new(), &table.replace("RULES", old), &[(old, new)]).stdout, "equivalent\n", "{new}");
    }
    let moved = split.replace("> 100", "> 101");
    assert!(edited(Folder::new(), &table.replace("RULES", capped), &[(capped, &moved)]).stdout.contains("  facts: "));
}

#[test]
fn a_vendors_annotation_is_no_change() {
    let schema = crate::support::SCHEMA.replacen('{', r#"{"x-owner": "Post room","#, 1);
    let run = edited(Folder::new().with("other.json", schema), crate::support::TABLE, &[("order.json", "other.json")]);
    assert_eq!(run.stdout, "equivalent\n");
}

#[test]
fn equal_amounts_of_different_units_are_different_outputs() {
    let table = "id: t\nversion: 1\ninputs: [{name: start, type: date-time}]\noutputs: [{name: x}]\n\
        rules: [then: {x: {expression: 'OLD'}}]\n";
    for (old, new) in [
        (r#"start + @"P5Y""#, r#"start + @"PT1M""#),
        (r#"@"P1M""#, r#"@"PT1S""#),
        (r#"[@"P0M"]"#, r#"[@"PT0S"]"#),
        (r#"@"00:01:00Z""#, r#"@"1970-01-01T00:01:00Z""#),
    ] {
        let run = edited(Folder::new(), &table.replace("OLD", old), &[(old, new)]);
        assert!(run.stdout.contains("  facts: ") && run.stdout.ends_with("\n1 change\n"), "{old}: {run:?}");
    }
}

#[test]
fn a_schemas_default_is_a_change() {
    let with = |default: &str| {
        crate::support::SCHEMA.replace(r#""type": "string""#, &format!(r#""type": "string", "default": "{default}""#))
    };
    let folder = Folder::new().with("order.json", with("A")).with("other.json", with("B"));
    let run = edited(folder, crate::support::TABLE, &[("order.json", "other.json")]);
    assert_eq!(run.stdout, "changed: the schema of `order` has other defaults\n1 change\n");
}

#[test]
fn lists_that_trade_their_types_accept_other_values() {
    let table = "id: t\nversion: 1\noutputs: [{name: x}]\nrules: [then: {x: 1}]\ninputs:\n\
        - {name: a.xs, type: list, items: integer}\n- {name: a.ys, type: list, items: number}\n";
    let run = edited(Folder::new(), table, &[("a.xs", "a.zs"), ("a.ys", "a.xs"), ("a.zs", "a.ys")]);
    assert!(run.stdout.ends_with("changed: the schema of `a` accepts other values\n3 changes\n"), "{run:?}");
    assert!(run.stdout.contains(r#"{"xs":[],"ys":[0.01]}"#) && run.stdout.contains(r#"{"xs":[0.01],"ys":[]}"#));
}

#[test]
fn a_new_invariant_is_no_change_only_if_it_is_true() {
    let with = |cell: &str| {
        let invariant = format!("invariants: [{{name: Cheap, expect: {{x: '{cell}'}}}}]\nrules");
        edited(Folder::new(), &giving("min(n, 9)", "type: number"), &[("rules", &invariant)]).stdout
    };
    assert_eq!(with("<= 9"), "equivalent\n");
    assert_eq!(with("< 9"), "changed: other invariants are checked, and the new \"Cheap\" is false\n1 change\n");
}

#[test]
fn dropping_a_false_invariant_is_noted() {
    let invariant = "invariants: [{name: Cheap, expect: {x: '< 9'}}]";
    let run = edited(Folder::new(), &(giving("9", "type: number") + invariant), &[(invariant, "")]);
    assert_eq!(run.stdout, "note: the old invariant \"Cheap\" was false, and no longer stops any case\nequivalent\n");
}
