//! The page of a run that has no results shows each node that ran, whatever stopped it.

use super::{assert_shows, between, page, words};
use crate::support::Folder;

const WORKFLOW: &str = "name: w\nversion: 1\ninput_data: {order: {schema: order.json}}\nnodes:\n\
    - {id: asked, edge: {agent: asked.yaml, sees: [order]}, gate: {schema: answer.json}}\n\
    - {id: first, decision: first.dmn.yaml, inputs: [order, asked]}\n\
    - {id: second, decision: t.dmn.yaml, inputs: [order, first]}\n\
    - {id: last, decision: last.dmn.yaml, inputs: [second]}\n";
const ORDER: &str = r#"{"type": "object", "required": ["kg", "sizes", "day"], "properties": {
    "kg": {"type": "number", "multipleOf": 0.01}, "sizes": {"type": "array", "items": {"type": "integer"}},
    "day": {"type": "string", "format": "date"}}}"#;
const SOUND: &str = "outputs: [{name: y, expression: first.x + 1}]";
const SUPPLIED: &str = "--edge asked=given.json";

/// `second` is the table in the middle. `first` gives 3.50, and `last` twice what `second` does.
fn policy(second: &str, workflow: &str) -> Folder {
    let first = "id: first\nversion: 1\noutputs: [x]\n\
        rules: [{when: {asked.ok: true}, then: {x: {expression: order.kg + 2}}, annotation: It is fine}]\ndefault: {x: 0}";
    Folder::empty()
        .table(format!("id: second\nversion: 1\n{second}"))
        .with("first.dmn.yaml", first)
        .with("last.dmn.yaml", "{id: last, version: 1, outputs: [{name: z, expression: second.y * 2}]}")
        .with("workflow.yaml", workflow)
        .with("order.json", ORDER)
        .with("answer.json", r#"{"type": "object", "required": ["ok"], "properties": {"ok": {"type": "boolean"}}}"#)
        .with("asked.yaml", "{name: a, instructions: {inline: Read.}, command: [no-such-program]}")
        .with("given.json", r#"{"ok": true}"#)
        .with("facts.json", r#"{"order": {"kg": 1.5, "sizes": [2, 0, 4], "day": "2020-01-01"}}"#)
}

#[track_caller]
fn failed(folder: &Folder, flags: &str, code: &str) -> String {
    let run = folder.run(format!("run workflow.yaml --input facts.json --record r.json {flags}").trim());
    assert!(run.stderr.contains(&format!("error[{code}]")), "{run:?}");
    let html = page(folder, "r.json");
    assert_shows(&html, &["it has no results and no verdict here is final", code]);
    assert!(!html.contains(r#"id="results""#));
    html
}

#[track_caller]
fn assert_only_the_first_ran(html: &str) {
    assert_shows(
        &between(html, "steps", "unreached"),
        &["asked model-derived ok true", "first Gives x 3.50", "It is fine"],
    );
    assert_eq!(words(&between(html, "unreached", "more")), "Not reached last");
}

#[test]
fn a_table_that_fails_shows_how_far_it_got() {
    let clash = "outputs: [y]\nrules: [{when: {first.x: '> 1'}, then: {y: 1}}, {when: {first.x: '< 9'}, then: {y: 2}}]";
    let invariant = format!("{SOUND}\ninvariants: [{{name: small, expect: {{y: '< 2'}}}}]");
    for (table, code, shown) in [
        ("outputs: [y]\nrules: [{when: {first.x: '> 9'}, then: {y: 1}}]", "no-match", "No rule matched. first.x 3.50"),
        (
            clash,
            "multiple-match",
            "Rule 1 first.x is 3.50 , which is above 1.00 Rule 2 first.x is 3.50 , which is below",
        ),
        (
            "let: {n: 1 / (first.x - 3.5)}\noutputs: [{name: y, expression: n}]",
            "arithmetic",
            "before any rule was tried",
        ),
        ("let: {n: first.x}\noutputs: [{name: y, expression: n, range: '< 2'}]", "invalid-output", "n 3.50 first.x"),
        (&format!("let: {{n: first.x}}\n{invariant}"), "broken-invariant", "n 3.50 first.x"),
    ] {
        let html = failed(&policy(table, WORKFLOW), SUPPLIED, code);
        assert_shows(&html, &["The run failed at second"]);
        assert_shows(&between(&html, "stop", "steps"), &[shown]);
        assert_only_the_first_ran(&html);
    }
}

#[test]
fn a_broken_invariant_of_the_workflow_leaves_no_entries_and_yet_every_node_is_shown() {
    let invariant = "invariants: [{name: small, expect: second.y < 2, check: run_time}]";
    let html = failed(&policy(SOUND, &format!("{WORKFLOW}{invariant}")), SUPPLIED, "broken-invariant");
    assert_shows(&html, &["is false with second.y = 4.50", "first: ran", "last: ran"]);
    assert_shows(&between(&html, "stop", "steps"), &["second Gives y 4.50"]);
    assert_shows(&between(&html, "steps", "more"), &["worked out again", "first Gives x 3.50", "last Gives z 9.00"]);
    assert!(!words(&html).to_lowercase().contains("not reached"), "{}", words(&html));
}

#[test]
fn a_broken_invariant_at_a_persons_node_shows_the_nodes_below_it() {
    let workflow = WORKFLOW.replace("[order, first]", "[order, first], requires_human: true");
    let workflow = workflow + "invariants: [{name: any, expect: last.z != number(string(1)), check: run_time}]";
    let table = format!("{SOUND}\ninvariants: [{{name: small, expect: {{y: '< 2'}}}}]");
    let html = failed(&policy(&table, &workflow), SUPPLIED, "broken-invariant");
    assert_shows(&html, &["The run failed at second", "first Gives x 3.50", "first: ran"]);
}

#[test]
fn an_item_that_fails_is_named_after_those_that_did_not() {
    let workflow = WORKFLOW.replace("[order, first]", "[order, first], for_each: {size: order.sizes}");
    let folder = policy("outputs: [{name: y, expression: first.x / size}]", &workflow)
        .with("last.dmn.yaml", "{id: last, version: 1, outputs: [{name: z, expression: sum(second.y)}]}");
    let html = failed(&folder, SUPPLIED, "arithmetic");
    let shown = ["It failed at item 2 of 3. 0", "The table got through 1. size 1 2 Gives y 1.75"];
    assert_shows(&between(&html, "stop", "steps"), &shown);
    assert_only_the_first_ran(&html);
}

#[test]
fn a_condition_that_cannot_be_computed_tries_no_rule() {
    let workflow = WORKFLOW.replace("[order, first]", "[order, first], only_if: 1 / (first.x - 3.5) > 0");
    let last = "{id: last, version: 1, outputs: [{name: z, expression: second != null}]}";
    let html = failed(&policy(SOUND, &workflow).with("last.dmn.yaml", last), SUPPLIED, "arithmetic");
    assert_shows(&html, &["Its table was not tried, since this cannot be computed: 1 / (first.x - 3.5) > 0"]);
    assert_only_the_first_ran(&html);
}

#[test]
fn an_agent_that_fails_leaves_every_table_unreached() {
    for (command, code) in [("['false']", "agent-unreachable"), ("[echo, '{}']", "gate-rejected")] {
        let agent = format!("{{name: a, instructions: {{inline: Read.}}, command: {command}}}");
        let html = failed(&policy(SOUND, WORKFLOW).with("asked.yaml", agent), "", code);
        assert_shows(&html, &["Where it stopped asked No answer was recorded.", "Not reached first second last"]);
        assert!(!html.contains(r#"id="steps""#));
    }
}

#[test]
fn a_date_out_of_range_runs_no_table() {
    let workflow = "name: w\nversion: 1\ninput_data: {order: {schema: order.json}}\n\
        as_of: {expression: order.day, range: '>= 2024-01-01'}\nnodes: [{id: second, decision: t.dmn.yaml, inputs: [order]}]";
    let folder = policy("uses: [fees.lib.yaml]\noutputs: [{name: y, expression: fee}]", workflow)
        .with("fees.lib.yaml", "constants: {fee: {from: {2024-01-01: 5}}}");
    assert_shows(&failed(&folder, "", "invalid-facts"), &["second It failed before any rule was tried."]);

    // Where the workflow itself reads the date, a table that does not is never tried either.
    let workflow = format!("uses: [fees.lib.yaml]\n{}", workflow.replace("[order]}", "[order], only_if: fee > 0}"));
    let folder =
        folder.with("workflow.yaml", workflow).table("{id: t, version: 1, outputs: [{name: y, expression: order.kg}]}");
    assert_shows(&failed(&folder, "", "invalid-facts"), &["second The run stopped before any table was tried."]);
}

#[test]
fn no_determination_shows_what_was_recommended() {
    let workflow = WORKFLOW.replace("[order, first]", "[order, first], requires_human: true");
    let html = failed(&policy(SOUND, &workflow), SUPPLIED, "no-determination");
    assert_shows(&html, &["No determination was made at second", "Where it stopped second Recommends y 4.50"]);
    assert_only_the_first_ran(&html);
}
