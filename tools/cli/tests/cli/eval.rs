//! `spine eval` on JSON and JSON Lines.

use std::io::Read;

use crate::support::{FACTS, Folder, TABLE, VERDICT};

#[test]
fn one_object_gives_one_verdict() {
    let folder = Folder::new();
    for run in [
        folder.eval("facts.json"),
        folder.pipe("eval t.dmn.yaml --input -", FACTS),
        folder.pipe("eval - --input facts.json", TABLE),
    ] {
        assert_eq!((run.exit, &*run.stdout, &*run.stderr), (0, VERDICT, ""));
    }
}

#[test]
fn a_default_has_no_rule() {
    let run = Folder::new().table(TABLE.replace("< 30", "< 1") + "default: {fee: 1e2}\n").eval("facts.json");
    let ending = r#"{"fee":100},"matched_rule_index":null,"matched_rule_annotation":null,"is_default":true}"#;
    assert!(run.stdout.trim_end().ends_with(ending), "{run:?}");
}

#[test]
fn facts_that_do_not_fit_name_each_field() {
    let refused =
        |facts: &str, message| Folder::new().with("facts.json", facts).eval("facts.json").assert_fails(2, message);
    refused(
        r#"{"order": {"kg": -1, "zone": "hom"}}"#,
        "/order/kg: must be at least 0, but is -1\n  /order/zone: \"hom\" is not an allowed value: did you mean `home`?",
    );
    refused(r#"{"order": {"zone": "home"}}"#, "/order/kg: `kg` is required, but missing");
    refused(r#"{"order": {"kg": "1", "zone": "home"}}"#, "/order/kg: expected a number, found the string \"1\"");
    refused(r#"{"order": {"kg": 1, "kg": 50, "zone": "home"}}"#, "/order/kg: this key appears twice");
    refused("{\n  \"order\": ,", "invalid JSON at line 2, column 12");
}

#[test]
fn a_failed_row_keeps_its_place_and_sets_the_exit_code() {
    let (gap, invalid) = (FACTS.replace("1.5", "30"), FACTS.replace("1.5", "true"));
    let run = |rows: [&str; 4]| {
        Folder::new().table(TABLE.replace(">= 30", "> 30")).with("rows.jsonl", rows.join("\n\n")).eval("rows.jsonl")
    };
    let gap_first = run([FACTS, &gap, &invalid, FACTS]);
    assert_eq!(gap_first.fees(), ["4.5", "no-match", "invalid-facts", "4.5"]);
    assert_eq!((gap_first.exit, &gap_first.lines()[2]["row"]), (3, &3.into()));
    assert!(gap_first.lines()[2]["error"]["message"].as_str().unwrap().starts_with("line 5: /order/kg"));
    assert_eq!(run(["{", &gap, FACTS, FACTS]).exit, 2);
}

#[test]
fn a_list_in_place_of_lines_is_refused_once() {
    Folder::new().with("rows.jsonl", format!("[\n{FACTS}\n]")).eval("rows.jsonl").assert_fails(2, "holds a JSON list");
    Folder::new().with("rows.json", format!("[{FACTS}]")).eval("rows.json").assert_fails(2, "holds a JSON list");
    Folder::new()
        .with("rows.json", format!("{FACTS}\n{FACTS}"))
        .eval("rows.json")
        .assert_fails(2, "--input-format jsonl");
}

#[test]
fn a_bad_first_row_fails_alone() {
    for (name, first) in [("rows.txt", "oops".to_owned()), ("rows.jsonl", format!("[{FACTS}]"))] {
        assert_eq!(Folder::new().with(name, format!("{first}\n{FACTS}\n")).eval(name).fees(), ["invalid-facts", "4.5"]);
    }
}

#[test]
fn a_missing_input_is_named() {
    Folder::new().eval("nothing.json").assert_fails(2, "cannot read nothing.json");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new().with("rows.jsonl", format!("{FACTS}\n").repeat(20_000));
    let mut child = folder.command("eval t.dmn.yaml --input rows.jsonl").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

/// `--explain` tries every rule in turn, and so is the reference.
#[test]
fn a_long_table_with_a_key_decides_as_the_row_scan_does() {
    let mut rng = spine_random::Rng(5);
    let mut rule = |number: usize| {
        let (low, width, grade) = (rng.below(4), rng.below(3), rng.pick(&["a", "b", "c"]));
        format!(
            "- {{when: {{code: '\"K{}\"', size: '[{low}..{}]'}}, then: {{grade: {grade}}}}}\n",
            number % 50,
            low + width
        )
    };
    let rules: String = (0..160).map(&mut rule).collect();
    let sizes = ["null", "0", "1", "2.5", "3", "5", "9"];
    let rows = (0..52).flat_map(|code| sizes.map(|size| format!("{{\"code\": \"K{code}\", \"size\": {size}}}\n")));
    let rows: String = rows.collect();
    for policy in ["UNIQUE", "FIRST", "PRIORITY"] {
        let table = format!(
            "id: t\nversion: 1\nhit_policy: {policy}\noutputs: [{{name: grade, type: string, values: [c, a, b]}}]\n\
            inputs: [{{name: size, type: number, optional: true}}, {{name: code, type: string}}]\nrules:\n{rules}"
        );
        let folder = Folder::new().table(table).with("rows.jsonl", &rows);
        let [indexed, scanned] = ["rows.jsonl", "rows.jsonl --explain"].map(|input| folder.eval(input).stdout);
        assert!(indexed.lines().eq(scanned.lines().filter(|line| line.starts_with('{'))), "{policy}");
        assert!(indexed.contains("\"grade\"") && indexed.contains("no-match"), "{indexed}");
        assert_eq!(indexed.contains("multiple-match"), policy == "UNIQUE");
    }
}
