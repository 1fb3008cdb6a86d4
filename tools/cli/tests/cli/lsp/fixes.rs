//! Quick fixes, held to what `spine check` says of their results.

use serde_json::json;

use super::editor::{Editor, offset_of};
use crate::support::Folder;

const HEAD: &str = "id: t
version: 1
inputs: [{name: kg, type: number}, {name: town, type: string}]
outputs: [{name: fee, type: number}, {name: heavy, expression: kg > 9}]
";

/// The table after the one fix of its one finding.
#[track_caller]
fn fixed(rules: &str, finding: &str) -> String {
    let (mut text, mut editor) = (format!("{HEAD}{rules}"), Editor::new(Folder::empty()));
    if rules.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    editor.write("t.dmn.yaml", &text);
    let (uri, found) = (editor.uri("t.dmn.yaml"), editor.wait_for("t.dmn.yaml", &[finding]));
    let params = json!({"textDocument": {"uri": uri}, "range": found[0]["range"], "context": {"diagnostics": found}});
    let actions = editor.ask("textDocument/codeAction", params).unwrap();
    assert_eq!(actions.as_array().map(Vec::len), Some(1), "{actions}");
    let edit = &actions[0]["edit"]["changes"][&uri][0];
    let [start, end] = ["start", "end"].map(|key| offset_of(&text, &edit["range"][key]));
    text.replace_range(start..end, edit["newText"].as_str().unwrap());
    text
}

#[test]
fn the_missing_rule_is_added_in_any_layout_and_waits_for_its_outputs() {
    let new = r#"{when: {kg: ">= 5"}, then: {fee: }}"#;
    for (rules, expected) in [
        (
            "rules:\n  - {when: {kg: < 5}, then: {fee: 1}} # Light\n\n# The end\nname: T\n",
            format!("rules:\n  - {{when: {{kg: < 5}}, then: {{fee: 1}}}} # Light\n  - {new}\n\n# The end\nname: T\n"),
        ),
        (
            "rules:\n- when:\n    kg: < 5\n  then:\n    fee: 1\n  annotation: >\n    Light\n    # and cheap\n\nname: T",
            format!(
                "rules:\n- when:\n    kg: < 5\n  then:\n    fee: 1\n  annotation: >\n    Light\n    # and cheap\n- {new}\n\nname: T"
            ),
        ),
        ("rules:\r\n    - when: {kg: < 5}\r\n      then: {fee: 1}", format!("      then: {{fee: 1}}\r\n    - {new}")),
        ("rules: [{when: {kg: < 5}, then: {fee: 1}},]\n", format!("{{fee: 1}}}}, {new},]\n")),
        (
            "rules:\n  - {when: {kg: < 1}, then: &low {fee: 1}}\n  - when: {kg: '[1..5)'}\n    then: *low\n",
            format!("    then: *low\n  - {new}\n"),
        ),
    ] {
        let text = fixed(rules, "gap 5:1");
        assert!(text.ends_with(&expected), "{text}");
        let unfilled = Folder::empty().table(&text).findings();
        assert!(matches!(&unfilled[..], [only] if only.starts_with("invalid-value")), "{unfilled:?}");
        assert_eq!(Folder::empty().table(text.replace("{fee: }", "{fee: 2}")).findings(), [""; 0], "{text}");
    }
}

#[test]
fn quotes_are_added_where_yaml_or_feel_needs_them() {
    for (cells, finding, expected) in [
        ("{kg: >= 5}", "syntax 6:16", r#"{kg: ">= 5"}"#),
        ("{kg: > kg - max(1, 2), town: '\"A\"'}", "syntax 6:16", r#"{kg: "> kg - max(1, 2)", town"#),
        ("{town: != \"a,b: }\"}", "syntax 6:18", r#"{town: '!= "a,b: }"'}"#),
        ("\n      town: != \"a #1\" # Why", "syntax 7:13", r#"town: '!= "a #1"' # Why"#),
        ("{kg: [1..5)}", "syntax 6:16", r#"{kg: "[1..5)"}"#),
        ("\n      kg: != 5", "syntax 7:11", r#"kg: "!= 5""#),
        ("\n      town: \"Ayr\", \"Rye\"", "syntax 7:13", r#"town: '"Ayr", "Rye"'"#),
        ("{town: St Ann's}", "unknown-value 6:18", r#"{town: '"St Ann''s"'}"#),
        ("{town: \"Ayr\"}", "unknown-value 6:19", r#"{town: '"Ayr"'}"#),
    ] {
        let text = fixed(&format!("rules:\n  - when: {cells}\n    then: {{fee: 1}}\ndefault: {{fee: 2}}\n"), finding);
        assert!(text.contains(expected), "{text}");
        assert_eq!(Folder::empty().table(&text).findings(), [""; 0], "{text}");
    }
    let text =
        fixed("rules: [{when: {kg: < 5}, then: {fee: 1}}]\ndefault: {fee: {expression: max(kg, 2)}}\n", "syntax 6:29");
    assert!(text.ends_with("{expression: \"max(kg, 2)\"}}\n"), "{text}");
}
