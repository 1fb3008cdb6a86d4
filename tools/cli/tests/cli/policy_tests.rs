//! `spine test`.

use crate::support::{Folder, Run, TABLE};

const HOME: &str = "input: {order: {kg: 1, zone: home}}";

const LABELS: &str = "id: labels
version: 1
inputs: [{name: code, type: string}, {name: count, type: number}]
outputs: [{name: label, type: string}, {name: share, type: number}]
rules: [{when: {code: '\"1.10\"'}, then: {label: 1.10, share: {expression: 1 / count}}}]
default: {label: no, share: 0}";

/// The first case is on line 3.
fn file(heading: &str, cases: &[&str]) -> String {
    format!("{heading}\ncases:\n{}", cases.iter().map(|case| format!("  - {{name: c, {case}}}\n")).collect::<String>())
}

fn run(table: &str, cases: &[&str]) -> Run {
    Folder::new().table(table).with("t.test.yaml", file("table: t.dmn.yaml", cases)).run("test t.test.yaml")
}

fn claims(case: &str) -> Run {
    let heading = format!("workflow: '{}/../../tests/claims/workflow.yaml'", env!("CARGO_MANIFEST_DIR"));
    let case = format!("input: {{policy: {{plan: full, travellers: 1}}, letter: 12}}, {case}");
    Folder::new().with("t.test.yaml", file(&heading, &[&case])).run("test t.test.yaml")
}

#[track_caller]
fn assert_prints(run: &Run, exit: i32, text: &str) {
    assert!(run.exit == exit && run.stdout.contains(text), "expected {text:?}: {run:#?}");
}

#[test]
fn a_failure_shows_expected_against_actual_and_the_rules_not_reached() {
    let cases = [
        &format!("{HOME}, expect: {{fee: 4.500}}, rule: 1"),
        &format!("{HOME}, expect: {{fee: 4.51}}, rule: 2"),
        &format!("{HOME}, error: no-match"),
        "input: {order: {kg: 1}}, rule: 1",
        "input: {order: {kg: 1}}, error: invalid-facts",
    ];
    let run = run(TABLE, &cases);
    let printed = r#"FAIL t.test.yaml:4:5: c
  fee: expected 4.51, got 4.5
  rule: expected 2, got 1
FAIL t.test.yaml:5:5: c
  expected the error no-match, got {"fee":4.5}
FAIL t.test.yaml:6:5: c
  expected a verdict, got the error invalid-facts: /order/zone"#;
    assert_prints(&run, 1, printed);
    let summary = "t.test.yaml: 2 passed, 3 failed
t.dmn.yaml:13:6: no case reached rule 2 of `shipping`
t.dmn.yaml:14:6: no case reached rule 3 of `shipping`
reached 1 of 3 rules
5 cases: 2 passed, 3 failed\n";
    assert_prints(&run, 1, summary);
}

#[test]
fn values_are_read_by_their_types() {
    let cases = [
        "input: {code: 1.10, count: +2}, expect: {label: 1.10, share: 5e-1}",
        "input: {code: 1.1, count: 2}, expect: {label: no}, rule: default",
        "input: {code: true, count: '2'}, error: invalid-facts",
        "input: {code: 1.10, count: 0}, error: arithmetic",
    ];
    assert_prints(&run(LABELS, &cases), 0, "reached 2 of 2 rules");
    let run = run(LABELS, &["input: {code: 1.10, count: 1}, expect: {label: 1.1, share: true}"]);
    assert_prints(&run, 1, "label: expected \"1.1\", got \"1.10\"\n  share: expected true, got 1\n");
    assert_prints(&run, 1, "t.dmn.yaml:5:1: no case reached the default of `labels`");
}

#[test]
fn numbers_are_exact_unless_there_is_a_tolerance() {
    let long = "0.3333333333333333333333333333333333";
    let trials =
        [("0.33333333", "", 1), ("0.33333333", "1e-8", 0), ("0.3333333", "1e-8", 1), (long, "", 1), (long, "1e-8", 0)];
    for (share, tolerance, exit) in trials {
        let case = format!("input: {{code: 1.10, count: 3}}, expect: {{share: {share}}}");
        let test = file(&format!("table: t.dmn.yaml\ntolerance: {tolerance}"), &[&case]);
        assert_eq!(
            Folder::new().table(LABELS).with("t.test.yaml", test).run("test .").exit,
            exit,
            "{share} {tolerance}"
        );
    }
}

#[test]
fn an_unreviewed_table_with_a_gap_can_be_tested() {
    let table = format!("{}provenance: {{generated_by: m}}", TABLE.replace(">= 30", "> 30"));
    assert_prints(&run(&table, &["input: {order: {kg: 30, zone: home}}, error: no-match"]), 0, "1 passed");
}

#[test]
fn coverage_is_joined_across_files() {
    let abroad = file("table: ./t.dmn.yaml", &["input: {order: {kg: 1, zone: abroad}}, rule: 2"]);
    let home = file("table: t.dmn.yaml", &[&format!("{HOME}, rule: 1")]);
    let run = Folder::new().with("a.test.yaml", abroad).with("b.test.yaml", home).run("test .");
    assert_prints(&run, 0, "rule 3 of `shipping`\nreached 2 of 3 rules");
}

