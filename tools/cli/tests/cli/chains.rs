//! Workflows in `spine eval` and `spine backtest`, with their agents' and people's answers.

use serde_json::{Value, json};

use crate::manual::copy;
use crate::support::{Folder, Run};

const WORKFLOW: &str = "name: parcels
version: 1
input_data: {order: {schema: order.json}}
nodes:
  - {id: reading, edge: {agent: agent.yaml}, gate: {schema: gate.json}}
  - {id: rates, decision: rates.dmn.yaml, inputs: []}
  - {id: price, decision: price.dmn.yaml, inputs: [order, rates]}
  - {id: waiver, decision: waiver.dmn.yaml, inputs: [price, reading], requires_human: {when: {waive: true}}, decided_by: Clerk}
  - {id: bill, decision: bill.dmn.yaml, inputs: [price, waiver]}
";
const RATES: &str = "id: rates\nversion: 1\noutputs: [{name: limit}]\nrules: [{then: {limit: 30}}]\n";
const PRICE: &str = "id: price\nversion: 1\nallow: [gap]
inputs: [{name: kg, expression: order.kg}, {name: zone, expression: order.zone}]
outputs: [{name: fee, type: number}]
rules:
  - {when: {kg: '< rates.limit', zone: home}, then: {fee: 5}}
  - {when: {kg: '< rates.limit', zone: abroad}, then: {fee: 19}}
  - {when: {kg: '>= rates.limit', zone: home}, then: {fee: 40}}
";
const WAIVER: &str = "id: waiver\nversion: 1\nhit_policy: FIRST
inputs: [{name: fee, expression: price.fee}, {name: late, expression: reading.late}]
outputs: [{name: waive, type: boolean}]
rules: [{when: {fee: '< 20', late: true}, then: {waive: true}, annotation: Late}]
default: {waive: false}
";
const BILL: &str = "id: bill\nversion: 1\noutputs: [{name: due}]
rules: [{then: {due: {expression: if waiver.waive then 0 else price.fee}}}]\n";
const GATE: &str = r#"{"type": "object", "properties": {"late": {"type": "boolean"}}, "required": ["late"]}"#;

fn parcels() -> Folder {
    let tables = [("rates", RATES), ("price", PRICE), ("waiver", WAIVER), ("bill", BILL)];
    let folder = tables.iter().fold(Folder::new(), |folder, (id, yaml)| folder.with(&format!("{id}.dmn.yaml"), yaml));
    // Calling this agent would fail.
    let agent = "name: reader\ninstructions: {inline: Read.}\ncommand: [no-such-program]\n";
    folder.with("workflow.yaml", WORKFLOW).with("gate.json", GATE).with("agent.yaml", agent)
}

fn case(kg: u32, zone: &str, is_late: bool) -> Value {
    json!({"input": {"order": {"kg": kg, "zone": zone}}, "edges": {"reading": {"late": is_late}}})
}

fn answered(mut case: Value, answer: Value) -> Value {
    case["answers"] = json!({"waiver": answer});
    case
}

fn accepted(case: Value) -> Value {
    answered(case, json!({"decided_by": "Ada", "accept": true}))
}

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn eval(flags: &str, rows: &[Value]) -> Run {
    parcels().with("rows.jsonl", lines(rows)).run(&format!("eval workflow.yaml --cases --input rows.jsonl{flags}"))
}

#[test]
fn a_row_that_needs_a_person_has_a_recommendation_and_no_verdict_from_there() {
    let run = eval("", &[case(1, "home", true)]);
    let mut row = run.lines().remove(0);
    assert_eq!(row["verdicts"].take().as_object().unwrap().keys().collect::<Vec<_>>(), ["price", "rates"]);
    let expected = json!({
        "status": "waiting", "verdicts": null, "node": "waiver", "role": "Clerk", "recommendation": {"waive": true},
        "matched_rule_index": 1, "matched_rule_annotation": "Late",
    });
    assert_eq!((run.exit, row), (0, expected));
}

