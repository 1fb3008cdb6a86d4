//! Findings as the author types.

use std::fs;

use serde_json::{Value, json};

use super::editor::Editor;
use super::*;
use crate::support::{self, Folder};

#[test]
fn a_fault_and_then_a_gap_are_shown_in_a_buffer_that_is_never_saved() {
    let mut editor = Editor::new(policy());
    editor.write(PRICE_FILE, PRICE);
    editor.wait_for(PRICE_FILE, &[]);
    editor.write(PRICE_FILE, &PRICE.replace("order.zone", "order.zon"));
    let found = editor.wait_for(PRICE_FILE, &["unknown-name 7:36"]);
    assert!(found[0]["message"].as_str().unwrap().contains("did you mean `zone`"), "{found:?}");
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], editor.uri(WORKFLOW_FILE));

    editor.write(PRICE_FILE, &PRICE.replace("  - {when: {zone: abroad}", "  # {when: {zone: abroad}"));
    let found = editor.wait_for(PRICE_FILE, &["gap 11:1"]);
    assert!(found[0]["message"].as_str().unwrap().contains(r#"example: zone = "abroad""#), "{found:?}");
    editor.close(PRICE_FILE);
    editor.wait_for(PRICE_FILE, &[]);
    assert_eq!(fs::read_to_string(editor.folder.path(PRICE_FILE)).unwrap(), PRICE);
}

#[test]
fn a_change_to_one_file_is_found_in_the_others() {
    let mut editor = Editor::new(policy());
    editor.write(PRICE_FILE, &PRICE.replace("fee: 19", "fee: 3"));
    let found = editor.wait_for(WORKFLOW_FILE, &["invariant 9:37"]);
    assert!(found[0]["message"].as_str().unwrap().contains(r#""zone":"abroad""#), "{found:?}");
    editor.write(LIBRARY_FILE, &LIBRARY.replace("value: 4", "value: 3"));
    editor.wait_for(WORKFLOW_FILE, &[]);
    editor.write(SCHEMA_FILE, &SCHEMA.replace(r#""far away""#, r#""far away", "moon""#));
    editor.wait_for(PRICE_FILE, &["gap 11:1"]);
}

#[test]
fn a_workflow_that_is_half_typed_keeps_its_tables() {
    let mut editor = Editor::new(policy());
    editor.write(PRICE_FILE, PRICE);
    editor.write(WORKFLOW_FILE, &format!("{WORKFLOW}  - {{name: \"x"));
    editor.wait_for(WORKFLOW_FILE, &["syntax 10:12"]);
    editor.write(PRICE_FILE, &format!("{PRICE}\n"));
    editor.wait_for(PRICE_FILE, &[]);
}

#[test]
fn a_table_that_is_not_yaml_is_shown_through_its_workflow() {
    let mut editor = Editor::new(policy().with(PRICE_FILE, format!("{PRICE}id: again\n")));
    editor.write(WORKFLOW_FILE, WORKFLOW);
    editor.wait_for(PRICE_FILE, &["duplicate 15:1"]);
    fs::write(editor.folder.path(PRICE_FILE), PRICE).unwrap();
    editor.tell("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": editor.uri(PRICE_FILE), "type": 2}]}));
    editor.wait_for(PRICE_FILE, &[]);
}

#[test]
fn a_workflow_in_another_folder_gives_a_table_its_types() {
    let elsewhere =
        WORKFLOW.replace("tables/", "../../a policy/tables/").replace(" order.json", " ../../a policy/order.json");
    let folder = policy().with("flows/north/north.workflow.yaml", elsewhere.replace("[rates", "[../../a policy/rates"));
    fs::remove_file(folder.path(WORKFLOW_FILE)).unwrap();
    let mut editor = Editor::new(folder);
    editor.write(PRICE_FILE, &PRICE.replace("fee: 19", "fee: 3"));
    editor.wait_for("flows/north/north.workflow.yaml", &["invariant 9:37"]);
    editor.wait_for(PRICE_FILE, &[]);
}

#[test]
fn a_new_file_is_checked_before_it_is_on_disk_and_columns_count_utf_16() {
    let mut editor = Editor::new(Folder::new());
    let table = support::TABLE.replace('\n', "\r\n");
    editor.write(
        "new.dmn.yaml",
        &table.replace("{when: {weight: \"< 30\", zone: abroad}", "{annotation: 😀é, when: {zone: mars}"),
    );
    editor.wait_for("new.dmn.yaml", &["unknown-value 13:36"]);
}

#[test]
fn the_files_of_other_tools_are_passed_over() {
    let mut editor = Editor::new(Folder::empty());
    for name in ["workflow.yml", "compose.yaml", "package.json"] {
        editor.write(name, r#"{"name": "build", "jobs": {}}"#);
        editor.wait_for(name, &[]);
    }
}

#[test]
fn no_half_typed_file_stops_it() {
    let mut editor = Editor::new(policy());
    for (name, text) in [(PRICE_FILE, PRICE), (WORKFLOW_FILE, WORKFLOW), (LIBRARY_FILE, LIBRARY), (SCHEMA_FILE, SCHEMA)]
    {
        for (step, (end, _)) in text.char_indices().enumerate() {
            // At the end of what has been typed, and in the middle with the rest of the line gone.
            let rest = if step % 2 == 0 { "" } else { text[end..].split_once('\n').map_or("", |(_, rest)| rest) };
            editor.ask_at(["completion", "hover", "definition"][step % 3], name, &format!("{}‸\n{rest}", &text[..end]));
        }
        editor.write(name, text);
    }
    editor.send_bytes(b"{\"method\": \"textDocument/didChange\", \"params\": \"\xFF\"}");
    editor.tell("textDocument/didChange", json!({}));
    let far = json!({"textDocument": {"uri": editor.uri(PRICE_FILE)}, "position": {"line": 999, "character": 999}});
    assert_eq!(editor.ask("textDocument/hover", far), Ok(Value::Null));
    assert_eq!(editor.ask("textDocument/hover", json!({})), Err(-32602));
    assert_eq!(editor.ask("textDocument/rename", json!({})), Err(-32601));

    editor.write(PRICE_FILE, &PRICE.replace("fee: 19", "fee: 3"));
    editor.wait_for(WORKFLOW_FILE, &["invariant 9:37"]);
    assert!(!editor.log().contains("panicked"), "{}", editor.log());
    assert_eq!(editor.ask("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(editor.quit(), Some(0));
}

#[test]
fn leaving_without_a_shutdown_is_exit_1() {
    assert_eq!(Editor::new(Folder::empty()).quit(), Some(1));
}
