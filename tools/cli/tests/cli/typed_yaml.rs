//! YAML as people type it: read rightly, or refused with the form to write.

use crate::support::{Folder, Run, TABLE, VERDICT};

fn with_cell(column: &str, cell: &str) -> Folder {
    Folder::new().table(format!(
        "id: t\nversion: 1\ninputs: [{{name: c, {column}}}]\noutputs: [{{name: fee, type: number}}]\n\
         default: {{fee: 0}}\nrules:\n  - when:\n      c: {cell}\n    then: {{fee: 1}}\n"
    ))
}

fn eval(folder: Folder, values: &[&str]) -> Run {
    folder
        .with("rows.jsonl", values.iter().map(|value| format!("{{\"c\": {value}}}\n")).collect::<String>())
        .eval("rows.jsonl")
}

#[test]
fn unquoted_cells_mean_what_they_say() {
    let cases = [
        ("type: number", "[1..5]", "5", "5.1"),
        ("type: number", "(1..5)", "1.1", "1"),
        ("type: number", "[1, 5]", "5", "3"),
        ("type: number", "<= 1.10 # a comment", "1.1", "1.11"),
        ("type: number", "-5", "-5", "5"),
        ("type: number", "010", "10", "8"),
        ("type: number", "0.1000000000000000000001", "0.1000000000000000000001", "0.1"),
        ("type: number, optional: true", "~", "null", "0"),
        ("type: Boolean", "True", "true", "false"),
        ("type: DATE", "2027-03-01", r#""2027-03-01""#, r#""2027-03-02""#),
        ("type: date", "[2027-03-01..2027-03-31]", r#""2027-03-31""#, r#""2027-04-01""#),
        ("type: string, values: [yes, no, NO]", "NO", r#""NO""#, r#""no""#),
        ("type: string, values: [1.10, 1.1]", "1.10", r#""1.10""#, r#""1.1""#),
        ("type: string, values: [n/a, self-employed, x]", "not(n/a, x)", r#""self-employed""#, r#""n/a""#),
        ("type: string", r#"["a", "b, c"]"#, r#""b, c""#, r#""b""#),
    ];
    for (column, cell, inside, outside) in cases {
        let run = eval(with_cell(column, cell), &[inside, outside]);
        assert_eq!(run.fees(), ["1", "0"], "{cell}: {run:?}");
    }
}

#[test]
fn a_cell_that_yaml_would_misread_is_refused_with_its_quoted_form() {
    for cell in ["!= 5", "!=5", "> 5", ">5", ">-5", ">50", ">= 5", "[1..5)", "]1..5]", "-"] {
        let run = eval(with_cell("type: number", cell), &["5"]);
        run.assert_fails(2, &format!("\"{cell}\""));
        run.assert_fails(2, "t.dmn.yaml:8:10");
    }
    eval(with_cell("type: string", r#""a", "b""#), &["5"]).assert_fails(2, r#"write '"a", "b"'"#);
}

#[test]
fn a_comma_inside_a_number_is_never_read_as_alternatives() {
    for cell in ["1,000", "< 4,50", "[1,000]", "[1,000..2,000]", "[0..1,000]", "-1,000", "1,000.50"] {
        let run = eval(with_cell("type: number", cell), &["1"]);
        assert!(run.exit == 2 && run.stderr.contains("t.dmn.yaml:8:"), "{cell}: {run:?}");
    }
}

#[test]
fn a_bare_word_in_an_open_column_shows_both_fixes() {
    eval(with_cell("type: string", "GOLD"), &["1"]).assert_fails(2, r#"as '"GOLD"', or declare the column's `values`"#);
}

#[test]
fn anchors_comments_and_letter_case_change_nothing() {
    let table = TABLE.replace("UNIQUE", "unique # one rule").replace("type: number", "type: Number");
    let table = table.replace(r#"{weight: "< 30", zone: abroad}"#, "{<<: *light, zone: abroad}").replacen(
        "when: ",
        "when: &light ",
        1,
    );
    let folder = Folder::new().table(format!("---\n# Fees\n{table}...\n"));
    assert_eq!((folder.findings(), folder.eval("facts.json").stdout), (Vec::new(), VERDICT.to_owned()));
}

#[test]
fn a_repeated_key_is_an_error() {
    assert_eq!(Folder::new().table(format!("{TABLE}version: 2\n")).findings(), ["duplicate 15:1"]);
}
