//! A schema's `default`, and keys that nearly match an absent property.

use crate::support::Folder;

const RATE: &str = "id: rate
version: 1
input_data: {person: {schema: person.json}}
inputs: [{name: resident, expression: person.resident}]
outputs: [{name: fee, type: number}]
rules: [{when: {resident: true}, then: {fee: 1}}, {when: {resident: false}, then: {fee: 2}}]
";

fn person(resident: &str) -> String {
    format!(r#"{{"type": "object", "properties": {{"age": {{"type": "integer"}},{}"resident": {resident}}}}}"#, '\n')
}

fn folder(resident: &str) -> Folder {
    Folder::new().table(RATE).with("person.json", person(resident))
}

const BY_DEFAULT: &str = r#"{"type": "boolean", "default": true}"#;

#[test]
fn a_property_with_a_default_is_never_null_so_its_table_has_no_gap() {
    assert_eq!(folder(BY_DEFAULT).findings(), [""; 0]);
    assert_eq!(folder(r#"{"type": "boolean", "default": null}"#).findings(), ["gap 6:1"]);
}

#[test]
fn a_default_that_does_not_fit_is_an_error_at_its_place() {
    for (resident, why) in [
        (r#"{"default": "yes", "type": "boolean"}"#, "expected true or false"),
        (r#"{"default": 0, "type": "integer", "minimum": 1}"#, "must be at least 1"),
        (r#"{"default": "b", "enum": ["a"]}"#, "is not an allowed value"),
        (r#"{"default": {"cty": 1}, "type": "object", "properties": {"city": {}}}"#, "did you mean `city`?"),
    ] {
        let folder = folder(resident);
        assert_eq!(folder.findings(), ["invalid-value 2:25"]);
        folder.pipe("eval t.dmn.yaml --input -", "{}").assert_fails(2, why);
    }
}

#[test]
fn a_default_that_another_declaration_would_hide_is_refused() {
    let with = |resident: &str| format!(r#""type": "object", "properties": {{"resident": {resident}}}"#);
    let variant =
        |tag: &str| format!(r#"{{{}}}"#, with(&format!(r#"{{"type": "boolean"}}, "kind": {{"const": "{tag}"}}"#)));
    let beside_union = format!(r#"{{{}, "oneOf": [{}, {}]}}"#, with(BY_DEFAULT), variant("a"), variant("b"));
    let inner = |resident: &str| with(&format!("{{{}}}", with(resident)));
    let behind_ref = format!(r#"{{{}, "allOf": [{{{}}}]}}"#, inner(r#"{"type": "boolean"}"#), inner(BY_DEFAULT));
    for schema in [beside_union, behind_ref] {
        let folder = Folder::new().table(RATE).with("person.json", schema);
        folder.run("check t.dmn.yaml").assert_fails(2, "`resident` is declared again, with no `default`");
    }
}

#[test]
fn defaults_that_multiply_are_refused() {
    let items = vec!["{}"; 200].join(",");
    let list = |inner: String| {
        format!(r#"{{"type":"array","default":[{items}],"items":{{"type":"object","properties":{{"in":{inner}}}}}}}"#)
    };
    let nested = (0..6).fold(BY_DEFAULT.to_owned(), |inner, _| list(inner));
    folder(&nested).run("check t.dmn.yaml").assert_fails(2, "error[limit]: with those inside it, this `default`");
}

#[test]
fn an_empty_cell_or_a_missing_column_takes_the_default() {
    for resident in [BY_DEFAULT, r#"{"type": ["boolean", "null"], "default": true}"#] {
        let folder = folder(resident).with("cells.csv", "person.age,resident\n1,\n2,false\n");
        assert_eq!(folder.eval("cells.csv").fees(), ["1", "2"]);
        assert_eq!(folder.with("column.csv", "person.age\n1\n").eval("column.csv").fees(), ["1"]);
    }
}

#[test]
fn another_default_is_a_change() {
    let diff = |new: &str| {
        let folder = folder(BY_DEFAULT).with("other.json", person(new));
        folder.with("new.dmn.yaml", RATE.replace("person.json", "other.json")).run("diff t.dmn.yaml new.dmn.yaml")
    };
    let changed = diff(r#"{"type": "boolean", "default": false}"#);
    assert!(changed.exit == 1 && changed.stdout.contains("the schema of `person`"), "{changed:?}");
    assert_eq!(diff(r#"{"default": true, "title": "Resident", "type": "boolean"}"#).exit, 0);
}

#[test]
fn an_export_to_dmn_writes_a_default_out_or_says_that_it_cannot() {
    const LOST: &str = "no place for some of the schemas' defaults";
    let single = folder(BY_DEFAULT);
    assert!(!single.run("export t.dmn.yaml --out rate.dmn").stderr.contains(LOST));
    assert_eq!(single.run("import rate.dmn --out back").exit, 0);
    let run = single.pipe("run back/workflow.yaml --input -", r#"{"person": {"age": 40}}"#);
    assert!(run.stdout.contains("= 1\n"), "{run:?}");
    let nullable = folder(r#"{"type": ["boolean", "null"], "default": true}"#);
    assert!(nullable.run("export t.dmn.yaml --out rate.dmn").stderr.contains(LOST));
}

#[test]
fn a_gate_fills_in_defaults_and_rejects_a_misspelt_key() {
    let workflow = "name: w\nversion: 1\ninput_data: {order: {schema: order.json}}\nnodes:
  - {id: person, edge: {agent: a.yaml}, gate: {schema: person.json}}
  - {id: rate, decision: t.dmn.yaml, inputs: [person]}\n";
    let run = |answer: &str| {
        let folder = folder(BY_DEFAULT).with("workflow.yaml", workflow).with("a.yaml", "name: a\ncommand: [cat]\n");
        folder.with("answer.json", answer).run("run workflow.yaml --input facts.json --edge person=answer.json")
    };
    assert!(run("{}").stdout.contains("fee = 1"));
    let typo = run(r#"{"residnet": false}"#);
    assert!(typo.exit == 4 && typo.stderr.contains("/residnet: unknown key, likely a typo"), "{typo:?}");
}
