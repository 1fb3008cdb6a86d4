//! What only Camunda 7's models have: JUEL, and the draft of DMN 1.0.

use serde_json::json;

use super::*;

const DRAFT: &str = r##"<Definitions xmlns="http://www.omg.org/spec/DMN/20130901" xmlns:c="http://camunda.org/schema/1.0/dmn">
<ItemDefinition id="whole"><typeDefinition>long</typeDefinition></ItemDefinition>
<Decision id="d" name="d"><DecisionTable hitPolicy="FIRST">
<clause><inputExpression><itemDefinition href="#whole"/><text>kg</text></inputExpression>
<inputEntry id="light"><text>&lt; 2</text></inputEntry></clause>
<clause c:output="value"><outputEntry id="low"><text>4</text></outputEntry><outputEntry id="high"><text>9</text></outputEntry></clause>
<rule><condition>light</condition><conclusion>low</conclusion></rule>
<rule><conclusion>high</conclusion></rule>
</DecisionTable></Decision></Definitions>"##;

#[test]
fn a_table_of_the_draft_is_read_and_its_faults_keep_their_lines() {
    let folder = with_model(DRAFT);
    succeeded(folder.run(IMPORT));
    assert_eq!([1, 2].map(|kg| value(&verdicts(&folder, &format!(r#"{{"kg": {kg}}}"#)), "d")), [json!(4), json!(9)]);
    assert_refused(&DRAFT.replace(">high<", ">none<"), "line 8, <conclusion> in <Decision> `d`: no entry has this id");
    assert_refused(&DRAFT.replace("&lt; 2", "&lt;"), "line 7, <inputEntry> in <decision> `d`: cannot read `<`");
}

#[test]
fn plain_juel_is_read_and_a_method_is_refused() {
    let body = |input: &str| [unnamed("d", &[], &table("", input, OUTPUT, &["true|1", "false|0"]))];
    let folder = imported_from(CAMUNDA_7, &body("${n gt 1 && !(word == 'a')}"), "");
    assert_eq!(value(&verdicts(&folder, r#"{"n": 2, "word": "b"}"#), "d"), json!(1));
    assert_eq!(value(&verdicts(&folder, r#"{"n": 2, "word": "a"}"#), "d"), json!(0));
    assert_refused(&model_from(CAMUNDA_7, &body("word.equals('a')")), "of JUEL, only paths, literals");
}
