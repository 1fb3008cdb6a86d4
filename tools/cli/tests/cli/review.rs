//! A generated table decides nothing until a person has reviewed it.

use crate::support::{Folder, TABLE, VERDICT};

fn generated(table: &str, review: &str) -> Folder {
    Folder::new().table(format!("{table}provenance: {{generated_by: a model, {review}}}\n"))
}

#[test]
fn a_missing_or_blank_reviewer_stops_every_command() {
    for review in ["", "reviewed_by: ", "reviewed_by: ' '", "reviewed_by: null", "reviewed_at: 2026-12-01"] {
        for command in ["check .", "generate .", "eval t.dmn.yaml --input facts.json"] {
            generated(TABLE, review).run(command).assert_fails(2, "error[unreviewed]");
        }
    }
    assert_eq!(generated(TABLE, "reviewed_by: Ada").eval("facts.json").stdout, VERDICT);
}

#[test]
fn the_model_that_wrote_a_table_cannot_review_it() {
    let by = |model: &str, reviewer: &str| {
        Folder::new().table(format!("{TABLE}provenance: {{generated_by: '{model}', reviewed_by: '{reviewer}'}}\n"))
    };
    for (model, reviewer) in [
        ("a-model", "a-model"),
        ("a-model", " A Model "),
        ("gpt-4o", "GPT4o"),
        ("openai/gpt-4o", "gpt-4o"),
        ("gpt-4o", "openai/gpt-4o-2024-08-06"),
        ("gpt-4o-2024-08-06", "gpt-4o"),
        ("gpt-4o", "checked by gpt4o"),
        ("us.anthropic.claude-opus-4", "claude-opus-4"),
        ("llama3.1:8b", "llama3.1:latest"),
        ("anthropic/claude-opus-4", "Claude"),
        ("a-model", "a-model (self-check)"),
    ] {
        assert_eq!(by(model, reviewer).findings(), ["unreviewed 15:".to_owned() + &(32 + model.len()).to_string()]);
        by(model, reviewer).eval("facts.json").assert_fails(2, "cannot review its own work");
    }
    for (model, reviewer) in [("claude", "Claude Dupont"), ("gpt-4o, asked by Ada", "Ada"), ("o1", "Officer 01")] {
        assert_eq!(by(model, reviewer).eval("facts.json").stdout, VERDICT);
    }
    generated(TABLE, "").run("review t.dmn.yaml --by A-Model").assert_fails(2, "cannot review its own work");
}

#[test]
fn check_reports_the_other_findings_too() {
    assert_eq!(generated(&TABLE.replace(">= 30", "> 30"), "").findings(), ["gap 11:1", "unreviewed 15:14"]);
}

#[test]
fn a_digest_binds_the_review_to_the_logic_and_not_to_the_layout() {
    let found = generated(TABLE, "reviewed_by: Ada, reviewed_sha256: none").run("check . --format json").lines();
    let review = format!(
        "reviewed_by: Ada, reviewed_sha256: {}",
        found[0]["help"].as_str().unwrap().rsplit(' ').next().unwrap()
    );
    for (old, new) in
        [("", ""), ("1.10", "2 # new"), ("Gebühr", "Fee"), ("\"< 30\"", "'< 30'"), ("\n", "\r\n"), ("UNIQUE", "unique")]
    {
        assert_eq!(generated(&TABLE.replace(old, new), &review).eval("facts.json").exit, 0, "{new}");
    }
    let changes = [
        ("4.50", "4.51"),
        ("< 30", "< 29"),
        ("0.80", "0.8 + 1"),
        ("UNIQUE", "FIRST"),
        ("order.kg", "order.kg / 2"),
        ("rules:", "invariants: [{name: n, expect: {fee: '< 9'}, check: run_time}]\nrules:"),
        ("rules:", "default: {fee: 0}\nrules:"),
        ("fee, type: number", "fee, type: number, range: '< 99'"),
    ];
    for (old, new) in changes {
        generated(&TABLE.replace(old, new), &review)
            .eval("facts.json")
            .assert_fails(2, "has changed since it was reviewed");
    }
}

#[test]
fn quotes_that_change_an_outputs_type_undo_the_review() {
    let folder = Folder::new().table("id: t\nversion: 1\noutputs: [{name: ok}]\nrules: [then: {ok: false}]\n");
    assert_eq!(folder.run("review t.dmn.yaml --by Ada").exit, 0);
    let quoted = std::fs::read_to_string(folder.path("t.dmn.yaml")).unwrap().replace("false", "'false'");
    folder.table(quoted).eval("facts.json").assert_fails(2, "has changed since it was reviewed");
}