#[test]
fn verdicts_are_those_of_a_run_with_the_same_answers() {
    let answer = json!({"decided_by": "Ada", "outputs": {"waive": false}, "reason": "It was on time"});
    let row = answered(case(1, "abroad", true), answer.clone());
    let evaluated = eval("", std::slice::from_ref(&row)).lines().remove(0);
    assert_eq!(
        (&evaluated["status"], &evaluated["verdicts"]["bill"]["outputs"]),
        (&json!("completed"), &json!({"due": 19}))
    );

    let files = [("facts", &row["input"]), ("edge", &row["edges"]["reading"]), ("answer", &answer)];
    let folder = files.iter().fold(parcels(), |folder, (name, json)| folder.with(name, json.to_string()));
    let run = folder.run("run workflow.yaml --input facts --edge reading=edge --answer waiver=answer --format json");
    let mut ran = run.lines().remove(0)["verdicts"].take();
    ran["waiver"]["decision"].as_object_mut().unwrap().remove("at");
    assert_eq!(ran.as_object().unwrap().len(), 4);
    for (node, verdict) in ran.as_object().unwrap() {
        for (key, value) in evaluated["verdicts"][node].as_object().unwrap() {
            assert_eq!(&verdict[key], value, "{node}.{key}");
        }
    }
}

#[test]
fn a_bad_row_names_its_line_and_node_and_shifts_no_other() {
    let good = case(1, "home", false);
    let with = |key: &str, value: Value| {
        let mut row = good.clone();
        row[key] = value;
        row
    };
    let faults = [
        (case(31, "abroad", false), "no-match", Some("price"), "no rule of `price` matches"),
        (
            with("edges", json!({"reading": {"late": 1}})),
            "gate-rejected",
            Some("reading"),
            "/late: expected true or false",
        ),
        (with("edges", json!({})), "agent-unreachable", Some("reading"), "the case has no answer in `edges`"),
        (with("edges", json!({"raeding": {}})), "invalid-facts", None, "/edges/raeding: there is no node `raeding`"),
        (with("answer", json!({})), "invalid-facts", None, "did you mean `answers`?"),
        (with("answers", json!({"bill": {}})), "invalid-facts", None, "no node `bill` that stops for a person"),
        (with("input", json!({"order": {"kg": 1}})), "invalid-facts", None, "/input/order/zone: `zone` is required"),
        (json!([1]), "invalid-facts", None, "expected an object with `input`"),
        (
            answered(case(1, "home", true), json!({"decided_by": "Ada", "outputs": {"waive": false}})),
            "invalid-decision",
            Some("waiver"),
            "an override needs a `reason`",
        ),
    ];
    let rows: Vec<Value> = faults.iter().flat_map(|(row, ..)| [good.clone(), row.clone()]).collect();
    let run = eval("", &rows);
    assert!(run.exit == 3 && run.stderr.contains("9 of 18 rows failed"), "{run:?}");
    let answers = run.lines();
    assert_eq!(answers.len(), 18);
    for (at, (pair, (_, code, node, message))) in answers.chunks(2).zip(faults).enumerate() {
        assert_eq!(pair[0]["verdicts"]["bill"]["outputs"]["due"], 5);
        let (error, line) = (&pair[1]["error"], 2 * at + 2);
        assert_eq!((&pair[1]["row"], &error["code"], error["node"].as_str()), (&json!(line), &json!(code), node));
        let text = error["message"].as_str().unwrap();
        assert!(text.starts_with(&format!("line {line}: ")) && text.contains(message), "{text}");
    }
}

#[test]
fn facts_alone_cannot_answer_an_edge() {
    let run = parcels().pipe("eval workflow.yaml --input -", "{}");
    run.assert_fails(2, "`reading` needs an agent's answer, which rows of facts do not hold: pass `--cases`");
}

#[test]
fn a_csv_file_gives_the_answers_of_the_same_json() {
    let overriding = json!({"decided_by": "Ada", "outputs": {"waive": false}, "reason": "No, on time"});
    let rows = [
        case(1, "home", false),
        case(2, "home", true),
        accepted(case(3, "abroad", true)),
        answered(case(4, "home", true), overriding),
    ];
    let csv = "order.kg,input.order.zone,edges.reading.late,answers.waiver.decided_by,answers.waiver.accept,\
               answers.waiver.outputs.waive,answers.waiver.reason\n\
               1,home,false,,,,\n2,home,TRUE,,,,\n3,abroad,true,Ada,true,,\n4,home,true,Ada,,false,\"No, on time\"\n";
    let run = parcels().with("rows.csv", csv).run("eval workflow.yaml --cases --input rows.csv");
    assert_eq!((run.exit, run.stdout), (0, eval("", &rows).stdout));

    let lacking = parcels().with("rows.csv", "order.kg,order.zone\n1,home\n");
    lacking.run("eval workflow.yaml --cases --input rows.csv").assert_fails(2, "no column for `edges.reading.late`");
}

