//! What could be read in a way that its author did not mean is refused, with the way to write it.

use crate::support::Folder;

fn table(inputs: &str, rule: &str) -> Folder {
    let outputs = "[{name: tax, type: number}, {name: fee, type: number}]";
    Folder::new().table(format!("id: t\nversion: 1\ninputs: [{inputs}]\noutputs: {outputs}\nrules:\n  - {rule}\n"))
}

const NET: &str = "{name: net, type: number}";

#[test]
fn an_output_is_never_taken_for_a_fact() {
    for (rule, place) in [
        ("then: {tax: 1, fee: {expression: net + tax}}", "6:44"),
        ("then: {tax: 1, fee: {expression: net + Tax}}", "6:44"),
        ("then: {tax: {expression: fee.part}, fee: 1}", "6:30"),
        ("{when: {net: '> tax'}, then: {tax: 1, fee: 1}}", "6:21"),
    ] {
        assert_eq!(table(NET, rule).findings(), [format!("unknown-name {place}")]);
        table(NET, rule).eval("facts.json").assert_fails(2, "is an output, and a table cannot read its own outputs");
    }
    let both = table(NET, "then: {tax: {expression: tax * 2}, fee: {expression: net + tax}}");
    both.eval("facts.json").assert_fails(2, "`tax` is an output");
}

#[test]
fn a_fact_or_a_column_may_still_share_an_outputs_name() {
    let fee = |inputs: &str, rule: &str| {
        table(inputs, rule).pipe("eval t.dmn.yaml --input -", r#"{"tax": 5, "fee": 7}"#).fees()
    };
    assert_eq!(fee("", "then: {tax: 1, fee: {expression: fee * 2}}"), ["14"]);
    assert_eq!(fee("{name: tax, type: number}", "then: {tax: 1, fee: {expression: tax * 2}}"), ["10"]);
    let of_object =
        table("{name: n, expression: tax.net, type: number}", "then: {tax: 1, fee: {expression: tax.rate}}");
    assert_eq!(of_object.pipe("eval t.dmn.yaml --input -", r#"{"tax": {"net": 1, "rate": 3}}"#).fees(), ["3"]);
}

#[test]
fn a_property_of_a_column_is_never_taken_for_a_fact() {
    let counted = "then: {tax: 0, fee: {expression: stay.days}}";
    let facts = r#"{"start": "2027-01-01", "end": "2027-01-03", "stay": {"days": 10}}"#;
    let of_dates = table("{name: stay, type: days, expression: end - start}", counted);
    assert_eq!(of_dates.pipe("eval t.dmn.yaml --input -", facts).fees(), ["2"]);
    assert_eq!(
        table("{name: stay, type: days}", counted).pipe("eval t.dmn.yaml --input -", r#"{"stay": 4}"#).fees(),
        ["4"]
    );
    let square = r#"then: {tax: 0, fee: {expression: '((end - start) / duration("P1D")) ** 2'}}"#;
    assert_eq!(table("", square).pipe("eval t.dmn.yaml --input -", facts).fees(), ["4"]);
}

#[test]
fn a_product_of_durations_is_refused() {
    let fee = |expression: &str| {
        let rule = format!("then: {{tax: 0, fee: {{expression: '{expression}'}}}}");
        table("{name: stay, type: days}", &rule).pipe("eval t.dmn.yaml --input -", r#"{"stay": 4}"#)
    };
    for expression in [
        "stay * stay",
        r#"2 * stay * (@"2027-01-04" - @"2027-01-01")"#,
        "stay ** 2",
        "product(stay, stay)",
        r#"(stay * duration("PT1H")).hours"#,
        r#"(duration("P1M") * stay).months"#,
        r#"(duration("P8M") / stay).months"#,
    ] {
        fee(expression).assert_fails(2, r#"divide them by one day: `(end - start) / duration("P1D")`"#);
    }
    for (expression, value) in [
        (r#"stay / duration("P1D") * stay"#, "16"),
        ("100 / stay", "25"),
        ("2 ** stay", "16"),
        ("(1 + 0.5 * stay / 2) ** 2", "4"),
    ] {
        assert_eq!(fee(expression).fees(), [value]);
    }
}

#[test]
fn with_several_facts_an_edge_node_says_which_it_sees() {
    let check = |sees: &str| {
        let workflow = format!(
            "name: w\nversion: 1\ninput_data: {{order: {{schema: order.json}}, 'was, before': {{schema: order.json}}}}
nodes:
  - id: reading
    gate: {{schema: order.json}}
    edge:
      agent: a.yaml
      {sees}
  - {{id: t, decision: t.dmn.yaml, inputs: [order]}}\n"
        );
        let folder = Folder::new().with("workflow.yaml", workflow).with("a.yaml", "name: a\ncommand: [cat]\n");
        folder.run("check workflow.yaml --format json")
    };
    let found = &check("").lines()[0];
    assert_eq!((&found["code"], &found["line"]), (&"missing-key".into(), &7.into()));
    let line = found["help"].as_str().unwrap().lines().last().unwrap().trim();
    assert_eq!(line, r#"sees: [order, "was, before"]"#);
    assert_eq!((check(line).exit, check("sees: []").exit, check("sees:").exit), (0, 0, 2));
}
