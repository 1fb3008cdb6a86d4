//! `spine backtest`, on rows and on records.

use serde_json::{Value, json};

use crate::support::{Folder, Run, SCHEMA, TABLE};

const ROWS: &str = "weight,zone\n1,home\n25,home\n26,home\n25,abroad\n40,home\n";

fn against(new: &str, rows: &str, options: &str) -> Run {
    let folder = Folder::new().with("new.dmn.yaml", new).with("rows.csv", rows);
    let folder = folder.with("light.json", SCHEMA.replace(r#""minimum": 0"#, r#""maximum": 30"#));
    folder.run(&format!("backtest new.dmn.yaml --against t.dmn.yaml --input rows.csv{options}"))
}

fn counts(result: &Value) -> [&Value; 3] {
    [&result["cases"], &result["changed"], &result["unchanged"]]
}

#[test]
fn moves_are_counted_by_output_and_by_rule() {
    let run = against(&TABLE.replace(" 30", " 20").replace("1.10", "2"), ROWS, " --examples 1");
    let expected = r#"shipping 2 against shipping 1.10
5 cases: 3 changed, 2 unchanged, 0 set apart

By output
  shipping.fee: 3 cases, net +32.8
    total: 64.5 -> 97.3
    rises: 3 cases (60%), +32.8 in all, mean +10.93, largest +16.3 (line 4: 4.5 -> 20.8)
    falls: 0 cases
    stays the same: 2 cases (40%)
                         mean  5%  25%  median    75%    95%
    cases that change  +10.93  +1   +1   +15.5  +16.3  +16.3
    all with a number   +6.56   0    0      +1  +15.5  +16.3
    change  cases
    +1          1  ##############################
    +15.5       1  ##############################
    +16.3       1  ##############################
    most frequent
      19 -> 20: 1
      4.5 -> 20: 1
      4.5 -> 20.8: 1

By rule
  shipping: 2 cases
    was: weight is below 30 and zone is home (Gebühr)
    now: weight is at least 20
    line 3: {"order":{"kg":25,"zone":"home"}}
      {"fee":4.5} -> {"fee":20}
  shipping: 1 case
    was: weight is below 30 and zone is abroad
    now: weight is at least 20
    line 5: {"order":{"kg":25,"zone":"abroad"}}
      {"fee":19} -> {"fee":20}
"#;
    assert_eq!((run.exit, &*run.stdout), (0, expected));
}

/// Whether `now` has all that `stored` has. An object may have gained keys.
fn keeps(now: &Value, stored: &Value) -> bool {
    match (now, stored) {
        (Value::Object(now), Value::Object(stored)) => {
            stored.iter().all(|(key, stored)| now.get(key).is_some_and(|now| keeps(now, stored)))
        }
        (Value::Array(now), Value::Array(stored)) => {
            now.len() == stored.len() && now.iter().zip(stored).all(|(now, stored)| keeps(now, stored))
        }
        _ => now == stored,
    }
}

#[test]
fn json_keeps_every_key_of_a_stored_backtest_in_which_a_new_gap_is_a_move() {
    let new = TABLE.replace(">= 30", "> 40").replace("4.50", "5").replace("1.10", "2");
    let run = against(&new, &format!("{ROWS}1,mars\n"), " --format json");
    let stored = serde_json::from_str(include_str!("stored/backtest-1.json")).unwrap();
    assert!(keeps(&run.lines()[0], &stored), "{}", run.stdout);
    let gap = json!({"from": {"conditions": ["weight is at least 30"], "notes": [null]}, "to": {"code": "no-match"}, "is_same_rule": false});
    assert!(keeps(&run.lines()[0]["moves"], &json!([{"is_same_rule": true}, gap])), "{}", run.stdout);
    assert_eq!(against(&new, ROWS, " --fail-on-change").exit, 1);
}

#[test]
fn an_inserted_rule_moves_no_case_of_the_rules_after_it() {
    let bill = "id: bill\nversion: 1\ninputs: [{name: fee, expression: price.fee, type: number}, {name: cap, expression: '50', type: number}]\n\
        outputs: [{name: due}]\nrules: [{when: {fee: '< cap'}, then: {due: {expression: fee}}, annotation: Under the cap}]\n";
    let workflow = "name: w\nversion: 1\ninput_data: {order: {schema: order.json}}\nnodes:\n\
        - {id: price, decision: t.dmn.yaml, inputs: [order]}\n- {id: bill, decision: bill.dmn.yaml, inputs: [price]}\n";
    let inserted =
        TABLE.replace("rules:\n", "rules:\n  - {when: {weight: '< 0'}, then: {fee: 0}}\n").replace("19", "18");
    let folder = Folder::new().with("bill.dmn.yaml", bill).with("u.dmn.yaml", inserted).with("rows.csv", ROWS);
    let folder = folder.with("old.yaml", workflow).with("new.yaml", workflow.replace("t.dmn", "u.dmn"));
    let run = folder.run("backtest new.yaml --against old.yaml --input rows.csv --examples 0");
    assert!(run.stdout.ends_with("By rule\n  bill: 1 case\n    still: fee is below cap (Under the cap)\n"), "{run:#?}");
    let run = folder.run("backtest u.dmn.yaml --against t.dmn.yaml --input rows.csv --examples 0");
    assert!(run.stdout.ends_with("  shipping: 1 case\n    still: weight is below 30 and zone is abroad\n"), "{run:#?}");
}

#[test]
fn of_many_rules_only_those_that_differ_are_told() {
    let table = "id: t\nversion: 1\nhit_policy: COLLECT\ninputs: [{name: a, type: number}]\noutputs: [{name: why}]\nrules:\n\
        - {when: {a: '> 0'}, then: {why: some}}\n- {when: {a: '> 5'}, then: {why: many}}\n- {when: {a: '[1..9]'}, then: {why: digit}}\n";
    let folder =
        Folder::new().table(table).with("u.dmn.yaml", table.replace("1..9", "0..1")).with("rows.csv", "a\n2\n7\n");
    let run = folder.run("backtest u.dmn.yaml --against t.dmn.yaml --input rows.csv --examples 0");
    assert!(run.stdout.ends_with("By rule\n  t: 2 cases\n    no longer: a is at least 1 and at most 9\n"), "{run:#?}");
}

#[test]
fn versions_with_one_name_are_told_apart() {
    let folder = Folder::new().with("u.dmn.yaml", TABLE);
    for (old, title) in [
        ("t.dmn.yaml", "shipping 1.10 (u.dmn.yaml) against shipping 1.10 (t.dmn.yaml)"),
        ("-", "shipping 1.10 (u.dmn.yaml) against shipping 1.10 (standard input)"),
        ("u.dmn.yaml", "shipping 1.10 (as new) against shipping 1.10 (as old)"),
    ] {
        for command in ["backtest -i facts.json", "report --out - -i facts.json", "report --out -"] {
            let run = folder.pipe(&format!("{command} u.dmn.yaml --against {old}"), TABLE);
            assert!(run.stdout.contains(title), "{command}: {run:#?}");
        }
    }
}

#[test]
fn an_empty_input_is_refused_and_gets_no_page() {
    let folder = policy(Folder::new()).with("u.dmn.yaml", TABLE).with("none/notes.txt", "");
    let folder =
        folder.with("header.csv", "weight,zone\n\n").with("e.csv", "").with("e.jsonl", "\n").with("e.json", " ");
    let rows = "u.dmn.yaml --against u.dmn.yaml --input";
    for (arguments, message) in [
        (format!("{rows} header.csv"), "there are no past cases to decide again: header.csv holds no rows"),
        (format!("{rows} e.csv"), "e.csv: the file is empty"),
        (format!("{rows} e.jsonl"), "e.jsonl holds no rows"),
        (format!("{rows} e.json"), "e.json holds no rows"),
        (format!("{rows} -"), "standard input holds no rows"),
        ("workflow.yaml --records none".to_owned(), "none holds no `.json` files"),
    ] {
        folder.run(&format!("backtest {arguments}")).assert_fails(2, message);
        folder.run(&format!("report {arguments} --out p.html")).assert_fails(2, message);
    }
    let run = folder.run(&format!("report {rows} order.json --out p.html"));
    run.assert_fails(2, "there are no past cases of this policy to decide again: order.json: ");
    assert!(!folder.path("p.html").exists());
}

#[test]
fn the_same_verdicts_by_other_rules_are_unchanged() {
    let mut lines: Vec<&str> = TABLE.lines().collect();
    lines.swap(11, 13);
    let run = against(&lines.join("\n"), ROWS, " --format json --fail-on-change");
    assert_eq!((run.exit, counts(&run.lines()[0])), (0, [&json!(5), &json!(0), &json!(5)]));
}

#[test]
fn rows_that_do_not_fit_are_set_apart_by_line() {
    let run =
        against(&TABLE.replace("order.json", "light.json"), "weight,zone\n40,home\n-1,home\n1,mars\n1,home\n", "");
    assert_eq!((run.exit, &*run.stderr), (2, "error: 1 row fit neither policy\n"));
    for part in [
        "4 cases: 0 changed, 1 unchanged, 3 set apart",
        "No longer fit the schemas: 1 case\n  line 2: /order/kg: must be at most 30",
        "Fit the new schemas, but not the old: 1 case\n  line 3: /order/kg: must be at least 0",
        "Fit neither policy: 1 case\n  line 4: /order/zone",
    ] {
        assert!(run.stdout.contains(part), "{part}: {run:?}");
    }
}

const WORKFLOW: &str =
    "name: parcels\nversion: 1\ninput_data: {order: {schema: order.json}}\nresults: [price, waiver]\nnodes:
  - {id: reading, edge: {agent: agent.yaml}, gate: {schema: gate.json}}
  - {id: price, decision: t.dmn.yaml, inputs: [order]}
  - {id: waiver, decision: waiver.dmn.yaml, inputs: [price, reading], requires_human: {when: {waive: true}}}\n";
const WAIVER: &str = "id: waiver\nversion: 1\nhit_policy: FIRST
inputs: [{name: fee, expression: price.fee, type: number}, {name: late, expression: reading.late, type: boolean}]
outputs: [{name: waive, type: boolean}, {name: credit, type: integer, range: '[0..9]'}]
rules: [{when: {fee: '< 20', late: true}, then: {waive: true, credit: 1}}]\ndefault: {waive: false, credit: 0}\n";
const GATE: &str = r#"{"type": "object", "properties": {"late": {"type": "boolean"}}, "required": ["late"]}"#;

fn policy(folder: Folder) -> Folder {
    let folder = folder.with("workflow.yaml", WORKFLOW).with("waiver.dmn.yaml", WAIVER).with("gate.json", GATE);
    // Calling this agent would fail.
    folder
        .table(TABLE.replace("input_data: {order: {schema: order.json}}\n", ""))
        .with("agent.yaml", "name: reader\ninstructions: {inline: Read.}\ncommand: [no-such-program]\n")
}

/// Three runs: nobody is asked about `calm` or `heavy`, and a person overrides the credit of `late`.
pub fn recorded() -> Folder {
    recorded_with(WORKFLOW)
}

fn recorded_with(workflow: &str) -> Folder {
    let answer = r#"{"decided_by": "Clerk", "outputs": {"credit": 9}, "reason": "Very late"}"#;
    let mut folder = policy(Folder::new()).with("workflow.yaml", workflow).with("answer.json", answer);
    for (name, kg, is_late) in [("calm", 1, false), ("late", 1, true), ("heavy", 40, true)] {
        folder = folder.with("facts.json", json!({"order": {"kg": kg, "zone": "home"}}).to_string());
        folder = folder.with("edge.json", json!({"late": is_late}).to_string());
        let run = folder.run(&format!(
            "run workflow.yaml --input facts.json --edge reading=edge.json --answer waiver=answer.json --record runs/{name}.json"
        ));
        assert_eq!(run.exit, 0, "{run:?}");
    }
    folder
}

#[test]
fn records_are_decided_again_with_their_own_answers_and_decisions() {
    let mut folder = recorded();
    let trials: [(&str, [&str; 2], &[&str]); 9] = [
        ("t.dmn.yaml", ["Gebühr", "Fee"], &["3 cases: 0 changed, 3 unchanged, 0 set apart"]),
        ("t.dmn.yaml", ["4.50", "5"], &["2 changed, 1 unchanged", "price.fee: 2 cases, net +1\n    total: 41 -> 42\n"]),
        (
            "t.dmn.yaml",
            ["4.50", "20"],
            &["waiver: 1 case\n    was: a person's override\n    now: the default\n    runs/late.json"],
        ),
        (
            "t.dmn.yaml",
            ["0.80", "0.1"],
            &["Would need a person again: 1 case\n  runs/heavy.json: `waiver`: nobody was asked"],
        ),
        (
            "t.dmn.yaml",
            [">= 30", "> 40"],
            &["1 changed, 2 unchanged", "price: 1 case\n    was: weight is at least 30\n    now: error no-match"],
        ),
        (
            "waiver.dmn.yaml",
            ["credit: 1", "credit: 2"],
            &[r#"late.json: `waiver`: the table recommended {"credit":1,"#],
        ),
        ("waiver.dmn.yaml", ["0..9", "0..5"], &["late.json: `waiver`: the decision is no longer permitted"]),
        (
            "gate.json",
            [r#"["late"]"#, r#"["late", "why"]"#],
            &["No longer fit the schemas: 3 cases", "`why` is required"],
        ),
        (
            "workflow.yaml",
            [
                "waiver]\nnodes:\n",
                "last]\nnodes:\n  - {id: last, decision: waiver.dmn.yaml, inputs: [price, reading]}\n",
            ],
            &["3 changed", "last: 2 cases\n    was: no such node\n    now: the default"],
        ),
    ];
    for (file, [from, to], parts) in trials {
        let edited = std::fs::read_to_string(folder.path(file)).unwrap().replace(from, to);
        folder = folder.with(file, edited);
        let run = folder.run("backtest workflow.yaml --records runs");
        assert!(run.exit == 0 && parts.iter().all(|part| run.stdout.contains(part)), "{to}: {run:#?}");
        folder = policy(folder);
    }
    let renamed = WORKFLOW.replace("id: waiver", "id: last").replace("results: [price, waiver]\n", "");
    let without_results =
        recorded_with(&WORKFLOW.replace("results: [price, waiver]\n", "")).with("workflow.yaml", renamed);
    let run = without_results.run("backtest workflow.yaml --records runs");
    let parts = [
        "last: 2 cases\n    was: no such node\n    now: the default",
        "waiver: 2 cases\n    was: the default\n    now: no such node",
    ];
    assert!(parts.iter().all(|part| run.stdout.contains(part)), "{run:#?}");

    let asks_more = format!("{WORKFLOW}  - {{id: more, edge: {{agent: agent.yaml}}, gate: {{schema: gate.json}}}}\n");
    let run = folder.with("workflow.yaml", asks_more).run("backtest workflow.yaml --records runs --list 1");
    let listed = "agent's answer: 3 cases\n  runs/calm.json: there is no answer for `more`\n  and 2 more";
    assert!(run.stdout.contains(listed), "{run:#?}");
}

#[test]
fn a_damaged_record_is_named_and_the_others_still_count() {
    let folder = recorded();
    let forged = std::fs::read_to_string(folder.path("runs/heavy.json")).unwrap().replace(r#""fee":32"#, r#""fee":3"#);
    let folder = folder.with("runs/heavy.json", forged);
    let run = folder.run("backtest workflow.yaml --records runs --format json");
    let result = &run.lines()[0];
    assert_eq!((run.exit, counts(result)), (7, [&json!(3), &json!(0), &json!(2)]));
    assert_eq!(result["apart"][0]["listed"][0]["case"], "runs/heavy.json");

    folder.run("backtest waiver.dmn.yaml --records runs").assert_fails(2, "give the workflow that uses this table");
    folder.run("backtest workflow.yaml --records absent").assert_fails(2, "cannot read absent");
    folder.run("backtest workflow.yaml --against workflow.yaml --input facts.json").assert_fails(2, "pass `--cases`");
}

#[test]
fn workflows_without_agents_are_compared_on_rows() {
    let workflow = WORKFLOW.lines().filter(|line| !line.contains("reading") && !line.contains("results"));
    let workflow = workflow.collect::<Vec<_>>().join("\n");
    let folder =
        policy(Folder::new()).with("workflow.yaml", &workflow).with("new.yaml", workflow.replace("t.dmn", "u.dmn"));
    let table = std::fs::read_to_string(folder.path("t.dmn.yaml")).unwrap();
    let folder = folder
        .with("u.dmn.yaml", table.replace("19", "18"))
        .with("rows.csv", ROWS.replace("weight,", "order.kg,order."));
    let run = folder.run("backtest new.yaml --against workflow.yaml --input rows.csv");
    assert!(run.stdout.contains("1 changed, 4 unchanged") && run.stdout.contains("19 -> 18: 1"), "{run:#?}");
}

#[test]
fn a_column_that_moves_to_another_fact_reads_that_fact() {
    let table = |fact: &str| {
        format!(
            "id: t\nversion: 1\ninputs: [{{name: kg, expression: {fact}, type: number}}]\noutputs: [{{name: fee}}]\n\
             rules: [{{when: {{kg: '> 5'}}, then: {{fee: 2}}}}]\ndefault: {{fee: 1}}\n"
        )
    };
    let folder = Folder::new().with("old.dmn.yaml", table("kg")).with("new.dmn.yaml", table("net"));
    let folder = folder.with("both.csv", "kg,net\n6,4\n").with("one.csv", "kg\n6\n");
    let backtest = |rows: &str| folder.run(&format!("backtest new.dmn.yaml --against old.dmn.yaml --input {rows}"));
    assert!(backtest("both.csv").stdout.contains("1 changed"));
    backtest("one.csv").assert_fails(2, "the header has no column for `net`");
}

#[test]
fn a_case_that_an_invariant_now_stops_before_its_person_has_changed() {
    let workflow = "name: w\nversion: 1\ninput_data: {order: {schema: order.json}}\nnodes:\n\
        - {id: a, decision: t.dmn.yaml, inputs: [order], requires_human: true}\n\
        - {id: b, decision: t.dmn.yaml, inputs: [order]}\n";
    let capped = format!("{workflow}invariants: [{{name: n, expect: {{b.fee: '< 4'}}, check: run_time}}]\n");
    let folder = Folder::new()
        .with("old.yaml", workflow)
        .with("new.yaml", capped)
        .with("rows.csv", "order.kg,order.zone\n1,home\n");
    let run = folder.run("backtest new.yaml --against old.yaml --input rows.csv --fail-on-change");
    assert!(
        run.exit == 1 && run.stdout.contains("b: 1 case\n    was: not reached\n    now: error broken-invariant"),
        "{run:?}"
    );
}
