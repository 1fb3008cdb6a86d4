//! Input past a limit is refused, where it could otherwise use up the stack or the memory.

use crate::support::{Folder, TABLE};

#[track_caller]
fn assert_past_limit(folder: Folder, message: &str) {
    let run = folder.run("check t.dmn.yaml");
    run.assert_fails(2, "error[limit]");
    run.assert_fails(2, message);
}

#[test]
fn deep_yaml_is_refused() {
    for open in ["[", "{a: ", "- "] {
        assert_past_limit(Folder::new().table(open.repeat(100_000)), "nested more than 64 levels");
    }
}

#[test]
fn deep_feel_is_refused() {
    for start in ["(", "-", "1 + ", "abs(", "[", "if true then 1 else ", "a.", "true and "] {
        let table = TABLE.replace("order.kg", &format!("'{}order.kg'", start.repeat(50_000)));
        assert_past_limit(Folder::new().table(table), "more than 64 operations deep");
    }
    assert_past_limit(Folder::new().table(TABLE.replace(">= 30", &"(".repeat(50_000))), "more than 64 operations deep");
}

#[test]
fn deep_json_is_refused() {
    assert_past_limit(Folder::new().with("order.json", r#"{"items":"#.repeat(100_000)), "nested more than 64 levels");
    Folder::new()
        .with("facts.json", "[".repeat(100_000))
        .eval("facts.json")
        .assert_fails(2, "nested more than 64 levels");
}

#[test]
fn an_alias_bomb_is_refused() {
    let levels: String =
        (1..30).map(|at| format!("a{at}: &a{at} [{}]\n", format!("*a{}, ", at - 1).repeat(9))).collect();
    assert_past_limit(Folder::new().table(format!("a0: &a0 x\n{levels}")), "aliases expand to more than");
}

#[test]
fn a_bomb_of_references_is_refused() {
    let level = |at: u32| {
        format!(r##""d{at}": {{"anyOf": [{{"$ref": "#/$defs/d{0}"}}, {{"$ref": "#/$defs/d{0}"}}]}}, "##, at + 1)
    };
    let schema =
        format!(r##"{{"$ref": "#/$defs/d0", "$defs": {{{}"d28": true}}}}"##, (0..28).map(level).collect::<String>());
    assert_past_limit(Folder::new().with("order.json", schema), "more than 20000 subschemas");
}

#[test]
fn more_than_100_000_rules_are_refused() {
    assert_past_limit(Folder::new().table(TABLE.to_owned() + &"  - {}\n".repeat(99_998)), "at most 100000 items");
}

#[test]
fn nested_loops_stop_when_the_budget_is_spent() {
    let loops: String = ('a'..='l').map(|name| format!("every {name} in items satisfies ")).collect();
    let table = format!(
        "id: t\nversion: 1\ninputs: [{{name: items, type: list, items: number}}, {{name: text, type: string}}]\n\
         outputs: [{{name: x}}]\n\
         rules: [then: {{x: {{expression: '{loops} text + string(a+b+c+d+e+f+g+h+i+j+k+l) != \"\"'}}}}]"
    );
    let facts = format!(r#"{{"items": {:?}, "text": "{}"}}"#, [1; 10], "x".repeat(10_000));
    let run = Folder::new().table(table).with("facts.json", facts).eval("facts.json");
    run.assert_fails(3, "too-costly");
    run.assert_fails(3, "more than 50 million steps");
}
