//! Invariants, `spine diff`, `spine eval --partial` and `spine test --generate`.

use serde_json::{Value, json};

use crate::support::{Folder, SCHEMA, TABLE};

const WORKFLOW: &str = r#"name: refunds
version: 1
input_data: {order: {schema: order.json}}
nodes:
  - {id: reading, edge: {agent: agent.yaml}, gate: {schema: reading.json}}
  - {id: outcome, decision: outcome.dmn.yaml, inputs: [reading, order], requires_human: true}
  - {id: payment, decision: payment.dmn.yaml, inputs: [outcome]}
invariants:
  - name: Nothing is paid abroad
    given: {order.zone: abroad}
    expect: {payment.amount: 0}
"#;

const OUTCOME: &str = r#"id: outcome
version: 1
hit_policy: FIRST
inputs: [{name: zone, expression: order.zone}, {name: fault, expression: reading.fault}]
outputs: [{name: action, type: string, values: [refuse, refund]}]
rules:
  - {when: {zone: abroad}, then: {action: refuse}}
  - {when: {fault: ours}, then: {action: refund}}
default: {action: refuse}
"#;

const PAYMENT: &str = "id: payment\nversion: 1\ninputs: [{name: action, expression: outcome.action}]\n\
    outputs: [{name: amount, type: number}]\n\
    rules: [{when: {action: refund}, then: {amount: 50}}, {when: {action: refuse}, then: {amount: 0}}]\n";

fn refunds(outcome: &str) -> Folder {
    let gate = r#"{"type": "object", "properties": {"fault": {"enum": ["theirs", "ours"]}}, "required": ["fault"]}"#;
    let folder =
        Folder::new().with("workflow.yaml", WORKFLOW).with("reading.json", gate).with("payment.dmn.yaml", PAYMENT);
    folder
        .with("outcome.dmn.yaml", outcome)
        .with("agent.yaml", "name: a\ninstructions: {inline: Read.}\ncommand: [cat]\n")
}

fn run(folder: Folder, facts: &Value, reading: &Value, answer: &Value) -> crate::support::Run {
    let folder =
        folder.with("f.json", facts.to_string()).with("e.json", reading.to_string()).with("a.json", answer.to_string());
    let run = folder.run(
        "run workflow.yaml --input f.json --edge reading=e.json --answer outcome=a.json --record r.json --format json",
    );
    assert_eq!(folder.run("replay r.json").exit, 0, "{run:?}");
    run
}

#[test]
fn a_false_invariant_gives_a_run_that_breaks_it() {
    assert_eq!(refunds(OUTCOME).run("check workflow.yaml").exit, 0);
    let folder = refunds(&OUTCOME.replace("{zone: abroad}", "{zone: abroad, fault: theirs}"));
    let checked = folder.run("check workflow.yaml --format json");
    let [finding] = &checked.lines()[..] else { panic!("{checked:?}") };
    assert_eq!((checked.exit, &finding["code"], &finding["line"]), (2, &json!("invariant"), &json!(11)));
    assert_eq!(finding["nodes"], json!({"outcome": 2, "payment": 1}));
    let ran = run(folder, &finding["facts"], &finding["edges"]["reading"], &json!({"decided_by": "A", "accept": true}));
    assert!(ran.exit == 3 && ran.stderr.contains("forbids payment.amount = 50"), "{ran:?}");
}

#[test]
fn a_person_cannot_choose_what_an_invariant_forbids_further_on() {
    let refund = json!({"decided_by": "A", "outputs": {"action": "refund"}, "reason": "Goodwill"});
    let at =
        |zone| run(refunds(OUTCOME), &json!({"order": {"kg": 1, "zone": zone}}), &json!({"fault": "theirs"}), &refund);
    assert_eq!(at("home").lines()[0]["verdicts"]["payment"]["outputs"]["amount"], 50);
    let refused = at("abroad");
    assert!(
        refused.exit == 2 && refused.stderr.contains("\"Nothing is paid abroad\" forbids payment.amount = 50"),
        "{refused:?}"
    );
}

#[test]
fn the_invariants_of_a_human_nodes_table_bind_the_override() {
    let outcome = format!(
        "{OUTCOME}invariants: [{{name: Only our faults, given: {{fault: theirs}}, expect: {{action: refuse}}}}]\n"
    );
    let refund = json!({"decided_by": "A", "outputs": {"action": "refund"}, "reason": "Goodwill"});
    let refused =
        run(refunds(&outcome), &json!({"order": {"kg": 1, "zone": "home"}}), &json!({"fault": "theirs"}), &refund);
    assert!(
        refused.exit == 2 && refused.stderr.contains("\"Only our faults\" forbids action = \"refund\""),
        "{refused:?}"
    );
}

