//! Cases that a proof could wrongly call proved or decided, and everyday ones that it must not give up on.

use serde_json::{Value, json};

use crate::support::Folder;

/// A FIRST table with one output, `x`. It reads `a` by the schema in `a.json`, if `facts` has any.
fn table(facts: &str, inputs: &str, rest: &str) -> Folder {
    let data = if facts.is_empty() { "" } else { "input_data: {a: {schema: a.json}}\n" };
    let policy = if rest.contains("hit_policy") { "" } else { "hit_policy: FIRST\n" };
    let text =
        format!("id: t\nversion: 1\n{policy}{data}inputs: [{inputs}]\noutputs: [{{name: x, type: number}}]\n{rest}\n");
    Folder::new().with("a.json", facts).table(text)
}

fn object(properties: Value) -> String {
    let required: Vec<_> = properties.as_object().unwrap().keys().collect();
    json!({"type": "object", "required": required, "properties": properties}).to_string()
}

fn codes(folder: &Folder, file: &str) -> Vec<Value> {
    folder.run(&format!("check {file} --format json")).lines().into_iter().map(|mut line| line["code"].take()).collect()
}

fn partial(folder: &Folder, facts: Value) -> Value {
    folder.pipe("eval t.dmn.yaml --partial --input -", &facts.to_string()).lines().remove(0)
}

