//! How a page writes values and conditions.

use super::{WORKFLOW, assert_shows, between, page, words};
use crate::support::Folder;

const ORDER: &str = r##"{"type": "object", "required": ["price", "paid", "count", "rate", "lines", "day", "zone"],
    "$defs": {"money": {"type": "number", "multipleOf": 0.01}},
    "properties": {"price": {"$ref": "#/$defs/money"}, "paid": {"$ref": "#/$defs/money"},
        "count": {"type": "integer"}, "rate": {"type": "number"}, "note": {"type": ["string", "null"]},
        "day": {"type": "string", "format": "date"}, "zone": {"enum": ["home", "null and void", "> 5", "far"]},
        "lines": {"type": "array", "items": {"type": "object", "required": ["name", "cost"],
            "properties": {"name": {"type": "string"}, "cost": {"$ref": "#/$defs/money"}}}}}}"##;
const FEES: &str = "constants:\n  fee: {from: {2025-01-01: 179.66, 2026-01-01: 190.30}}\n  tax: {from: {2025-01-01: 0.15, 2026-01-01: 0.2}}";
const LINES: &str = r#"[{"name": "tea", "cost": 2.5}, {"name": "cake", "cost": 7.5}]"#;

fn record(table: &str, workflow: &str, lines: &str) -> String {
    let facts = format!(
        r#"{{"order": {{"price": 10.5, "paid": 21, "count": 3, "rate": 0.5, "note": null, "day": "2026-03-01",
            "zone": "> 5", "lines": {lines}}}}}"#
    );
    let folder = Folder::empty().table(format!("id: t\nversion: 1\n{table}")).with("order.json", ORDER);
    let folder = folder.with("workflow.yaml", workflow).with("facts.json", facts).with("fees.lib.yaml", FEES);
    let run = folder.run("run workflow.yaml --input facts.json --record r.json");
    assert_eq!(run.exit, 0, "{run:?}");
    page(&folder, "r.json")
}

#[test]
fn cents_follow_amounts_through_formulas_and_leave_ratios_and_counts_alone() {
    let cases = [
        ("order.paid - order.price", "10.50"),
        ("-order.paid", "-21.00"),
        ("order.price * order.count", "31.50"),
        ("order.paid * order.rate", "10.50"),
        ("order.price * 0.125", "1.3125"),
        ("order.paid / order.count", "7.00"),
        ("max(0, order.price - order.paid)", "0.00"),
        ("if order.count > 5 then order.paid else 4", "4.00"),
        ("sum(order.lines.cost)", "10.00"),
        ("mean(order.lines.cost)", "5.00"),
        ("order.lines[1].cost", "2.50"),
        ("sum(for line in order.lines[cost > 3] return line.cost * 2)", "15.00"),
        ("for line in order.lines return line.cost", "2.50 , 7.50"),
        ("{due: order.price, items: order.count}", "due 10.50 items 3"),
        ("round half up(order.rate * 3, 2)", "1.50"),
        ("order.price / order.paid", "0.5"),
        ("100 * order.price / order.paid", "50"),
        ("order.rate * order.count", "1.50"),
        ("order.count + 1", "4"),
        ("count(order.lines)", "2"),
        ("floor(order.price)", "10"),
        ("round half up(order.price, 0)", "11"),
        ("string(order.price)", "10.5"),
    ];
    let outputs = cases
        .iter()
        .enumerate()
        .map(|(place, (formula, _))| format!("- {{name: o{place}, expression: '{formula}'}}\n"));
    let html = record(&format!("outputs:\n{}", outputs.collect::<String>()), WORKFLOW, LINES);
    for (place, (formula, shown)) in cases.iter().enumerate() {
        assert_shows(&html, &[&format!("o{place} {shown} from {formula}")]);
    }
    assert_shows(&html, &["name tea cost 2.50 name cake cost 7.50", "paid 21.00"]);
}

#[test]
fn what_an_output_declares_stands() {
    let outputs = "outputs: [{name: a, expression: order.rate, decimals: 3}, {name: b, expression: order.paid, decimals: 0},\
        {name: c, expression: order.rate, decimals: 10}]";
    assert_shows(&record(outputs, WORKFLOW, LINES), &["a 0.500 from", "b 21 from", "c 0.5 from"]);
}

