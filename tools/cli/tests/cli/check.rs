//! `spine check` and `spine generate`.

use serde_json::json;

use crate::support::{Folder, SCHEMA, TABLE};

fn with_gap() -> Folder {
    Folder::new().table(TABLE.replace(">= 30", "> 30"))
}

#[test]
fn a_sound_table_passes_by_file_folder_and_standard_input() {
    let folder = Folder::new();
    for run in [folder.run("check t.dmn.yaml"), folder.run("check . t.dmn.yaml"), folder.pipe("check -", TABLE)] {
        assert_eq!((run.exit, &*run.stdout, &*run.stderr), (0, "", "checked 1 table: 0 errors, 0 warnings\n"));
    }
}

#[test]
fn a_gap_fails_with_its_place_and_no_colour() {
    let run = with_gap().run("check t.dmn.yaml");
    run.assert_fails(2, "error[gap]: no rule of `shipping` matches some inputs\n  --> t.dmn.yaml:11:1");
    assert!(!run.stderr.contains('\u{1B}'));
}

#[test]
fn the_facts_of_a_json_finding_reproduce_it_in_eval() {
    for (cell, code, rules, error) in
        [("> 30", "gap", json!(null), "no-match"), (">= 29", "overlap", json!([1, 3]), "multiple-match")]
    {
        let folder = Folder::new().table(TABLE.replace(">= 30", cell));
        let run = folder.run("check t.dmn.yaml --format json");
        let found = &run.lines()[0];
        assert_eq!((run.exit, &found["code"], &found["rules"]), (2, &json!(code), &rules));
        assert_eq!((&found["severity"], &found["file"]), (&json!("error"), &json!("t.dmn.yaml")));
        assert_eq!(found["example"].as_object().unwrap().len(), 3);
        folder
            .pipe("eval t.dmn.yaml --input -", &found["facts"].to_string())
            .assert_fails(3, &format!("error[{error}]"));
    }
}

#[test]
fn a_warning_does_not_fail() {
    let run = Folder::new()
        .table(format!("{TABLE}  - {{when: {{weight: '< 0'}}, then: {{fee: 0}}}}\n"))
        .run("check . --format json");
    let found = &run.lines()[0];
    assert_eq!(
        (run.exit, &found["code"], &found["severity"], &found["rules"]),
        (0, &json!("dead-rule"), &json!("warning"), &json!([4]))
    );
}

#[test]
fn a_lint_can_be_allowed_and_nothing_else_can() {
    assert_eq!(with_gap().run("check . --allow gap").exit, 0);
    assert_eq!(with_gap().run("check . --allow overlap").exit, 2);
    with_gap().run("check . --allow gaps").assert_fails(2, "did you mean `gap`?");
    with_gap().run("check . --allow unreviewed").assert_fails(2, "`unreviewed` can never be allowed");
}

#[test]
fn faults_in_a_table_and_its_schema_come_at_once() {
    let folder = Folder::new().table(TABLE.replace("hit_policy", "hitpolicy").replace("4.50", "cheap"));
    let folder = folder.with("order.json", SCHEMA.replace("minimum", "minimun"));
    assert_eq!(folder.findings(), ["unknown-key 3:1", "invalid-value 12:54", "unsupported-keyword 4:30"]);
}

#[test]
fn a_comparison_with_a_list_is_not_read_as_membership() {
    let schema = SCHEMA
        .replace(r#""coupon": {"type": "string"}"#, r#""coupon": {"type": "array", "items": {"type": "string"}}"#);
    let table = TABLE.replace("order.coupon, type: string", "'order.zone in != order.coupon', type: boolean");
    let folder = Folder::new().table(table).with("order.json", schema.replace(r#"["kg","#, r#"["coupon", "kg","#));
    folder.run("check .").assert_fails(2, "expected a string, but `order.coupon` is a list");
}

#[test]
fn a_missing_file_is_named() {
    Folder::new().run("check nothing.dmn.yaml").assert_fails(2, "error[unreadable]: cannot read nothing.dmn.yaml");
}

#[test]
fn generate_prints_a_match_with_no_wildcard_arm() {
    let run = Folder::new().run("generate .");
    assert_eq!((run.exit, &*run.stderr), (0, ""));
    let table = run.stdout.split_once("match (").unwrap().1.split_once("pub fn evaluate_batch").unwrap().0;
    assert_eq!(table.matches("rt::by_rule(").count(), 3, "{table}");
    assert!(!table.contains("_ =>") && !table.contains("(_, _)"), "{table}");
}

#[test]
fn generate_prints_no_code_for_a_table_with_errors() {
    with_gap().run("generate .").assert_fails(2, "error[gap]");
    Folder::new().with("copy.dmn.yaml", TABLE).run("generate .").assert_fails(2, "`shipping` appears twice");
}

#[test]
fn a_slip_cannot_take_the_person_or_the_reviewer_out() {
    let table = "id: t\nversion: 1\noutputs: [{name: action}]\nrules: [then: {action: decline}]\n";
    let workflow = "name: w\nversion: 1\ninput_data: {order: {schema: order.json}}\n\
        nodes: [{id: n, decision: t.dmn.yaml, inputs: [order], requires_human: {when: {action: '\"Decline\"'}}}]\n";
    let run = Folder::new().table(table).with("workflow.yaml", workflow).run("check workflow.yaml");
    run.assert_fails(
        2,
        "error[unknown-value]: no rule of `t` gives `action` a value that passes this\n --> workflow.yaml:4:",
    );
    let generated = format!("{table}provenance: {{generated_by: a-model, reviewed_by: false}}\n");
    assert_eq!(Folder::new().table(generated).findings(), ["unreviewed 5:14"]);
}

#[test]
fn a_workflow_that_is_checked_by_its_name_has_the_faults_of_its_files() {
    let base = "name: w\nversion: 1\ninput_data: {order: {schema: order.json}}\n\
        nodes: [{id: fee, decision: t.dmn.yaml, inputs: [order]}]\n";
    let variant = "extends: base.yaml\nversion: 2\n";
    for (file, more, expected) in [
        ("t.dmn.yaml", "  - {when: [\n", "syntax"),
        ("t.dmn.yaml", "id: again\n", "duplicate"),
        ("base.yaml", "results: [\n", "syntax"),
        ("base.yaml", "version: 3\n", "duplicate"),
    ] {
        let folder = Folder::new().with("base.yaml", base).with("workflow.yaml", variant);
        let text = std::fs::read_to_string(folder.path(file)).unwrap();
        let run = folder.with(file, text + more).run("check workflow.yaml --format json");
        let found: Vec<_> = run.lines().iter().map(|found| (found["code"].clone(), found["file"].clone())).collect();
        assert_eq!((run.exit, found), (2, vec![(expected.into(), file.into())]), "{more}");
    }
}