fn eval_csv(folder: Folder, csv: &str) -> Run {
    folder.with("rows.csv", csv).run("eval workflow.yaml --cases --input rows.csv")
}

#[test]
fn a_header_may_name_a_column_of_any_table() {
    let run = eval_csv(parcels(), "KG,zone,late\n1,abroad,true\n");
    assert_eq!((run.exit, run.stdout), (0, eval("", &[case(1, "abroad", true)]).stdout));

    let twice = || parcels().with("waiver.dmn.yaml", WAIVER.replace("name: late", "name: kg").replace("late:", "kg:"));
    let why = "the header `kg` is a column's name for each of `input.order.kg`, `edges.reading.late`: write the path";
    eval_csv(twice(), "kg,zone,edges.reading.late\n1,home,true\n").assert_fails(2, why);
    assert_eq!(eval_csv(twice(), "kg,order.kg,zone,edges.reading.late\n99,1,home,false\n").exit, 0);
}

#[test]
fn a_header_is_refused_if_part_of_a_case_would_be_lost() {
    for (more, why) in [
        ("answers.waiver.waive", "`answers.waiver.waive` is no part of an answer"),
        ("Answers.manager.accept", "`Answers.manager.accept` is no part of an answer"),
        ("edges.raeding.late", "did you mean `edges.reading.late`?"),
        ("input.order.kg", "the header names `input.order.kg` twice"),
    ] {
        eval_csv(parcels(), &format!("order.kg,order.zone,edges.reading.late,{more}\n1,home,true,1\n"))
            .assert_fails(2, why);
    }
}

#[test]
fn empty_cells_are_no_answer_even_where_the_gate_would_take_an_empty_one() {
    let lax = r#"{"type": "object", "properties": {"late": {"type": "boolean", "default": false}}}"#;
    for gate in [GATE, lax] {
        let folder = || parcels().with("gate.json", gate);
        let rows = eval_csv(folder(), "order.kg,order.zone,edges.reading.late\n1,home,\n1,home,false\n").lines();
        assert_eq!((&rows[0]["error"]["code"], &rows[1]["status"]), (&json!("agent-unreachable"), &json!("completed")));
        eval_csv(folder(), "order.kg,order.zone\n1,home\n").assert_fails(2, "no column for `edges.reading");
    }
}

#[test]
fn a_cell_that_holds_a_nul_is_not_text() {
    let rows = eval_csv(parcels(), "kg,zone,late\n1,home\0,false\n1,home,false\n").lines();
    let message = rows[0]["error"]["message"].as_str().unwrap();
    assert!(message.starts_with("line 2: /input/order/zone: ") && message.contains("UTF-8"), "{message}");
    assert_eq!(rows[1]["status"], "completed");
}