#[test]
fn a_constant_that_has_cents_at_some_date_keeps_them_and_a_rate_does_not() {
    let workflow = format!("as_of: order.day\n{WORKFLOW}");
    let table = "uses: [fees.lib.yaml]\noutputs: [{name: a, expression: fee}, {name: b, expression: tax}]";
    let shown = ["a 190.30 from fee", "b 0.2 from tax", "fee 190.30 2026-01-01", "tax 0.2 2026-01-01"];
    assert_shows(&record(table, &workflow, LINES), &shown);
}

#[test]
fn a_cell_is_not_json_either() {
    let table = "hit_policy: FIRST\noutputs: [{name: x, type: list, items: string, optional: true}]\nrules:\n\
        - {when: {order.zone: '[\"home\", \"far\"]', order.note: '\"\"'}, then: {x: {expression: '[]'}}}\n\
        - {when: {order.note: not(null)}, then: {x: {expression: '[\"a\", \"b\"]'}}}\n- {then: {x: null}}";
    let shown = ["empty text home , far = no items", "has a value - = a , b", "3 matched - - no value"];
    assert_shows(&record(table, WORKFLOW, LINES), &shown);
}

#[test]
fn a_matched_rule_reads_as_sentences_with_the_cases_values() {
    for (cell, sentence) in [
        ("order.count: 3", "order.count is 3"),
        ("order.count: '(2..3]'", "order.count is 3 , which is above 2 and at most 3"),
        ("order.count: '1, >= 3'", "order.count is 3 , which is 1 or at least 3"),
        ("order.count: 'not(1, 2)'", "order.count is 3 , which is neither 1 nor 2"),
        ("order.count: 'not([5..9])'", "order.count is 3 , which is below 5 or above 9"),
        ("order.count: '!= 4'", "order.count is 3 , which is other than 4"),
        ("order.price: '< limit'", "order.price is 10.50 , which is below limit ( 42.00 )"),
        ("order.price: '< (limit + 1) * 2'", "order.price is 10.50 , which is below (limit + 1) * 2"),
        ("order.day: '>= date(\"2020-01-01\")'", "order.day is 2026-03-01 , which is no earlier than 2020-01-01"),
        ("order.paid: '1, order.paid'", "order.paid is 21.00 , which is 1.00 or matches order.paid ( 21.00 )"),
        ("order.day: '< 2027-01-01'", "order.day is 2026-03-01 , which is before 2027-01-01"),
        (r#"order.zone: '"> 5", home'"#, "order.zone is > 5 , which is > 5 or home"),
        (r#"order.zone: 'not("null and void")'"#, "order.zone is > 5 , which is not null and void"),
        ("order.note: null", "order.note has no value"),
        ("order.zone: 'starts with(?, \">\")'", "order.zone is > 5 , which passes starts with(?, \">\")"),
    ] {
        let table = format!(
            "let: {{limit: order.paid * 2}}\noutputs: [x]\n\
             rules: [{{when: {{{cell}}}, then: {{x: 1}}, annotation: Noted}}]\ndefault: {{x: 0}}"
        );
        assert_shows(&record(&table, WORKFLOW, LINES), &[&format!("Rule 1 Noted {sentence} Step")]);
    }
}

#[test]
fn each_item_shows_its_own_values_and_a_long_list_is_bounded() {
    let workflow = WORKFLOW.replace("[order]", "[order], for_each: {line: order.lines}");
    let table = "let: {twice: line.cost * 2}\noutputs: [kind]\n\
        rules: [{when: {twice: '> 10'}, then: {kind: dear}, annotation: A treat}]\ndefault: {kind: cheap}";
    let items = [
        "line 1 name tea cost 2.50 twice 5.00 Gives kind cheap Why Default No rule matched.",
        "line 2 name cake cost 7.50 twice 15.00 Gives kind dear Why Rule 1 A treat twice is 15.00",
    ];
    assert_shows(&between(&record(table, &workflow, LINES), "results", "more"), &items);
    assert_shows(&record(table, &workflow, "[]"), &["order.lines has 0 items.", "lines no items"]);

    let lines = format!("[{}]", [r#"{"name": "tea", "cost": 1}"#; 600].join(","));
    let html = record(table, &workflow, &lines);
    assert_shows(&html, &["Items 11 to 110", "line 500 name", "This page leaves out the last 100 items."]);
    assert!(!words(&html).contains("line 501"));
}

#[test]
fn days_have_their_unit() {
    let table = r#"let: {age: order.day - date("2026-02-01"), late: age * order.price / age}
outputs: [x]
rules: [{when: {age: '> duration("P1D")'}, then: {x: {expression: age}}}]
default: {x: {expression: age}}"#;
    let html = record(table, WORKFLOW, LINES);
    assert_shows(&html, &["Gives x 28 days", "age is 28 days , which is above 1 day"]);
    assert!(!words(&html).contains("10.5 days"));
}

#[test]
fn the_reasons_say_how_the_verdict_was_chosen_among_the_rules_that_match() {
    let table = "hit_policy: PRIORITY\noutputs: [{name: k, values: [decline, refer, accept]}]\nrules:\n\
        - {then: {k: accept}}\n\
        - {when: {order.day: '> 2020-01-01'}, then: {k: refer}}\n\
        - {when: {order.count: '> 2'}, then: {k: decline}}\n\
        - {when: {order.count: '> 9'}, then: {k: refer}}\n\
        - {when: {order.count: '> order.paid'}, then: {k: refer}}";
    let order = "Priority goes by k : decline , then refer , then accept .";
    let won = format!(
        "above 2 No rule of higher priority matches. It outranks rules 2 and 1, which also match. \
         It would outrank rule 5, which may match too. {order}"
    );
    assert_shows(&record(table, WORKFLOW, LINES), &[&won]);
    let fallback = record(&table.replace("> 2", "< 2"), WORKFLOW, LINES);
    assert_shows(&fallback, &["Rule 1 It matches every case. order.", &format!("priority matches. {order}")]);
    let listed = record(&table.replace("PRIORITY", "OUTPUT ORDER"), WORKFLOW, LINES);
    assert_shows(&listed, &[&format!("listed by priority. {order} Rule 3"), "k decline Rule 2", "k refer Rule 1"]);
    let alone = "id: t\nversion: 1\nhit_policy: PRIORITY\noutputs: [{name: k, values: [decline, refer, accept]}]\n\
        inputs: [{name: n, type: number}]\nrules: [then: {k: accept}]";
    assert_shows(&page(&Folder::empty().table(alone), "t.dmn.yaml"), &[&format!("highest priority. {order}")]);
    for (policy, words) in [("MIN", "the least"), ("MAX", "the greatest"), ("COUNT", "the number of these rules")] {
        let table =
            format!("hit_policy: COLLECT {policy}\noutputs: [fee]\nrules: [then: {{fee: 1}}, then: {{fee: 3}}]");
        assert_shows(&record(&table, WORKFLOW, LINES), &[&format!("Why The result is {words}")]);
    }
}

#[test]
fn a_table_that_collects_gives_each_rule_with_its_part() {
    let table = "hit_policy: COLLECT SUM\noutputs: [fee]\nrules:\n\
        - {when: {order.count: '> 1'}, then: {fee: {expression: order.price}}}\n\
        - {when: {order.count: '> 9'}, then: {fee: 100}}\n\
        - {when: {order.count: '> 2'}, then: {fee: 4}, annotation: Bulk}";
    let shown = "Gives fee 14.50 Why The result is the sum of what these rules give. Rule 1 order.count is 3 , which is above 1 → fee = order.price \
        Rule 3 Bulk order.count is 3 , which is above 2 → fee 4.00";
    assert_shows(&record(table, WORKFLOW, LINES), &[shown]);
    assert_shows(&record(&table.replace("SUM", "COUNT"), WORKFLOW, LINES), &["Gives fee 2 Why"]);
}

#[test]
fn a_findings_example_is_not_json() {
    let table = "id: t\nversion: 1\noutputs: [{name: names, expression: order.lines.name}, {name: due, expression: order.price}]";
    let invariants = "invariants: [{name: named, expect: 'count(price.names) > 0 or order.note != null'},\n\
        {name: steady, monotonic: {input: order.price, output: price.due, never: rises}}]";
    let folder = Folder::empty().table(table).with("order.json", ORDER);
    let html = page(&folder.with("workflow.yaml", format!("{WORKFLOW}{invariants}")), "workflow.yaml");
    let findings = between(&html, "findings", "workflow-0-workflow");
    assert_shows(&findings, &["order.note has no value", "lines no items", "paid 0.00", "a second case, to compare"]);
    for json in ["null", "[]", "{", "\"\""] {
        assert!(!words(&findings).contains(json), "{json} in {}", words(&findings));
    }
}