#[test]
fn the_greatest_of_a_chosen_list_may_come_from_either() {
    let facts = object(json!({"prices": {"type": "array", "items": {"type": "number", "minimum": 10}}}));
    let column = "{name: top, expression: 'max(if count(a.prices) = 0 then [0] else a.prices)'}";
    let folder = table(&facts, column, "rules: [{when: {top: '>= 10'}, then: {x: 1}}]");
    assert_eq!(codes(&folder, "t.dmn.yaml"), ["gap"]);
    folder.with("f.json", r#"{"a": {"prices": []}}"#).eval("f.json").assert_fails(3, "error[no-match]");
}

#[test]
fn an_input_also_moves_a_column_through_the_tables_below() {
    let workflow = "name: w\nversion: 1\ninput_data: {a: {schema: a.json}}\nnodes:\n\
        - {id: tax, decision: tax.dmn.yaml, inputs: [a]}\n- {id: offer, decision: t.dmn.yaml, inputs: [a, tax]}\n\
        invariants: [{name: n, monotonic: {input: a.income, output: offer.x, never: falls}}]\n";
    let tax = "id: tax\nversion: 1\ninputs: [{name: income, expression: a.income}]\noutputs: [{name: due}]\n\
        rules: [{when: {income: '>= 30000'}, then: {due: 8000}}]\ndefault: {due: 0}\n";
    let rules = "rules: [{when: {net: '< 25000'}, then: {x: 0}}]\ndefault: {x: 1}";
    let folder = table("", "{name: net, expression: a.income - tax.due}", rules)
        .with("a.json", object(json!({"income": {"type": "integer", "minimum": 0}})));
    assert_eq!(codes(&folder.with("w.yaml", workflow).with("tax.dmn.yaml", tax), "w.yaml"), ["invariant"]);
}

#[test]
fn a_column_rises_in_its_own_order_rather_than_the_schemas() {
    let facts = object(json!({"risk": {"enum": ["high", "low", "medium"]}}));
    let findings = |high| {
        let rest = format!(
            "rules: [{{when: {{risk: high}}, then: {{x: {high}}}}}, {{when: {{risk: low}}, then: {{x: 2}}}}]\n\
             default: {{x: 3}}\ninvariants: [{{name: n, monotonic: {{input: risk, output: x, never: falls}}}}]"
        );
        let column = "{name: risk, expression: a.risk, type: string, values: [low, medium, high]}";
        codes(&table(&facts, column, &rest), "t.dmn.yaml")
    };
    assert_eq!((findings(1), findings(4)), (vec![json!("invariant")], vec![]));
}

#[test]
fn everyday_invariants_are_proved_and_their_opposites_are_not() {
    let amount = "{name: n, type: number, range: '>= 0'}";
    let flags: Vec<String> = (0..30).map(|at| format!("{{name: f{at}, type: boolean}}")).collect();
    let points: Vec<String> = (0..30).map(|at| format!("{{when: {{f{at}: true}}, then: {{x: {}}}}}", at + 1)).collect();
    let either = |when: &str| format!("rules: [{{when: {when}, then: {{x: 1}}}}]\ndefault: {{x: 0}}");
    let total = |by: &str| {
        format!(
            "hit_policy: COLLECT {by}\nrules: [then: {{x: 5}}, {{when: {{n: '> 9'}}, then: {{x: {{expression: n / 9}}}}}}]"
        )
    };
    let rounded = "rules: [{when: {n: '< 9'}, then: {x: 0}}]\ndefault: {x: {expression: 'round half up(n * 0.2, 2)'}}";
    let (adult, rising) =
        (format!("{amount}, {{name: adult, expression: n >= 18}}"), "monotonic: {input: n, output: x, never: falls}");
    let ratio = format!("{amount}, {{name: pay, type: number, range: '> 0'}}, {{name: share, expression: n / pay}}");
    let limited = format!("{amount}, {{name: limit, type: number, range: '[100..900]'}}");
    let scorecard = format!("hit_policy: COLLECT SUM\nrules: [{}]", points.join(", "));
    for (inputs, rules, claim, [from, to]) in [
        (amount, rounded.to_owned(), "expect: {x: '>= 0'}", [">= 0", "> 0"]),
        (amount, rounded.to_owned(), rising, ["falls", "rises"]),
        (&adult, either("{adult: true}"), "given: {n: '< 18'}, expect: {x: 0}", ["< 18", "<= 18"]),
        (&adult, either("{adult: true}"), rising, ["falls", "rises"]),
        (&ratio, either("{n: '< 18'}"), "given: {n: '< 18'}, expect: {x: 1}", ["x: 1", "x: 0"]),
        (&limited, either("{n: <= limit}"), "given: {n: '<= 100'}, expect: {x: 1}", ["<= 100", "<= 101"]),
        (amount, total("SUM"), "expect: {x: '>= 5'}", [">= 5", "> 5"]),
        (amount, total("MAX"), "expect: {x: '>= 5'}", [">= 5", "> 5"]),
        (&flags.join(", "), scorecard, "monotonic: {input: f7, output: x, never: falls}", ["falls", "rises"]),
    ] {
        let findings = |claim: &str| {
            codes(&table("", inputs, &format!("{rules}\ninvariants: [{{name: i, {claim}}}]")), "t.dmn.yaml")
        };
        assert_eq!(
            (findings(claim), findings(&claim.replace(from, to))),
            (vec![], vec![json!("invariant")]),
            "{rules}: {claim}"
        );
    }
}

#[test]
fn an_override_may_not_leave_an_invariant_without_a_verdict() {
    let workflow = "name: w\nversion: 1\ninput_data: {a: {schema: a.json}}\nnodes:\n\
        - {id: h, decision: t.dmn.yaml, inputs: [a], requires_human: true}\n- {id: up, decision: up.dmn.yaml, inputs: [h]}\n\
        invariants: [{name: Capped, expect: {up.fee: '<= 100'}}]\n";
    let up = "id: up\nversion: 1\noutputs: [{name: fee, type: number, range: '<= 100'}]\nrules: [then: {fee: {expression: h.x}}]";
    let folder =
        table("", "", "rules: [then: {x: 1}]").with("a.json", "{}").with("w.yaml", workflow).with("up.dmn.yaml", up);
    let folder = folder.with("d.json", r#"{"decided_by": "A", "outputs": {"x": 200}, "reason": "r"}"#);
    let run = folder.pipe("run w.yaml --input - --answer h=d.json", r#"{"a": {}}"#);
    assert!(run.exit == 2 && run.stderr.contains("\"Capped\" expects a value of up.fee"), "{run:?}");
}

#[test]
fn a_field_of_one_variant_may_yet_be_null() {
    let variant = |kind: &str, field: &str| object(json!({"kind": {"const": kind}, field: {"type": "string"}}));
    let facts = format!(r#"{{"oneOf": [{}, {}]}}"#, variant("card", "country"), variant("cash", "till"));
    let rules = "rules: [{when: {country: 'null'}, then: {x: 0}}]\ndefault: {x: 2}";
    let folder = table(&facts, "{name: country, expression: a.country}", rules);
    assert_eq!(partial(&folder, json!({}))["missing"], json!(["a"]));
    assert_eq!(partial(&folder, json!({"a": {"kind": "cash", "till": "7"}}))["outputs"]["x"], 0);
}

#[test]
fn an_absent_key_is_missing_inside_an_object_that_is_used_whole() {
    let facts = object(
        json!({"spouse": {"type": ["object", "null"], "properties": {"pension": {"type": ["number", "null"]}}}}),
    );
    let inputs = "{name: married, expression: a.spouse != null}, {name: pension, expression: a.spouse.pension}";
    let rules =
        "rules: [{when: {married: false}, then: {x: 1}}, {when: {pension: 'null'}, then: {x: 2}}]\ndefault: {x: 3}";
    let with = |spouse: Value| partial(&table(&facts, inputs, rules), json!({"a": {"spouse": spouse}}));
    assert_eq!(with(json!({}))["missing"], json!(["a.spouse"]));
    for (spouse, x) in [(json!(null), 1), (json!({"pension": null}), 2), (json!({"pension": 5}), 3)] {
        assert_eq!(with(spouse)["outputs"]["x"], x);
    }
}

#[test]
fn what_a_run_time_invariant_reads_is_asked_for() {
    let rest = "rules: [then: {x: {expression: n * 0.1}}]\n\
        invariants: [{name: i, given: {age: '< 18'}, expect: {x: '<= 5'}, check: run_time}]";
    let folder = table("", "{name: age, type: integer}, {name: n, type: number}", rest);
    assert_eq!(partial(&folder, json!({}))["missing"], json!(["age", "n"]));
    assert_eq!(partial(&folder, json!({"age": 30}))["possible"], json!([{"x": {"expression": "n * 0.1"}}]));
}

#[test]
fn a_columns_range_rules_out_a_division_by_zero() {
    let inputs =
        "{name: age, type: integer}, {name: pay, type: number, range: '> 0'}, {name: share, expression: debt / pay}";
    let rules = "rules: [{when: {age: '< 18'}, then: {x: 0}}, {when: {share: '< 1'}, then: {x: 1}}]\ndefault: {x: 2}";
    assert_eq!(partial(&table("", inputs, rules), json!({"age": 10}))["status"], "decided");
}
