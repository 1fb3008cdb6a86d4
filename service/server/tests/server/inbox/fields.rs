//! Outputs of each kind, as fields.

use std::fs;

use serde_json::{Value, json};

use super::{ACCEPT, OVERRIDE, REASON, Visitor, entry, says, shows, words};
use crate::harness::{Server, Setup, refund};

/// A third output, which the rule that refers gives this value. The folder may go once the server has started.
fn with_output(declaration: &str, value: &str, schema: &Value) -> (Server, Visitor) {
    let output = format!("\n  - {{name: extra, optional: true, {declaration}}}\nrules:");
    let edits = [("\nrules:", &*output), ("amount: 500}", &format!("amount: 500, extra: {value}}}"))];
    let folder = refund::edited(&edits.map(|(old, new)| ("outcome.dmn.yaml", old, new)));
    fs::write(folder.path().join("extra.json"), schema.to_string()).unwrap();
    let server = Setup::new().workflows(&folder).start();
    let ada = Visitor::new(&server, "Ada", &["decide"]);
    (server, ada)
}

fn waiting(server: &Server) -> String {
    let id = server.refund("A", 900, "broken");
    server.wait_for(&id, "awaiting_person");
    id
}

fn overridden(server: &Server, ada: &Visitor, fields: &[(&str, &str)]) -> Value {
    let id = waiting(server);
    ada.overrides(&id, fields);
    entry(server, &id, "outcome")["outputs"]["extra"].clone()
}

#[test]
fn text_that_a_field_cannot_hold_is_not_changed_by_accepting() {
    for (yaml, shown, sent) in [
        (r#"" two\nlines""#, "> two\nlines</textarea>", " two\r\nlines"),
        (r#""a\0b""#, r#"value="a\u{0}b""#, r"a\u{0}b"),
        ("'null'", r#"value="null""#, "null"),
        ("''", r#"name="output-2" value="""#, ""),
        ("null", r#"name="output-2" value="""#, ""),
    ] {
        let (server, ada) = with_output("type: string", yaml, &json!({}));
        let id = waiting(&server);
        shows(&ada.case(&id), 200, shown);
        ada.decide(&id, &[ACCEPT, ("output-2", sent)]).expect(303);
    }
}

#[test]
fn typed_text_is_taken_as_it_stands() {
    let (server, ada) = with_output("type: string", "plain", &json!({}));
    for (typed, value) in
        [("null", json!("null")), ("\"so\"", json!("\"so\"")), (" ", json!(null)), ("a\r\nb", json!("a\nb"))]
    {
        assert_eq!(overridden(&server, &ada, &[("output-2", typed)]), value);
    }
}

#[test]
fn a_date_says_how_it_is_written() {
    let (server, ada) = with_output("type: date, range: '>= 2026-01-01'", "2026-05-01", &json!({}));
    let slip = ada.decide(&waiting(&server), &[OVERRIDE, REASON, ("output-2", "1/6/2026")]);
    says(&slip, 422, &["Give a date from 2026-01-01, written like 2026-03-31."]);
    assert_eq!(overridden(&server, &ada, &[("output-2", "2026-06-01")]), "2026-06-01");
}

#[test]
fn lists_and_objects_are_filled_in_without_json() {
    let instalment = json!({
        "type": "object", "required": ["due", "sum"],
        "properties": {"due": {"type": "string", "format": "date"}, "sum": {"type": "integer"}},
    });
    let schema = json!({
        "type": "object", "required": ["codes", "plan"],
        "properties": {"codes": {"type": "array", "items": {"type": "integer"}}, "plan": {"type": "array", "items": instalment}},
    });
    let recommended = r#"{expression: '{codes: [1, 2], plan: [{due: date("2026-05-01"), sum: 5}]}'}"#;
    let (server, ada) = with_output("schema: extra.json", recommended, &schema);
    let id = waiting(&server);
    let page = ada.case(&id);
    shows(&page, 200, ">1\n2</textarea>");
    assert!(!words(&page).contains("\":") && !words(&page).contains("null"), "{}", words(&page));
    let slips = ada.decide(&id, &[OVERRIDE, REASON, ("output-2-0", "1\r\n\r\nx"), ("output-2-1-1-1", "7")]);
    says(&slips, 422, &["codes : On line 3: Give a whole number", "extra, plan 2, due : Give a date"]);

    let replaced =
        [("output-2-1-0-0", ""), ("output-2-1-0-1", ""), ("output-2-1-1-0", "2026-07-01"), ("output-2-1-1-1", "7")];
    let expected = json!({"codes": [1, 2], "plan": [{"due": "2026-07-01", "sum": 7}]});
    assert_eq!(overridden(&server, &ada, &replaced), expected);
    let expected = json!({"codes": [], "plan": [{"due": "2026-05-01", "sum": 5}]});
    assert_eq!(overridden(&server, &ada, &[("output-2-0", "")]), expected);
}

#[test]
fn what_was_not_touched_is_kept_exactly() {
    let schema = json!({
        "type": "object", "required": ["lines", "note", "cost"],
        "properties": {
            "lines": {"type": "array", "items": {"type": "string"}},
            "note": {"type": ["string", "null"]},
            "cost": {"type": "number", "multipleOf": 0.01},
        },
    });
    let recommended = r#"{expression: '{lines: ["Flat 2\nHigh St", "", " hotel"], note: null, cost: 110}'}"#;
    let (server, ada) = with_output("schema: extra.json", recommended, &schema);
    let page = ada.case(&waiting(&server));
    let name_of =
        |label: &str| page.text.split(&format!("\">{label}</label>")).next().unwrap().rsplit('"').next().unwrap();
    shows(&page, 200, &format!(r#"name="{}" value="110.00""#, name_of("cost")));
    let typed = [(name_of("lines 1"), "Flat 2\r\nHigh St"), (name_of("lines 4"), "new"), (name_of("cost"), ".5")];
    let expected = json!({"lines": ["Flat 2\nHigh St", "", " hotel", "new"], "note": null, "cost": 0.5});
    assert_eq!(overridden(&server, &ada, &typed), expected);
}