#[test]
fn an_answer_may_be_the_text_that_the_agent_wrote() {
    let mut written = case(1, "home", true);
    written["edges"]["reading"] = json!(r#"{"late": true}"#);
    for flags in ["", " --partial"] {
        let run = eval(flags, std::slice::from_ref(&written));
        assert_eq!((run.exit, run.stdout), (0, eval(flags, &[case(1, "home", true)]).stdout));
    }
}

#[test]
fn a_whole_case_is_not_taken_for_facts_that_are_all_missing() {
    let run = parcels().pipe("eval workflow.yaml --partial --input -", &case(1, "home", true).to_string());
    run.assert_fails(2, "/input: the facts are under `input`: pass `--cases`");
}

#[test]
fn an_explanation_goes_as_far_as_the_case() {
    let headings = |row| {
        let stdout = eval(" --explain", &[row]).stdout;
        stdout
            .lines()
            .filter_map(|line| Some(line.split_once(" (").filter(|_| !line.starts_with([' ', '{']))?.0.to_owned()))
            .collect::<Vec<_>>()
    };
    assert_eq!(headings(case(1, "home", false)), ["rates", "price", "waiver", "bill"]);
    assert_eq!(headings(case(1, "home", true)), ["rates", "price", "waiver"]);
    assert_eq!(headings(case(31, "abroad", true)), ["rates", "price"]);
    let explained = eval(" --explain", &[case(31, "home", true)]).stdout;
    assert!(explained.contains("  rule 1 (Late): ruled out: fee = 40 does not pass `< 20`\n"), "{explained}");
}

#[test]
fn missing_facts_are_asked_for_only_while_they_can_change_a_result() {
    let partial = |order: Value| eval(" --partial", &[json!({"input": {"order": order}})]).lines().remove(0);
    assert_eq!(partial(json!({}))["missing"], json!(["order.kg", "order.zone", "reading.late"]));
    assert_eq!(partial(json!({"kg": 1, "zone": "home"}))["missing"], json!(["reading.late"]));
    // No fee of 40 is waived, so the agent need not be asked.
    let decided = partial(json!({"kg": 31, "zone": "home"}));
    assert_eq!((&decided["status"], &decided["verdicts"]["bill"]["outputs"]), (&json!("decided"), &json!({"due": 40})));
    assert_eq!(partial(json!({"kg": 31, "zone": "abroad"}))["error"]["node"], "price");
    let open = partial(json!({"kg": 31}));
    assert_eq!(open["missing"], json!(["order.zone"]));
    assert_eq!(open["possible"], json!({"price": [{"fee": 40}, {"error": {"code": "no-match"}}]}));
}

/// `edits` make the new version from the old one.
fn backtest(edits: &[(&str, &str, &str)], rows: &[Value]) -> Value {
    let mut folder = parcels().with("rows.jsonl", lines(rows));
    let mut workflow = WORKFLOW.to_owned();
    for (file, from, to) in edits {
        if *file == "workflow.yaml" {
            workflow = workflow.replace(from, to);
            continue;
        }
        let edited = std::fs::read_to_string(folder.path(file)).unwrap().replace(from, to);
        folder = folder.with(&format!("new-{file}"), edited);
        workflow = workflow.replace(file, &format!("new-{file}"));
    }
    let arguments = "backtest new.yaml --against workflow.yaml --cases --input rows.jsonl --format json";
    folder.with("new.yaml", workflow).run(arguments).lines().remove(0)
}

fn named(result: &Value, list: &str) -> Vec<String> {
    let name =
        |one: &Value| [&one["node"], &one["output"], &one["reason"]].map(|part| part.as_str().unwrap_or("")).concat();
    result[list].as_array().unwrap().iter().map(name).collect()
}

#[test]
fn a_backtest_counts_the_cases_whose_results_change() {
    let rows = [case(1, "home", false), case(25, "home", false), accepted(case(25, "home", true))];
    let moved = ("rates.dmn.yaml", "30", "20");
    let result = backtest(&[moved], &rows);
    assert_eq!((&result["changed"], &result["unchanged"]), (&json!(2), &json!(1)));
    assert_eq!(named(&result, "shifts"), ["billdue", "waiverwaive"]);
    assert_eq!(result["shifts"][0]["net"], 75);
    // The rule that moved below the results says why. The parameter itself is no change to a case.
    assert_eq!(named(&result, "moves"), ["price", "bill", "waiver"]);

    let declared = |results| backtest(&[moved, ("workflow.yaml", "nodes:", results)], &rows);
    assert_eq!(declared("results: [waiver.waive]\nnodes:")["changed"], 1);
    assert_eq!(declared("results: [rates]\nnodes:")["changed"], 3);
}

#[test]
fn a_row_that_waits_is_not_called_unchanged_if_the_results_above_would_change() {
    let rows = [case(1, "home", true)];
    let result = backtest(&[("bill.dmn.yaml", "then 0", "then 1")], &rows);
    assert_eq!(named(&result, "apart"), ["needs-person"]);
    let why = "`waiver`: the case has no answer, and `bill` changes if its person accepts";
    assert_eq!(result["apart"][0]["listed"][0], json!({"case": "line 1", "why": why}));
    assert_eq!(backtest(&[("price.dmn.yaml", "fee: 5", "fee: 6")], &rows)["unchanged"], 1);
}

#[test]
fn a_record_that_waits_is_treated_as_such_a_row() {
    let row = case(1, "home", true);
    let folder = parcels().with("facts", row["input"].to_string()).with("edge", row["edges"]["reading"].to_string());
    assert_eq!(folder.run("run workflow.yaml --input facts --edge reading=edge --record runs/1.json").exit, 6);
    let command = "backtest workflow.yaml --records runs --fail-on-change";
    let same = folder.run(command);
    assert!(same.exit == 0 && same.stdout.contains("`results` count: waiver.waive, bill.due\n"), "{same:?}");
    let run = folder.with("bill.dmn.yaml", BILL.replace("then 0", "then 1")).run(command);
    assert!(run.exit == 1 && run.stdout.contains("`bill` changes if its person accepts"), "{run:?}");
}

#[test]
fn a_result_that_is_deleted_is_a_change() {
    let edits = [
        ("workflow.yaml", "  - {id: bill, decision: bill.dmn.yaml, inputs: [price, waiver]}\n", ""),
        ("workflow.yaml", "nodes:", "results: [waiver]\nnodes:"),
    ];
    let result = backtest(&edits, &[case(1, "home", false)]);
    assert_eq!((&result["changed"], named(&result, "moves")), (&json!(1), vec!["bill".to_owned()]));
}

#[test]
fn a_case_that_fails_as_it_did_is_unchanged() {
    let edits = [("rates.dmn.yaml", "30", "20"), ("workflow.yaml", "nodes:", "results: [rates, bill]\nnodes:")];
    let result = backtest(&edits, &[case(31, "abroad", false), case(31, "home", false)]);
    assert_eq!((&result["changed"], &result["unchanged"]), (&json!(1), &json!(1)));
}

#[test]
fn a_row_with_no_answer_needs_an_agent() {
    let row = json!({"input": case(1, "home", false)["input"]});
    assert_eq!(named(&backtest(&[], &[row]), "apart"), ["needs-agent"]);
}

#[test]
fn a_row_may_answer_a_node_that_only_one_version_has() {
    let more =
        ("workflow.yaml", "nodes:", "nodes:\n  - {id: more, edge: {agent: agent.yaml}, gate: {schema: gate.json}}");
    let mut both = case(1, "home", false);
    both["edges"]["more"] = json!({"late": true});
    let result = backtest(&[more], &[both, case(1, "home", false)]);
    assert_eq!((&result["unchanged"], named(&result, "apart")), (&json!(1), vec!["needs-agent".to_owned()]));
}

#[test]
fn results_must_name_what_gives_a_verdict() {
    for (results, message, place) in [
        ("[bill.deu]", "did you mean `bill.due`?", "workflow.yaml:4:11"),
        ("[price, reading]", "`reading` is an edge node", "workflow.yaml:4:18"),
        ("[]", "`results` is empty", "workflow.yaml:4:10"),
    ] {
        let workflow = WORKFLOW.replace("nodes:", &format!("results: {results}\nnodes:"));
        let run = parcels().with("workflow.yaml", workflow).run("check workflow.yaml");
        run.assert_fails(2, message);
        run.assert_fails(2, place);
    }
}

#[test]
fn a_report_shows_the_results() {
    let row = case(1, "abroad", false);
    let folder = parcels().with("facts", row["input"].to_string()).with("edge", row["edges"]["reading"].to_string());
    assert!(folder.run("report workflow.yaml --out -").stdout.contains("waiver.waive, bill.due"));
    folder.run("run workflow.yaml --input facts --edge reading=edge --record run.json");
    let page = folder.run("report run.json --out -").stdout;
    let results = page.split(r#"id="results""#).nth(1).unwrap().split(r#"id="steps""#).next().unwrap();
    assert!(
        results.contains("bill.due") && results.contains("19") && !results.contains("<bdi>price</bdi></h3>"),
        "{results}"
    );
}

#[test]
fn a_fault_in_an_agents_file_fails_a_check() {
    let run = parcels().with("agent.yaml", "name: reader\ncomand: [cat]\n").run("check workflow.yaml");
    run.assert_fails(2, "agent.yaml:2:1");
}

#[test]
fn a_reviewer_whose_file_is_absent_fails_a_check() {
    let folder = Folder::new();
    copy(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/reviewed").as_ref(), &folder.path(""));
    let workflow = std::fs::read_to_string(folder.path("workflow.yaml")).unwrap();
    let workflow = workflow.replace("question:", "reviewers: [absent.yaml]\n      question:");
    let run = folder.with("workflow.yaml", workflow).run("check workflow.yaml");
    run.assert_fails(2, "error[unreadable]: cannot read absent.yaml");
    run.assert_fails(2, "workflow.yaml:10:19");
}
