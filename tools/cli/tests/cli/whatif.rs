//! `spine whatif`, and the same in the report of a record.

use serde_json::json;

use crate::support::{Folder, Run};

const OFFER: &str = r#"id: offer
version: 1
hit_policy: FIRST
inputs: [{name: load, expression: person.debt / person.income, type: number}]
outputs: [{name: answer, values: [accept, decline]}]
rules: [{when: {load: "<= 0.35"}, then: {answer: accept}}]
default: {answer: decline}
"#;
const PERSON: &str = r#"{"type": "object", "required": ["debt", "income", "age"], "properties": {
  "debt": {"type": "integer", "minimum": 0}, "income": {"type": "integer", "minimum": 1}, "age": {"type": "integer"}}}"#;
const WORKFLOW: &str = "name: w\nversion: 1\ninput_data: {person: {schema: person.json}}
nodes: [{id: offer, decision: t.dmn.yaml, inputs: [person]}]\n";
const DECLINED: &str = r#"{"person": {"debt": 1500, "income": 3000, "age": 40}}"#;

fn policy() -> Folder {
    Folder::new().table(OFFER).with("person.json", PERSON).with("workflow.yaml", WORKFLOW)
}

fn ask(options: &str) -> Run {
    policy().pipe(&format!("whatif workflow.yaml --input - {options}"), DECLINED)
}

#[test]
fn each_fact_moves_just_far_enough_and_the_least_share_comes_first() {
    let lines = ask("--want offer.answer=accept --vary person.income,person.debt --format json").lines();
    let changes: Vec<_> = lines.iter().map(|line| line["changes"].clone()).collect();
    assert_eq!(changes, [json!({"person.debt": 1050}), json!({"person.income": 4286})]);
    assert_eq!(lines[0]["facts"], json!({"person": {"debt": 1050, "income": 3000, "age": 40}}));
    assert_eq!(lines[0]["verdicts"]["offer"]["outputs"]["answer"], "accept");
}

#[test]
fn it_says_when_nothing_need_change_and_when_nothing_helps() {
    assert_eq!(ask("--want offer.answer=decline --vary person.debt").stdout, "the case gives that as it is\n");
    ask("--want offer.answer=accept --vary person.age").assert_fails(1, "no values of those facts give that");
}

#[test]
fn a_wrong_name_gets_a_suggestion() {
    ask("--want offer.anwser=accept --vary person.debt").assert_fails(2, "did you mean `offer.answer`");
    ask("--want offer.answer=accept --vary person.dept").assert_fails(2, "did you mean `person.debt`");
    ask("--want offer.answer=acept --vary person.debt").assert_fails(2, "accept");
    ask("--want offer.answer --vary person.debt").assert_fails(2, "write NODE.OUTPUT=CELL");
    ask("--want offer.answer=accept --vary person.debt --budget 0").assert_fails(2, "a whole number from 1");
}

#[test]
fn the_report_of_a_record_has_the_same_answer() {
    let folder = policy();
    assert_eq!(folder.pipe("run workflow.yaml --input - --record r.json", DECLINED).exit, 0);
    let page = folder.run("report r.json --out - --want offer.answer=accept --vary person.debt");
    assert!(crate::report::words(&page.stdout).contains("were 1050 , not 1500"), "{}", page.stderr);
}

#[test]
fn a_band_that_lies_between_two_hundredths_is_found() {
    let table = "{id: t, version: 1, hit_policy: FIRST, inputs: [{name: rate, type: number}], outputs: [band],
        rules: [{when: {rate: '[0.001..0.005]'}, then: {band: low}}], default: {band: other}}";
    for rate in ["0.02", "20"] {
        let facts = format!(r#"{{"rate": {rate}}}"#);
        let run = Folder::new().table(table).pipe("whatif t.dmn.yaml --input - --want band=low --vary rate", &facts);
        assert_eq!(run.stdout, format!("if `rate` were 0.005, not {rate}\n"));
    }
}

