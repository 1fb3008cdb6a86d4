//! The status that a report gives each claim.

use crate::report::{assert_shows, page, words};
use crate::support::Folder;

/// A UNIQUE table of the number `a.n`.
fn table(id: &str, rest: &str) -> String {
    format!(
        "id: {id}\nversion: 1\ninputs: [{{name: n, expression: a.n, type: number}}]\noutputs: [{{name: x}}]\n{rest}\n"
    )
}

/// The pages of a workflow and of its record. Its fact `low` is at most 5, and `any` has no bound.
fn pages(folder: Folder, nodes: &str, invariants: &str) -> [String; 2] {
    let schema = |more: &str| {
        format!(r#"{{"type": "object", "required": ["n"], "properties": {{"n": {{"type": "number"{more}}}}}}}"#)
    };
    let workflow = format!(
        "name: w\nversion: 1\ninput_data: {{low: {{schema: low.json}}, any: {{schema: any.json}}}}\n\
         nodes: [{nodes}]\ninvariants: [{invariants}]\n"
    );
    let folder =
        folder.with("low.json", schema(r#", "maximum": 5"#)).with("any.json", schema("")).with("w.yaml", workflow);
    let run = folder.pipe("run w.yaml --input - --record r.json", r#"{"low": {"n": 1}, "any": {"n": 1}}"#);
    assert_eq!(run.exit, 0, "{run:?}");
    [page(&folder, "w.yaml"), page(&folder, "r.json")]
}

#[test]
fn each_invariant_has_its_own_status_whatever_its_name() {
    let rest = r#"rules: [then: {x: {expression: 'n - number(string(n))'}}]
invariants:
  - {name: 'a "b" c', given: {n: 1}, expect: {x: 1}}
  - {name: b, given: {n: 1}, expect: {x: 0}}
  - {name: hard, expect: {x: '<= 0'}}
  - {name: checked, expect: {x: '>= 0'}, check: run_time}
  - {name: idle, given: {n: 1, x: 7}, expect: {x: 2}}"#;
    let html = page(&Folder::new().table(table("t", rest)), "t.dmn.yaml");
    assert_shows(&html, &["x is 1 false", "x is 0 proved", "x is <= 0 not proved", "x is >= 0 checked on every case"]);
    assert_shows(&html, &["x is 2 never applies"]);
}

#[test]
fn invariants_of_one_name_in_two_tables_and_their_workflow_are_told_apart() {
    let expecting = |id, cell: &str| {
        let rules = "rules: [{when: {n: '< 9'}, then: {x: 1}}]\ndefault: {x: 9}";
        table(id, &format!("{rules}\ninvariants: [{{name: same, expect: {{x: '{cell}'}}}}]"))
    };
    let folder = Folder::new().with("p.dmn.yaml", expecting("p", "< 5")).with("q.dmn.yaml", expecting("q", "< 10"));
    let nodes = "{id: p, decision: p.dmn.yaml, inputs: {a: any}}, {id: q, decision: q.dmn.yaml, inputs: {a: any}}";
    for html in pages(folder, nodes, "{name: same, expect: {p.x: '> 0'}}") {
        assert_shows(&html, &["x is < 5 false", "x is < 10 proved", "p.x is > 0 proved"]);
    }
}

#[test]
fn a_table_has_its_own_statuses_at_each_node() {
    let rest = "rules: [{when: {n: '< 9'}, then: {x: 1}}, {when: {n: '[8..20]'}, then: {x: 2}}]\n\
        invariants: [{name: i, expect: {x: 1}}]";
    let nodes = "{id: p, decision: t.dmn.yaml, inputs: {a: low}}, {id: q, decision: t.dmn.yaml, inputs: {a: any}}";
    for html in pages(Folder::new().table(table("t", rest)), nodes, "") {
        assert_shows(&html, &["gaps none rules that clash none", "gaps found rules that clash found"]);
        assert_shows(&html, &["Invariant Says Is i at q x is 1 false i at p x is 1 proved"]);
        let words = words(&html);
        assert_eq!([words.matches("2 never decides").count(), words.matches("2 overlaps").count()], [1, 1], "{words}");
    }
}

#[test]
fn gaps_that_are_not_ruled_out_are_not_shown_as_none() {
    let rules = "rules: [{when: {n: '<= number(string(n))'}, then: {x: 1}}]";
    for (allowed, shown) in [("unproven", "gaps not ruled out"), ("gap", "gaps allowed")] {
        let folder = Folder::new().table(table("t", &format!("{rules}\nallow: [{allowed}]")));
        assert_shows(&page(&folder, "t.dmn.yaml"), &["no findings", shown]);
    }
}
