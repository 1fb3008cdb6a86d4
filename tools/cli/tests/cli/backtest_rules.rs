//! How a backtest words a rule, and which rules it names.

use crate::report::{assert_shows, page, words};
use crate::support::Folder;

const ARGUMENTS: &str = "u.dmn.yaml --against t.dmn.yaml --input rows.csv --examples 0";
const INPUTS: &str = r#"inputs:
  - {name: s, values: [void, lapsed, "why?", null and void]}
  - {name: x, type: number}
  - {name: y, type: number, optional: true}
  - {name: null day, expression: d, type: date}
"#;

/// The one case is `void`, 5, 5 and 2026-01-02.
fn versions(policy: &str, old: &str, new: &str) -> Folder {
    let table = |rules| format!("id: t\nversion: 1\nhit_policy: {policy}\n{INPUTS}outputs: [v]\nrules: [{rules}]");
    Folder::empty().table(table(old)).with("u.dmn.yaml", table(new)).with("rows.csv", "s,x,y,d\nvoid,5,5,2026-01-02\n")
}

fn told(folder: &Folder) -> Vec<String> {
    let run = folder.run(&format!("backtest {ARGUMENTS}"));
    let (_, lines) = run.stdout.split_once("By rule\n  t: 1 case\n").unwrap_or_else(|| panic!("{run:#?}"));
    lines.lines().map(|line| line.trim().to_owned()).collect()
}

#[test]
fn conditions_can_be_read_in_only_one_way() {
    for (when, expected) in [
        ("x: [1, 5]", "x is 1 or 5"),
        ("x: '[1..5]'", "x is at least 1 and at most 5"),
        ("x: '(1..5], 9'", "x is (above 1 and at most 5) or 9"),
        ("s: 'void, lapsed', x: '< 0, > 1'", "(s is void or lapsed) and (x is below 0 or above 1)"),
        (r#"s: '"why?", null and void, void'"#, r#"s is "why?" or "null and void" or void"#),
        ("x: 'not([1..4))'", "x is below 1 or at least 4"),
        ("x: 'not(> 5)'", "x is at most 5"),
        ("x: 'not(!= 5)'", "x is 5"),
        ("x: 'not([1..2], 9)'", "x is neither (at least 1 and at most 2) nor 9"),
        ("y: 'null, > 1'", "y has no value or is above 1"),
        ("y: 'not(null, 3)'", "y is given and is not 3"),
        ("y: '!= null'", "y is given"),
        ("x: '= y'", "x matches y"),
        ("y: '!= x + 1'", "y does not match `x + 1`"),
        ("x: '? * 2 > 3'", "x passes `? * 2 > 3`"),
        (r#"null day: '> date("2026-01-01")'"#, "null day is after 2026-01-01"),
        ("", "any other case"),
    ] {
        let rules = |v| format!("{{when: {{x: 0}}, then: {{v: 0}}}}, {{when: {{{when}}}, then: {{v: {v}}}}}");
        assert_eq!(told(&versions("FIRST", &rules(1), &rules(2))), [format!("still: {expected}")]);
    }
}

#[test]
fn of_rules_that_collect_just_those_that_made_the_difference_are_named() {
    let rule = |when: &str, v: &str, note: &str| format!("{{when: {{{when}}}, then: {{v: {v}}}, annotation: {note}}}");
    let base = rule("x: '> 0'", "10", "base");
    let other = rule("x: '< 50, 70', y: '< x + 1'", "{expression: x + 1}", "other");
    let retyped = rule("y: '<x+1', x: '70.0, <50'", "{expression: x+1}", "other");
    for (new, expected) in [
        (vec![rule("x: '> 0'", "10", "levy"), base.clone(), retyped.clone()], vec!["now also: x is above 0 (levy)"]),
        (vec![base.clone(), base.clone(), other.clone()], vec!["now also: x is above 0 (base)"]),
        (vec![rule("x: '> 0'", "11", "base"), retyped], vec!["outputs edited: x is above 0 (base)"]),
        (
            vec![rule("x: '> 0'", "10", "levy"), rule("x: '> 0'", "7", "base"), other.clone()],
            vec!["now also: x is above 0 (levy)", "outputs edited: x is above 0 (base)"],
        ),
    ] {
        assert_eq!(told(&versions("COLLECT", &format!("{base}, {other}"), &new.join(", "))), expected);
    }
}

#[test]
fn a_rule_whose_step_was_edited_is_named_too() {
    let table = "id: t\nversion: 1\nhit_policy: COLLECT SUM\ninputs: [{name: x, type: number}]\n\
        let: {half: x / 2, due: half + 1}\noutputs: [v]\n\
        rules: [{when: {x: '> 0'}, then: {v: {expression: due}}}, {when: {x: '> 1'}, then: {v: {expression: x}}}]";
    let folder =
        Folder::empty().table(table).with("u.dmn.yaml", table.replace("/ 2", "/ 4")).with("rows.csv", "x\n5\n");
    assert_eq!(told(&folder), ["outputs edited: x is above 0"]);
}

#[test]
fn notes_names_and_strings_are_shown_as_they_are_written() {
    let rule = |v| {
        let when = "{s: 'void, null and void', null day: '> 2020-01-01'}";
        format!("{{when: {when}, then: {{v: {v}}}, annotation: It is null and void}}, {{then: {{v: 0}}}}")
    };
    let folder = versions("FIRST", &rule(1), &rule(2));
    let rule = r#"(s is void or "null and void") and null day is after 2020-01-01 (It is null and void)"#;
    for arguments in [ARGUMENTS, "u.dmn.yaml --against t.dmn.yaml"] {
        let html = page(&folder, arguments);
        assert_shows(&html, &[rule]);
        assert!(!words(&html).contains("no value and") && !words(&html).contains("no value day"), "{}", words(&html));
    }
    let table = |v| {
        format!(
            "id: t\nversion: 1\ninputs: [{{name: x, type: number}}]\noutputs: [null rate]\nrules: [then: {{null rate: {v}}}]"
        )
    };
    let folder = Folder::empty().table(table(1)).with("u.dmn.yaml", table(2));
    assert_shows(&page(&folder, "u.dmn.yaml --against t.dmn.yaml"), &["Before null rate = 1"]);
}
