//! Completion, hover and definition.

use std::fs;

use serde_json::Value;

use super::editor::{Editor, offset_of};
use super::*;

/// What each completion would insert, apart from FEEL's own functions.
fn completed(editor: &mut Editor, file: &str, marked: &str) -> Vec<String> {
    let items = editor.ask_at("completion", file, marked);
    let inserted = |item: &Value| item.get("insertText").unwrap_or(&item["label"]).as_str().unwrap().to_owned();
    let builtins = spine_core::feel::functions::names();
    items.as_array().unwrap().iter().map(inserted).filter(|name| !builtins.contains(&&**name)).collect()
}

#[test]
fn a_table_is_offered_its_facts_columns_constants_and_functions() {
    let mut editor = Editor::new(policy());
    let marked = PRICE.replace("doubled(sum(lines.care))", "‸");
    assert_eq!(
        completed(&mut editor, PRICE_FILE, &marked),
        ["extra", "zone", "order", "lines", "fee", "speed", "least", "doubled"]
    );
    let all = editor.ask_at("completion", PRICE_FILE, &marked);
    let rounding = all.as_array().unwrap().iter().find(|item| item["label"] == "round half up").unwrap();
    assert_eq!(rounding["detail"], "round half up(n, scale)");
}

#[test]
fn members_are_offered_while_the_line_is_half_typed() {
    let mut editor = Editor::new(policy());
    for (typed, expected) in [
        ("order.‸", &["kg", "zone", "lines"][..]),
        ("max(order.k‸", &["kg", "zone", "lines"]),
        ("'order.lines.‸", &["fragile"]),
        ("order.lines[1].‸", &["fragile"]),
        ("some one in order.lines satisfies one.‸", &["fragile"]),
        ("lines.‸", &["care"]),
        ("nothing.‸", &[]),
    ] {
        assert_eq!(
            completed(&mut editor, PRICE_FILE, &PRICE.replace("doubled(sum(lines.care))", typed)),
            expected,
            "{typed}"
        );
    }
    let in_filter = completed(&mut editor, PRICE_FILE, &PRICE.replace("sum(lines.care))", "order.lines[‸"));
    assert_eq!(in_filter[..2], ["fragile", "item"]);
    let of_item = LINE.replace("fragile then 1 else 0}]", "‸");
    assert_eq!(completed(&mut editor, "a policy/tables/line.dmn.yaml", &of_item), ["fragile"]);
}

#[test]
fn a_workflow_and_a_library_are_offered_their_own_names() {
    let mut editor = Editor::new(policy());
    assert_eq!(
        completed(&mut editor, WORKFLOW_FILE, &WORKFLOW.replace("price.fee >= least}", "price.‸")),
        ["fee", "speed"]
    );
    let names = completed(&mut editor, WORKFLOW_FILE, &WORKFLOW.replace("least}", "‸}"));
    assert_eq!(names, ["order", "lines", "price", "least", "doubled"]);
    assert_eq!(completed(&mut editor, LIBRARY_FILE, &LIBRARY.replace("* 2", "* ‸")), ["amount", "least", "doubled"]);
}

#[test]
fn values_are_offered_as_their_place_needs_them_written() {
    let mut editor = Editor::new(policy());
    for (line, expected) in [
        ("  - {when: {zone: ‸", &["home", "abroad", r#"'"far away"'"#][..]),
        ("  - {when: {order.zone: '\"‸\"'}}", &["home", "abroad", "far away"]),
        ("  - {when: {zone: home}, then: {fee: 1, speed: ‸}}", &["slow", "fast"]),
        ("  - {then: {fee: {expression: 'if order.zone = ‸'}}}", &[r#""home""#, r#""abroad""#, r#""far away""#]),
    ] {
        assert_eq!(
            completed(&mut editor, PRICE_FILE, &format!("{PRICE}{line}\n"))[..expected.len()],
            *expected,
            "{line}"
        );
    }
}

#[test]
fn hover_says_what_a_name_is() {
    let mut editor = Editor::new(policy());
    let price = PRICE.replace("(sum(", "(round half up(order.kg, 0) + sum(");
    for (word, marked, expected) in [
        ("order.kg", "order.k‸g", "kg (field)\na number that is in [0..99]\nGröße 😀 with its box"),
        ("least", "le‸ast", "least (constant)\na number\n= 4\nThe tariff"),
        ("doubled", "‸doubled", "doubled (function)\ndoubled(amount)\namount is a number\n= amount * 2"),
        ("half", "ha‸lf", "round half up (function of FEEL)\nround half up(n, scale)"),
        ("{zone: home", "{zo‸ne: home", "zone (input)\none of \"home\", \"abroad\", \"far away\"\n= order.zone"),
        ("far away", "far a‸way", "\"far away\" (a value of zone)"),
        ("speed: fast", "sp‸eed: fast", "speed (output)\none of \"slow\", \"fast\""),
    ] {
        let hover = editor.ask_at("hover", PRICE_FILE, &price.replacen(word, marked, 1));
        assert_eq!(hover["contents"]["kind"], "plaintext");
        assert!(hover["contents"]["value"].as_str().unwrap().starts_with(expected), "{hover}");
    }
    assert_eq!(editor.ask_at("hover", PRICE_FILE, &PRICE.replace("version", "ver‸sion")), Value::Null);
}

#[test]
fn a_definition_is_found_in_whichever_file_has_it() {
    let line_file = "a policy/tables/line.dmn.yaml";
    for (from, word, marked, file, expected) in [
        (PRICE_FILE, "order.zone", "ord‸er.zone", WORKFLOW_FILE, "order: {schema"),
        (PRICE_FILE, "order.zone", "order.zo‸ne", SCHEMA_FILE, r#""zone": {"enum""#),
        (PRICE_FILE, "abroad", "abr‸oad", SCHEMA_FILE, r#""abroad", "far"#),
        (PRICE_FILE, "least", "least‸", LIBRARY_FILE, "least: {value"),
        (PRICE_FILE, "doubled", "dou‸bled", LIBRARY_FILE, "doubled:"),
        (PRICE_FILE, "lines.care", "lines.ca‸re", line_file, "care, expression"),
        (PRICE_FILE, "{zone: home", "{zo‸ne: home", PRICE_FILE, "zone, expression"),
        (PRICE_FILE, "speed: fast", "speed: fa‸st", PRICE_FILE, "fast]}"),
        (PRICE_FILE, "rates.lib", "rat‸es.lib", LIBRARY_FILE, "constants:"),
        (line_file, "fragile", "fra‸gile", SCHEMA_FILE, r#""fragile": {"type""#),
        (WORKFLOW_FILE, "price.fee", "price.f‸ee", PRICE_FILE, "fee, type"),
        (WORKFLOW_FILE, "price.dmn", "pri‸ce.dmn", PRICE_FILE, "id: price"),
    ] {
        let mut editor = Editor::new(policy());
        let read = |editor: &Editor, name| fs::read_to_string(editor.folder.path(name)).unwrap();
        let found = editor.ask_at("definition", from, &read(&editor, from).replacen(word, marked, 1));
        assert_eq!(found["uri"], editor.uri(file), "{marked}");
        let text = read(&editor, file);
        assert!(text[offset_of(&text, &found["range"]["start"])..].starts_with(expected), "{marked}: {found}");
    }
}