#[test]
fn an_invalid_file_is_refused_at_its_fault() {
    let cases = [
        ("expct: {fee: 1}", "unknown-key", "3:15", "did you mean `expect`?"),
        ("expect: {fees: 1}", "unknown-name", "3:24", "did you mean `fee`?"),
        ("expect: {}", "missing-key", "3:15", "expects nothing"),
        (HOME, "missing-key", "3:6", "expects nothing"),
        ("rule: 4", "invalid-value", "3:21", "from 1 to 3"),
        ("error: nomatch", "unknown-value", "3:22", "did you mean `no-match`?"),
        ("error: no-match, rule: 1", "invalid-value", "3:15", "both an error and a verdict"),
        ("edges: {}, rule: 1", "unknown-key", "3:15", "in a table's case"),
    ];
    let files = [
        ("table: t.dmn.yaml\ncases: []", "invalid-value", "2:1", "`cases` is empty"),
        ("cases: [{name: c}]", "missing-key", "1:1", "what it tests"),
        ("table: a\nworkflow: b\ncases: [c]", "invalid-value", "2:1", "not both"),
        ("table: absent.yaml\ncases: [c]", "unreadable", "1:8", "absent.yaml"),
        ("tolerance: -1", "invalid-value", "1:12", "not negative"),
    ];
    let cases = cases.map(|(case, code, at, text)| (file("table: t.dmn.yaml", &[case]), code, at, text));
    for (test, code, at, text) in
        files.map(|(test, code, at, text)| (test.to_owned(), code, at, text)).into_iter().chain(cases)
    {
        let run = Folder::new().with("t.test.yaml", test).run("test t.test.yaml");
        for part in [&format!("error[{code}]"), &format!("t.test.yaml:{at}\n"), text] {
            run.assert_fails(2, part);
        }
    }
    Folder::new().run("test .").assert_fails(2, "there is no test in .");
}

#[test]
fn a_workflow_is_driven_by_the_answers_in_the_case() {
    let edges = "edges: {reading: {cause: delay}, receipt: {total: 9.50, lines: [{kind: meal}, {kind: alcohol}]}}";
    let answered = format!("{edges}, answers: {{outcome: {{decided_by: 7, accept: true, confirm: [amount]}}}}");
    let passes = [
        format!("{answered}, expect: {{payment: {{paid: 9.5}}, lines: {{points: [1, 5]}}}}, rule: {{lines: [1, 2]}}"),
        format!("{answered}, expect: {{lines: [{{points: 1}}, {{excluded: true}}]}}"),
        format!("{edges}, answers: {{outcome: {{decided_by: A, accept: true}}}}, error: invalid-decision"),
        format!("{edges}, error: no-determination"),
        "edges: {receipt: It was a lot}, error: gate-rejected".to_owned(),
    ];
    passes.iter().for_each(|case| assert_prints(&claims(case), 0, "1 passed"));
    let failures = [
        (format!("{answered}, expect: {{lines: {{points: [1]}}}}"), "lines.points: expected [1], got [1,5]"),
        (format!("{answered}, rule: {{cover: 1}}"), "rule of cover: expected 1, got 2"),
        (format!("{edges}, rule: {{cover: 2}}"), "no-determination: node `outcome`: it stops for a person"),
        ("error: gate-rejected".to_owned(), "got agent-unreachable: node `reading`"),
    ];
    failures.iter().for_each(|(case, text)| assert_prints(&claims(case), 1, text));
    let faults = [
        ("expect: {paymnt: {paid: 1}}", "did you mean `payment`?"),
        ("expect: {reading: {cause: delay}}", "no node `reading` that gives a verdict"),
        ("expect: {lines: {points: 1}}", "one value for each item"),
        ("edges: {cover: {}}", "no node `cover` that has an agent"),
        ("answers: {cover: {}}", "no node `cover` that stops for a person"),
        ("answers: {outcome: {decided_by: A}}", "this is not an answer"),
        ("answers: {outcome: {decided_by: A, outputs: {amont: 1}}}", "did you mean `amount`?"),
        ("rule: {cover: 1}", "no answer for the edge node `reading`"),
    ];
    faults.iter().for_each(|(case, text)| claims(case).assert_fails(2, text));
}

#[test]
fn junit_escapes_all_text_and_shows_invalid_files() {
    let test = file("table: t.dmn.yaml", &[&format!("{HOME}, rule: 1"), &format!("{HOME}, expect: {{fee: <&>}}")]);
    let folder = Folder::new().with("a.test.yaml", test.replacen("name: c", r#"name: "\"\e\0\uFFFF""#, 1));
    assert_eq!(folder.run("test a.test.yaml absent.yaml --junit out/junit.xml").exit, 2);
    let xml = std::fs::read_to_string(folder.path("out/junit.xml")).unwrap();
    let parts = [
        r#"<testsuites name="spine" tests="3" failures="1" errors="1">"#,
        r#"<testcase name="&quot;\u{1b}\u{0}\u{ffff}" classname="a.test.yaml"/>"#,
        r#"<failure message="fee: expected &quot;&lt;&amp;&gt;&quot;, got 4.5">a.test.yaml:4:5"#,
        r#"<error message="the file is invalid">error[unreadable]: cannot read absent.yaml"#,
    ];
    parts.iter().for_each(|part| assert!(xml.contains(part), "{part} is not in {xml}"));
    let run = folder.run("test a.test.yaml --junit out");
    assert!(run.exit == 1 && run.stderr.contains("cannot write out"), "{run:#?}");
}

#[test]
fn a_number_with_a_comma_is_not_cut_short_and_a_test_is_not_overwritten() {
    let test = "table: t.dmn.yaml\ncases: [{name: n, input: {order: {zone: home, kg: 1,500}}, expect: {fee: 4.5}}]\n";
    let folder = Folder::new().with("t.test.yaml", test);
    let run = folder.run("test t.test.yaml");
    run.assert_fails(2, "YAML ends a value at its comma");
    assert!(run.stderr.contains("t.test.yaml:2:53"), "{run:?}");
    folder.run("test --junit t.test.yaml .").assert_fails(2, "`--junit` takes the XML file to write");
    assert_eq!(std::fs::read_to_string(folder.path("t.test.yaml")).unwrap(), test);
}
