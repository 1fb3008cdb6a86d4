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
