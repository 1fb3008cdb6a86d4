//! Where no proof has been run, no verdict breaks an `expect`.

use crate::support::{Folder, Run};

const LOAN: &str = r#"id: loan
version: 1
hit_policy: FIRST
inputs: [{name: age, expression: person.age, type: integer}, {name: income, expression: person.income, type: number}]
outputs: [{name: fee, type: number}]
rules:
  - {when: {income: ">= 50000"}, then: {fee: 9}}
  - {when: {age: "< 18"}, then: {fee: 0}}
default: {fee: 1}
"#;
const OF_TABLE: &str = "invariants: [{name: No fee for a minor, given: {age: '< 18'}, expect: {fee: 0}}]\n";
const OF_WORKFLOW: &str =
    "invariants: [{name: No fee for a minor, given: {person.age: '< 18'}, expect: {loan.fee: 0}}]";
const PERSON: &str = r#"{"type": "object", "required": ["age", "income"],
  "properties": {"age": {"type": "integer"}, "income": {"type": "number"}}}"#;
const RICH_MINOR: &str = r#"{"person": {"age": 15, "income": 60000}}"#;
const RICH_ADULT: &str = r#"{"person": {"age": 30, "income": 60000}}"#;
const FORBIDDEN: &str = "the invariant \"No fee for a minor\" forbids";

#[test]
fn eval_refuses_only_the_rows_that_break_it() {
    for hit_policy in ["FIRST", "COLLECT MAX"] {
        let folder = Folder::new().table(format!("{LOAN}{OF_TABLE}").replace("FIRST", hit_policy));
        let rows = folder.pipe("eval t.dmn.yaml --input -", &format!("{RICH_MINOR}\n{RICH_ADULT}\n"));
        assert_eq!((rows.exit, rows.fees()), (3, vec!["broken-invariant".to_owned(), "9".to_owned()]));
        let explained = folder.pipe("eval t.dmn.yaml --input - --explain", RICH_MINOR);
        assert!(explained.exit == 3 && explained.stderr.contains(FORBIDDEN), "{explained:?}");
    }
}

#[test]
fn a_run_ends_with_no_verdict_and_its_record_replays() {
    for (of_table, of_workflow) in [(OF_TABLE, ""), ("", OF_WORKFLOW)] {
        for person in ["", ", requires_human: true"] {
            let workflow = format!(
                "name: w\nversion: 1\ninput_data: {{person: {{schema: person.json}}}}
nodes: [{{id: loan, decision: t.dmn.yaml, inputs: [person]{person}}}]\n{of_workflow}"
            );
            let folder = Folder::new().table(format!("{LOAN}{of_table}")).with("workflow.yaml", workflow);
            let folder = folder.with("person.json", PERSON).with("yes.json", r#"{"decided_by": "A", "accept": true}"#);
            let answer = if person.is_empty() { "" } else { " --answer loan=yes.json" };
            let run = |facts| folder.pipe(&format!("run workflow.yaml --input - --record r.json{answer}"), facts);
            assert!(run(RICH_ADULT).stdout.contains("fee = 9"));
            let stopped = run(RICH_MINOR);
            assert_eq!((stopped.exit, &*stopped.stdout), (3, "status: failed (broken-invariant at loan)\n"));
            assert!(stopped.stderr.contains(FORBIDDEN), "{stopped:?}");
            assert_eq!(folder.run("replay r.json --format json").lines()[0]["error"]["code"], "broken-invariant");
        }
    }
}

fn partial(table: &str, person: &str) -> Run {
    let folder = Folder::new().table(format!("{table}{OF_TABLE}"));
    folder.pipe("eval t.dmn.yaml --input - --partial", &format!(r#"{{"person": {person}}}"#))
}

#[test]
fn partial_facts_decide_nothing_that_it_may_forbid() {
    partial(LOAN, r#"{"age": 15, "income": 60000}"#).assert_fails(3, FORBIDDEN);
    assert_eq!(partial(LOAN, r#"{"age": 30, "income": 60000}"#).lines()[0]["status"], "decided");
    assert_eq!(
        partial(LOAN, r#"{"income": 60000}"#).stdout.trim(),
        r#"{"status":"unknown","missing":["person.age"],"possible":[{"fee":9},{"error":{"code":"broken-invariant"}}]}"#
    );
}

#[test]
fn an_invariant_that_is_true_changes_no_partial_answer() {
    let sound = LOAN.replace(r#"{income: ">= 50000"}"#, r#"{age: ">= 18", income: ">= 50000"}"#);
    assert_eq!(
        partial(&sound, r#"{"income": 60000}"#).stdout.trim(),
        r#"{"status":"unknown","missing":["person.age"],"possible":[{"fee":0},{"fee":9}]}"#
    );
}

#[test]
fn a_diff_counts_an_invariant_that_would_stop_a_case() {
    let diff = |new: String| Folder::new().table(LOAN).with("new.dmn.yaml", new).run("diff t.dmn.yaml new.dmn.yaml");
    let stopping = diff(format!("{LOAN}{OF_TABLE}"));
    assert!(stopping.exit == 1 && stopping.stdout.contains("other invariants"), "{stopping:?}");
    assert_eq!(diff(format!("{LOAN}invariants: [{{name: n, expect: {{fee: '< 10'}}}}]\n")).exit, 0);
}