#[test]
fn what_cannot_be_proved_fails_unless_it_is_checked_at_run_time() {
    let table = TABLE.replace("weight * 0.80", "'abs(number(string(weight)) - 1009)'")
        + "invariants:\n  - {name: Not free, expect: {fee: '!= 0'}}\n";
    assert_eq!(Folder::new().table(&table).findings(), ["unproven-invariant 16:12"]);
    let folder = Folder::new().table(table.replace("'!= 0'}", "'!= 0'}, check: run_time"));
    assert_eq!(folder.findings(), [""; 0]);
    let rows = folder.with(
        "rows.jsonl",
        "{\"order\": {\"kg\": 31, \"zone\": \"home\"}}\n{\"order\": {\"kg\": 1009, \"zone\": \"home\"}}\n",
    );
    let ran = rows.eval("rows.jsonl");
    assert_eq!((ran.exit, ran.fees()), (3, vec!["978".to_owned(), "broken-invariant".to_owned()]));
}

#[test]
fn a_workflow_is_stopped_by_an_invariant_that_is_checked_at_run_time() {
    let folder = refunds(&OUTCOME.replace("{zone: abroad}", "{zone: abroad, fault: theirs}"))
        .with("workflow.yaml", format!("{WORKFLOW}    check: run_time\n"));
    let ran = run(
        folder,
        &json!({"order": {"kg": 1, "zone": "abroad"}}),
        &json!({"fault": "ours"}),
        &json!({"decided_by": "A", "accept": true}),
    );
    assert!(
        ran.exit == 3 && ran.stderr.contains("broken-invariant") && ran.lines()[0]["verdicts"] == json!({}),
        "{ran:?}"
    );
}

#[test]
fn an_invariant_that_names_nothing_real_gets_a_suggestion() {
    let folder = Folder::new()
        .table(format!("{TABLE}invariants:\n  - {{name: I, given: {{order.zome: home}}, expect: {{fees: 1}}}}\n"));
    assert_eq!(folder.findings(), ["unknown-name 16:23", "unknown-name 16:51"]);
    let stderr = folder.run("check t.dmn.yaml").stderr;
    assert!(stderr.contains("did you mean `order.zone`?") && stderr.contains("did you mean `fee`?"), "{stderr}");
}

#[test]
fn a_workflows_table_is_checked_on_its_own_with_the_workflows_types() {
    assert_eq!(refunds(OUTCOME).run("check payment.dmn.yaml").stderr, "checked 1 table: 0 errors, 0 warnings\n");
}

fn diff(new: &str, format: &str) -> crate::support::Run {
    Folder::new().table(new).pipe(&format!("diff - t.dmn.yaml --format {format}"), TABLE)
}

#[test]
fn splitting_and_reordering_rules_is_equivalent() {
    let split = "  - {when: {weight: '> 50'}, then: {fee: {expression: 0.8 * order.kg}}}\n  - {when: {weight: \"< 30\", zone: home}";
    let ran = diff(
        &TABLE.replace("\">= 30\"", "'[30..50]'").replace("  - {when: {weight: \"< 30\", zone: home}", split),
        "text",
    );
    assert_eq!((ran.exit, ran.stdout.as_str()), (0, "equivalent\n"));
}

#[test]
fn a_moved_bound_is_shown_with_both_verdicts() {
    let new = TABLE.replace("30\"", "25\"");
    let ran = diff(&new, "json");
    let [home, abroad] = &ran.lines()[..] else { panic!("{ran:?}") };
    assert_eq!((ran.exit, &abroad["region"]), (1, &json!({"weight": "[25..30)", "zone": "\"abroad\""})));
    for (side, table) in [("old", TABLE), ("new", &new)] {
        assert_eq!(
            Folder::new().table(table).with("f.json", home["facts"].to_string()).eval("f.json").lines(),
            [home[side].clone()]
        );
    }
    assert!(
        diff(&new, "markdown")
            .stdout
            .contains("| `weight [25..30); zone \"home\"` | `fee = 4.5 (rule 1)` | `fee = weight * 0.80 (rule 3)` |")
    );
}

#[test]
fn added_and_removed_parts_are_handled() {
    let column = diff(&TABLE.replace("  - {name: coupon, expression: order.coupon, type: string}\n", ""), "text");
    assert_eq!((column.exit, column.stdout.as_str()), (0, "note: the column `coupon` is removed\nequivalent\n"));

    let output =
        diff(&TABLE.replace("outputs:\n", "outputs:\n  - {name: note, type: string, optional: true}\n"), "json");
    assert!(output.exit == 1 && output.stderr.contains("the output `note` is added"), "{output:?}");
    assert_eq!(output.lines()[0]["new"]["outputs"], json!({"fee": 4.5, "note": null}));

    let wider = Folder::new().with("wide.json", SCHEMA.replace("\"abroad\"", "\"abroad\", \"moon\""));
    let value = wider
        .with("new.dmn.yaml", TABLE.replace("order.json", "wide.json"))
        .run("diff t.dmn.yaml new.dmn.yaml --format json");
    let results = value.lines().into_iter().map(|line| {
        json!([line["facts"]["order"]["zone"], line["old"]["error"]["code"], line["new"]["error"]["code"]])
    });
    assert_eq!(
        results.collect::<Vec<_>>(),
        [json!(["moon", "invalid-facts", "no-match"]), json!(["moon", "invalid-facts", null])]
    );
}

