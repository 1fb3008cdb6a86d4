//! What cannot keep its meaning is refused by element and line, and nothing is written.

use super::*;

#[test]
fn a_decision_that_cannot_be_kept_is_named_with_its_cause() {
    let cell = |cell: &str| table("", "n", "<output/>", &[format!("{cell}|1")]);
    let script = r#"<literalExpression expressionLanguage="javascript"><text>n</text></literalExpression>"#;
    let java = r#"<functionDefinition kind="Java"><context/></functionDefinition>"#;
    let causes = [
        (script, "<literalExpression> in <decision> `d`: the expression is in `javascript`"),
        ("${n > 1}", "<literalExpression> in <decision> `d`: cannot read `${n > 1}` as FEEL: it is JUEL"),
        (java, "<functionDefinition> in <decision> `d`: the function is of the kind `Java`"),
        ("<spreadsheet/>", "<spreadsheet> in <decision> `d`: this is not a kind of expression that DMN has"),
        ("sin(n)", "<literalExpression> in <decision> `d`: the function `sin` is neither the model's nor in Spine's"),
        ("m + 1", "<literalExpression> in <decision> `d`: `m` is not an input, or a decision that this one requires"),
        (r#""one""#, "<decision> `d`: the value's type is string, but it is declared as number"),
        (
            r#"@"2027-01-09" - @"2027-01-01" > n"#,
            "<literalExpression> in <decision> `d`: a duration is used as a number",
        ),
        (r#"sqrt(@"P4D")"#, "<literalExpression> in <decision> `d`: a duration is used as a number"),
        (r#"@"09:00:00Z".zone"#, "<literalExpression> in <decision> `d`: in Spine's FEEL, a time has no `.zone`"),
        (
            "floor(n: 1, scale: 2, by: 3)",
            "<literalExpression> in <decision> `d`: Spine's FEEL has no `floor` that takes",
        ),
        (&cell("n == 1"), "<inputEntry> in <decision> `d`: cannot read `n == 1` as FEEL"),
        (&cell(r#""one""#), "<rule> in <decision> `d`: the column is a number, but `\"one\"` is a string"),
        (&cell("1|2"), "<rule> in <decision> `d`: it has 2 <outputEntry>, and the table needs 1"),
    ];
    for (body, cause) in causes {
        assert_refused(&model(&[input("n", "number"), decision("d", "number", body)]), &format!("line 3, {cause}"));
    }
}

#[test]
fn a_model_that_cannot_be_put_in_order_is_refused() {
    let requiring = |other: &str| {
        format!(r##"<informationRequirement><requiredDecision href="#{other}"/></informationRequirement>"##)
    };
    let cycle =
        [decision("a", "", &(requiring("b") + &logic("b"))), decision("b", "", &(requiring("a") + &logic("a")))];
    assert_refused(&model(&cycle), "line 2, <decision> `a`: decisions form a cycle: `a` requires `b` requires `a`");
    assert_refused(&model(&cycle[..1]), "line 2, <requiredDecision> in <decision> `a`: the model has no decision `#b`");
    let recursive = [function("f", "", "if x = 0 then 1 else f(x - 1)"), decision("d", "", "f(3)")];
    assert_refused(&model(&recursive), "line 2, <literalExpression> in <businessKnowledgeModel> `f`: `f` calls itself");
}

#[test]
fn a_file_that_is_not_a_model_is_refused() {
    assert_refused("", "this is not well-formed XML");
    assert_refused(&PARCELS[..PARCELS.find("<decision ").unwrap()], "line 20: this is not well-formed XML");
    assert_refused(PARCEL_TESTS, "line 2, <testCases>: this is not a DMN model");
}

#[test]
fn what_would_grow_without_bound_is_refused() {
    let entities = r#"<!DOCTYPE d [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;&a;">]>"#;
    assert_refused(&format!("\n{entities}{}", model(&[decision("&b;", "", "1")])), "line 2: a DTD is not read");
    assert_refused(&model(&[decision("d", "", &"<list>".repeat(10_000))]), "more than 64 levels of nesting");
    assert_refused(&model(&[decision("d", "", &"(".repeat(1_000))]), "more than 64 operations deep");
    let loops = format!("for {} return 1", ["i in [1]"; 1_000].join(", "));
    assert_refused(&model(&[decision("d", "", &loops)]), "more than 64 operations deep");
    let doubling = (0..20).map(|level| function(&format!("f{level}"), "", &format!("f{0}(x) + f{0}(x)", level + 1)));
    let elements: Vec<_> = doubling.chain([function("f20", "", "x"), decision("d", "", "f0(1)")]).collect();
    assert_refused(&model(&elements), "with its calls inlined, the model is too large");
}

#[test]
fn a_structure_that_lacks_a_component_is_not_of_its_type() {
    let person =
        r#"<itemDefinition name="tPerson"><itemComponent name="name"/><itemComponent name="age"/></itemDefinition>"#;
    let elements = [person.to_owned(), decision("d", "tPerson", r#"{name: "Ada"}"#)];
    assert_refused(&model(&elements), "line 3, <decision> `d`: the value lacks `age`");
}