#[test]
fn nothing_is_ruled_out_that_an_agent_which_was_skipped_could_give() {
    let workflow = "{name: w, version: 1, input_data: {person: {schema: person.json}}, nodes: [
        {id: r, only_if: person.age > 60, edge: {agent: a.yaml, sees: [person]}, gate: {schema: r.json}},
        {id: offer, decision: t.dmn.yaml, inputs: [r]}]}";
    let table = "{id: offer, version: 1, hit_policy: FIRST, outputs: [answer],
        rules: [{when: {r.ok: true}, then: {answer: accept}}], default: {answer: decline}}";
    let folder = policy()
        .table(table)
        .with("workflow.yaml", workflow)
        .with(
            "a.yaml",
            "{name: a, model: {provider: anthropic, name: m, max_tokens: 9}, instructions: {inline: Read.}}",
        )
        .with("r.json", r#"{"type": "object", "required": ["ok"], "properties": {"ok": {"type": "boolean"}}}"#);
    let vary = |fact: &str| {
        folder.pipe(&format!("whatif workflow.yaml --input - --want offer.answer=accept --vary {fact}"), DECLINED)
    };
    vary("person.age").assert_fails(1, "none is ruled out: other facts may need an answer from `r`");
    vary("person.debt").assert_fails(1, "it is proved that no values");
}

#[test]
fn a_diff_gives_the_edit_and_the_result_in_markdown_and_on_its_page() {
    let folder = policy()
        .with("new.dmn.yaml", OFFER.replace("person.debt /", "(person.debt + 100) /"))
        .with("new.yaml", WORKFLOW.replace("t.dmn.yaml", "new.dmn.yaml"));
    let edit = "load was `person.debt / person.income`, and is `(person.debt + 100) / person.income`";
    let markdown = folder.run("diff workflow.yaml new.yaml --format markdown").stdout;
    assert!(markdown.contains(edit) && markdown.contains(r#"goes from "accept" to "decline""#), "{markdown}");
    let page = folder.run("report new.yaml --against workflow.yaml --out -").stdout;
    let edit = "load was person.debt / person.income , and is (person.debt + 100) / person.income";
    crate::report::assert_shows(&page, &[edit, "offer.answer accept → decline"]);
}

#[test]
fn an_override_holds_only_the_outputs_that_it_changed() {
    let workflow = "{name: w, version: 1, input_data: {person: {schema: person.json}}, nodes: [
        {id: h, decision: h.dmn.yaml, inputs: [person], requires_human: true, may_override: [pays]},
        {id: offer, decision: t.dmn.yaml, inputs: [h]}]}";
    let asked = "{id: h, version: 1, outputs: [{name: pays, expression: person.age > 99}, {name: due, expression: person.debt}]}";
    let table = "{id: offer, version: 1, outputs: [{name: ok, expression: h.pays and h.due <= 500}]}";
    let folder = policy().table(table).with("workflow.yaml", workflow).with("h.dmn.yaml", asked);
    let answer = r#"{"decided_by": "Ada", "outputs": {"pays": true}, "reason": "Hardship"}"#;
    let case = format!(r#"{{"input": {DECLINED}, "answers": {{"h": {answer}}}}}"#);
    let run = folder.pipe("whatif workflow.yaml --cases --input - --want offer.ok=true --vary person.debt", &case);
    assert_eq!(run.stdout, "if `person.debt` were 500, not 1500\n", "{}", run.stderr);
}

#[test]
fn the_tag_of_a_union_cannot_vary() {
    let kind = |tag: &str| json!({"type": "object", "required": ["kind"], "properties": {"kind": {"const": tag}}});
    let table = r#"{id: offer, version: 1, outputs: [{name: ok, expression: person.kind = "firm"}]}"#;
    let folder = policy().table(table).with("person.json", json!({"oneOf": [kind("human"), kind("firm")]}).to_string());
    let facts = r#"{"person": {"kind": "human"}}"#;
    let run = folder.pipe("whatif workflow.yaml --input - --want offer.ok=true --vary person.kind", facts);
    run.assert_fails(2, "`person.kind` says which other facts there are");
}
