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

#[test]
fn rules_of_an_any_table_that_compute_different_outputs_overlap() {
    let rules = "hit_policy: ANY\nrules: [then: {x: 0}, then: {x: {expression: n}}]";
    let folder = table("", "{name: n, type: integer, range: '[0..3]'}", rules);
    let finding = folder.run("check t.dmn.yaml --format json").lines().remove(0);
    assert_eq!(finding["code"], "overlap");
    folder.with("f.json", finding["facts"].to_string()).eval("f.json").assert_fails(3, "error[multiple-match]");
}

#[test]
fn a_field_of_items_that_may_be_null_may_be_null() {
    let item = json!({"type": ["object", "null"], "required": ["ok"], "properties": {"ok": {"type": "boolean"}}});
    let facts = object(json!({"rows": {"type": "array", "items": item}}));
    let folder = table(&facts, "{name: all, expression: every ok in a.rows.ok satisfies ok}", "rules: [then: {x: 1}]");
    folder.run("check t.dmn.yaml").assert_fails(2, "`ok` may be null here");
}

#[test]
fn a_table_that_puts_a_list_in_another_is_not_total() {
    let facts = object(json!({"ns": {"type": "array", "items": {"type": "integer"}}}));
    let findings = |list: &str| {
        let column = format!("{{name: n, expression: 'count({list})'}}");
        codes(&table(&facts, &column, "total: true\nrules: [then: {x: 1}]"), "t.dmn.yaml")
    };
    assert_eq!((findings("a.ns[item > 0]"), findings("[a.ns, a.ns]")), (vec![], vec![json!("not-total")]));
}

/// The facts `ns` and `maybes` are lists, `n` is a number, and `p` and `q` may be null.
fn with_column(expression: &str, rest: &str) -> Folder {
    let (number, maybe) = (json!({"type": "number"}), json!({"type": ["number", "null"]}));
    let list = |items: &Value| json!({"type": "array", "items": items});
    let facts = object(json!({"ns": list(&number), "maybes": list(&maybe), "n": number, "p": maybe, "q": maybe}));
    table(&facts, &format!("{{name: c, expression: '{expression}'}}"), rest)
}

#[test]
fn a_list_may_equal_a_constant_one() {
    let rest = "rules: [{when: {c: true}, then: {x: 1}}]\ndefault: {x: 0}";
    let folder = with_column("a.ns = []", &format!("{rest}\ninvariants: [{{name: i, expect: {{x: 0}}}}]"));
    assert_eq!(folder.run("check t.dmn.yaml").exit, 2);
    assert_eq!(partial(&with_column("a.ns != sublist([a.n], 1)", rest), json!({"a": {"n": 1}}))["status"], "unknown");
}

#[test]
fn a_column_that_may_fail_leaves_a_case_undecided() {
    let failing = [
        "product(a.ns)",
        "[10, 20][a.n]",
        r#"duration("P1M") / a.n"#,
        "a.p > {b: a.q, c: abs(b)}.c",
        "a.p > sum(a.maybes)",
    ];
    for expression in failing {
        let answer = partial(&with_column(expression, "on_null: error\nrules: [then: {x: 1}]"), json!({}));
        assert_eq!(answer["possible"][0], json!({"error": {"code": "arithmetic"}}), "{expression}");
    }
    let folder = with_column("max(6, (if a.p = 1 then 10 else sum(a.ns)) / a.n)", "rules: [then: {x: 1}]");
    let certain = folder.pipe("eval t.dmn.yaml --partial --input -", r#"{"a": {"p": 1, "n": 0}}"#);
    certain.assert_fails(3, "division by zero");
}

#[test]
fn outputs_that_differ_only_in_their_offsets_are_not_decided() {
    let text = "id: t\nversion: 1\ninputs: [{name: b, type: boolean}]\noutputs: [{name: at, type: date-time}]\n\
        rules: [{when: {b: true}, then: {at: '2027-01-31T23:30:00-05:00'}}]\ndefault: {at: '2027-02-01T04:30:00Z'}\n";
    assert_eq!(partial(&Folder::new().table(text), json!({}))["missing"], json!(["b"]));
}

#[test]
fn a_gap_between_cells_that_read_one_fact_is_found() {
    let facts = object(
        json!({"m": {"type": "integer", "minimum": 0, "maximum": 5}, "n": {"type": "integer", "minimum": -2, "maximum": 2}}),
    );
    let inputs = "{name: low, expression: 'min(a.m, 1)'}, {name: n, expression: a.n}";
    let rules =
        "rules: [{when: {low: '>= a.m', n: 2}, then: {x: 4}}, {when: {low: '<= a.m', n: '< a.m'}, then: {x: 4}}]";
    assert!(codes(&table(&facts, inputs, rules), "t.dmn.yaml").contains(&json!("gap")));
}

#[test]
fn objects_that_differ_only_in_an_offset_are_not_decided() {
    let text = r#"{id: t, version: 1, inputs: [{name: b, type: boolean}], outputs: [{name: slot}],
        rules: [{when: {b: true}, then: {slot: {expression: '{at: @"2027-01-31T23:30:00-05:00"}'}}}],
        default: {slot: {expression: '{at: @"2027-02-01T04:30:00Z"}'}}}"#;
    assert_eq!(partial(&Folder::new().table(text), json!({}))["missing"], json!(["b"]));
}

#[test]
fn sixty_seconds_are_less_than_sixty_months() {
    let text = r#"{id: t, version: 1, inputs: [{name: start, type: date-time}, {name: level, type: integer}],
        outputs: [{name: ends}], rules: [{when: {level: '< 5'}, then: {ends: {expression: 'start + @"P5Y"'}}}],
        default: {ends: {expression: 'start + @"PT1M"'}},
        invariants: [{name: i, monotonic: {input: level, output: ends, never: falls}}]}"#;
    assert_eq!(codes(&Folder::new().table(text), "t.dmn.yaml"), ["invariant"]);
}

#[test]
fn terms_that_cancel_out_can_still_round_a_total_down() {
    let findings = |first: &str, last: &str| {
        let rest = format!(
            "hit_policy: COLLECT SUM\nrules: [then: {{x: {first}}}, {{when: {{b: true}}, then: {{x: 1000}}}}, \
             {{when: {{b: true}}, then: {{x: -1000}}}}, then: {{x: {last}}}]\n\
             invariants: [{{name: i, monotonic: {{input: b, output: x, never: falls}}}}]"
        );
        codes(&table("", "{name: b, type: boolean}", &rest), "t.dmn.yaml")
    };
    let third = "0.3333333333333333333333333333";
    assert_eq!((findings(third, "0"), findings("0", third)), (vec![json!("invariant")], vec![]));
}
