//! Text, values and grids.

use std::collections::BTreeSet;

use maud::Render;
use spine_core::json;
use spine_project::Loader;
use spine_report::{Grid, Matched, Text, values, with_parsed};
use spine_runtime::workflow::view::Entry;

/// The sample's last table has seven rules.
fn outcome(members: &str, most_rules: usize) -> String {
    let entry = format!(r#"{{"id": "outcome", {members}}}"#);
    let workflow = Loader::runnable_workflow("../../sample/loan-hardship/workflow.yaml".as_ref()).ok().unwrap();
    let (table, entry) = (&workflow.decisions().last().unwrap().2.table, json::parse(&entry).unwrap());
    Grid { most_rules, ..Grid::of_entry(table, &Entry::read(entry.root()).unwrap().kind) }.render().into_string()
}

#[test]
fn text_cannot_be_markup_or_turn_its_neighbours_around() {
    assert_eq!(Text("<b \"x\">&\u{202E}1\n\0").render().0, "&lt;b &quot;x&quot;&gt;&amp;\\u{202e}1\n\\u{0}");
}

#[test]
fn values_keep_their_digits_and_types_and_are_never_json() {
    let html = with_parsed(r#"{"<a>": [{"b": 0.10000000000000000001}, "no value", null, "", [], {}]}"#, values).0;
    let items = [
        r#"<dl class="values"><dt>b</dt><dd><code>0.10000000000000000001</code></dd></dl>"#,
        r#"<p><bdi class="string">no value</bdi></p>"#,
        r#"<p><i class="absent">no value</i></p>"#,
        r#"<p><i class="absent">empty text</i></p>"#,
        r#"<p><i class="absent">no items</i></p>"#,
        r#"<p><i class="absent">no fields</i></p>"#,
    ];
    let items = items.map(|item| format!("<li>{item}</li>")).concat();
    let list = format!(r#"<ol class="items">{items}</ol>"#);
    assert_eq!(html, format!(r#"<dl class="values"><dt>&lt;a&gt;</dt><dd class="nested">{list}</dd></dl>"#));
}

#[test]
fn a_grid_marks_only_the_matched_row() {
    let html = outcome(r#""kind": "policy", "matched_rule_index": 2, "columns": {"band": "<none>"}"#, usize::MAX);
    let matched: Vec<&str> = html.split("<tr").filter(|row| row.contains("matched")).collect();
    assert!(matches!(matched[..], [row] if row.contains("Pause repayments")), "{matched:?}");
    assert!(html.contains("&lt;none&gt;") && html.contains("=\u{A0}capacity.affordable"), "{html}");
}

#[test]
fn the_columns_that_items_share_are_not_shown_as_a_case() {
    assert!(outcome(r#""kind": "policy", "columns": {"band": "low"}"#, usize::MAX).contains("This case"));
    assert!(
        !outcome(r#""kind": "for_each", "columns": {"band": "low"}, "items": []"#, usize::MAX).contains("This case")
    );
}

#[test]
fn a_long_grid_says_what_it_leaves_out() {
    let html = outcome(r#""kind": "policy", "matched_rule_index": 2"#, 6);
    assert!(html.contains("Ask for a document first") && html.contains("Rules 4 to 7 are not shown"), "{html}");
    assert!(!html.contains("still affordable"), "{html}");
}

#[test]
fn the_matches_of_all_items_are_gathered() {
    let entry = r#"{"id": "fees", "kind": "for_each",
        "items": [{"matched_rules": [3, 1]}, {"matched_rule_index": null, "is_default": true}]}"#;
    let matched = Matched::of(&Entry::read(json::parse(entry).unwrap().root()).unwrap().kind);
    assert_eq!(matched, Matched { rules: BTreeSet::from([1, 3]), is_default: true });
}