#[test]
fn what_is_neither_shown_nor_ruled_out_is_not_equivalent() {
    let ran = diff(&TABLE.replace("weight * 0.80", "weight - weight / 5"), "text");
    assert!(ran.exit == 1 && ran.stdout.starts_with("unproven: weight >= 30"), "{ran:?}");
}

#[test]
fn a_workflow_is_compared_over_what_a_person_can_choose() {
    let refuses = OUTCOME.replace("{action: refund}", "{action: refuse}");
    let (old, new) = (refunds(&refuses), refunds(&refuses).with("payment.dmn.yaml", PAYMENT.replace("50", "60")));
    let ran = old.run(&format!("diff workflow.yaml {} --format json", new.path("workflow.yaml").display()));
    let [change] = &ran.lines()[..] else { panic!("{ran:?}") };
    assert_eq!((&change["node"], &change["new"]["payment"]["outputs"]["amount"]), (&json!("payment"), &json!(60)));
    let ran = run(old, &change["facts"], &change["edges"]["reading"], &change["answers"]["outcome"]);
    assert_eq!(ran.lines()[0]["verdicts"]["payment"]["outputs"], change["old"]["payment"]["outputs"]);
}

#[test]
fn partial_facts_are_decided_or_say_what_is_missing() {
    let rows = "{}\n{\"order\": {\"kg\": 40}}\n{\"order\": {\"kg\": 2}}\n{\"order\": {\"kg\": -2}}\n";
    let ran = Folder::new().with("rows.jsonl", rows).eval("rows.jsonl --partial");
    let lines = ran.lines();
    assert_eq!(lines[0]["missing"], json!(["order.kg", "order.zone"]));
    assert_eq!(lines[0]["possible"][2], json!({"fee": {"expression": "weight * 0.80"}}));
    assert_eq!(lines[1], json!({"status": "decided", "outputs": {"fee": 32}}));
    assert_eq!(
        lines[2],
        json!({"status": "unknown", "missing": ["order.zone"], "possible": [{"fee": 4.5}, {"fee": 19}]})
    );
    assert_eq!((ran.exit, &lines[3]["error"]["code"]), (2, &json!("invalid-facts")));
    assert_eq!(Folder::new().with("rows.csv", "order.kg\n40\n").eval("rows.csv --partial").lines(), [lines[1].clone()]);
}

#[test]
fn generated_cases_pass_and_reach_every_rule() {
    for (folder, subject, reached) in
        [(Folder::new(), "t.dmn.yaml", "3 of 3"), (refunds(OUTCOME), "workflow.yaml", "5 of 5")]
    {
        assert_eq!(folder.run(&format!("test --generate {subject}")).exit, 0);
        let ran = folder.run("test .");
        assert!(ran.exit == 0 && ran.stdout.contains(&format!("reached {reached} rules")), "{ran:?}");
        folder.run(&format!("test --generate {subject}")).assert_fails(2, "add --force");
    }
    let cases = Folder::new().run("test --generate t.dmn.yaml --out -").stdout;
    assert!(["\"kg\":0,", "\"kg\":29,", "\"kg\":30,"].iter().all(|bound| cases.contains(bound)), "{cases}");
}

#[test]
fn a_column_that_the_others_hold_still_is_not_proved_monotonic() {
    let table = "id: t\nversion: 1\nhit_policy: FIRST\noutputs: [{name: offer, type: integer}]\n\
        inputs: [{name: monthly, expression: income / 12, type: number}, {name: yearly, expression: income, type: number}]\n\
        rules: [{when: {yearly: '>= 60000'}, then: {offer: 0}}, {when: {monthly: '>= 1000'}, then: {offer: 2}}]\n\
        default: {offer: 1}\ninvariants: [{name: n, monotonic: {input: monthly, output: offer, never: falls}}]\n";
    assert_eq!(Folder::new().table(table).findings(), ["unproven-invariant 8:21"]);
}

#[test]
fn a_build_looks_for_a_breach_of_a_run_time_invariant_only_in_fewer_rules_than_a_check() {
    let finds = |rules: usize| {
        let rules: String = (0..rules).map(|n| format!("  - {{when: {{n: {n}}}, then: {{fee: {n}}}}}\n")).collect();
        let folder = Folder::new().table(format!(
            "id: t\nversion: 1\ninputs: [{{name: n, type: integer}}]\noutputs: [fee]\ndefault: {{fee: 0}}\n\
             invariants: [{{name: i, expect: {{fee: '!= 7'}}, check: run_time}}]\nrules:\n{rules}"
        ));
        ["check .", "generate ."].map(|command| folder.run(command).stderr.contains("the invariant \"i\" is false"))
    };
    assert_eq!([finds(100), finds(1_001)], [[true, true], [true, false]]);
}
