//! Ranges as values, held to the sets of points that they stand for.

use serde_json::{Value, json};

use super::{assert_answers, assert_refusals};
use crate::support::Folder;

const SCHEMA: &str = r#"{"type": "object", "required": ["start included", "end included"], "properties": {
    "start": {"type": ["integer", "null"]}, "end": {"type": ["integer", "null"]},
    "start included": {"type": "boolean"}, "end included": {"type": "boolean"}}}"#;

/// Each end is a value, and whether it is included.
#[derive(Clone, Copy)]
struct Range([Option<(i32, bool)>; 2]);

impl Range {
    fn all() -> Vec<Self> {
        let ends = || (0..3).flat_map(|at| [Some((at, true)), Some((at, false))]).chain([None]);
        let all = ends().flat_map(|start| ends().map(move |end| Self([start, end])));
        all.filter(|range| !range.points().is_empty()).collect()
    }

    /// In thirds, so that two ranges that overlap between whole numbers share more than one.
    fn points(self) -> Vec<i32> {
        let [start, end] = self.0;
        let is_in = |point: &i32| {
            start.is_none_or(|(at, is_included)| *point > 3 * at || (is_included && *point == 3 * at))
                && end.is_none_or(|(at, is_included)| *point < 3 * at || (is_included && *point == 3 * at))
        };
        (-3..10).filter(is_in).collect()
    }

    fn json(self) -> Value {
        let [start, end] = self.0.map(|end| (end.map(|end| end.0), end.is_some_and(|end| end.1)));
        json!({"start": start.0, "start included": start.1, "end": end.0, "end included": end.1})
    }

    fn feel(self) -> Option<String> {
        let pick = |is_included, signs: [&'static str; 2]| signs[usize::from(is_included)];
        Some(match self.0 {
            [Some(low), Some(high)] => {
                format!("{}{}..{}{}", pick(low.1, ["(", "["]), low.0, high.0, pick(high.1, [")", "]"]))
            }
            [Some((low, is_included)), None] => format!("({} {low})", pick(is_included, [">", ">="])),
            [None, Some((high, is_included))] => format!("({} {high})", pick(is_included, ["<", "<="])),
            [None, None] => return None,
        })
    }
}

fn relations(a: &[i32], b: &[i32]) -> [(&'static str, bool); 14] {
    let within = |a: &[i32], b: &[i32]| a.iter().all(|point| b.contains(point));
    let overlap = a.iter().any(|point| b.contains(point));
    let leads = |a: &[i32], b: &[i32]| overlap && a.first() < b.first() && a.last() <= b.last();
    [
        ("before", a.last() < b.first()),
        ("after", a.first() > b.last()),
        ("meets", a.last() == b.first()),
        ("met by", a.first() == b.last()),
        ("overlaps", overlap),
        ("overlaps before", leads(a, b)),
        ("overlaps after", leads(b, a)),
        ("starts", within(a, b) && a.first() == b.first()),
        ("started by", within(b, a) && a.first() == b.first()),
        ("finishes", within(a, b) && a.last() == b.last()),
        ("finished by", within(b, a) && a.last() == b.last()),
        ("during", within(a, b)),
        ("includes", within(b, a)),
        ("coincides", a == b),
    ]
}

/// A list of every relation, for each of these ways to write `b`.
fn table(ways: &[String]) -> Folder {
    let list = |b: &String| relations(&[0], &[0]).map(|(name, _)| format!("{name}(a, {b})")).join(", ");
    let lists: Vec<String> = ways.iter().map(|b| format!("[{}]", list(b))).collect();
    let table = format!(
        "{{id: t, version: 1, input_data: {{a: {{schema: r.json}}, b: {{schema: r.json}}}},
          outputs: [{{name: x, expression: '[{}]'}}, {{name: y, expression: 'for n in 0..2 return n in b'}}]}}",
        lists.join(", ")
    );
    Folder::new().with("r.json", SCHEMA).table(table)
}

fn expected(a: Range, b: Range) -> Value {
    json!(relations(&a.points(), &b.points()).map(|(_, holds)| holds))
}

#[test]
fn ranges_in_facts_lie_as_their_points_do() {
    let all = Range::all();
    let pairs: Vec<(Range, Range)> = all.iter().flat_map(|a| all.iter().map(|b| (*a, *b))).collect();
    let rows: String = pairs.iter().map(|(a, b)| format!("{}\n", json!({"a": a.json(), "b": b.json()}))).collect();
    let lines = table(&["b".to_owned()]).with("rows.jsonl", rows).eval("rows.jsonl").lines();
    assert_eq!(lines.len(), pairs.len());
    for ((a, b), line) in pairs.into_iter().zip(lines) {
        assert_eq!(line["outputs"]["x"][0], expected(a, b), "{} and {}", a.json(), b.json());
        assert_eq!(line["outputs"]["y"], json!([0, 3, 6].map(|point| b.points().contains(&point))), "{}", b.json());
    }
}

#[test]
fn ranges_that_are_written_out_lie_so_too() {
    let all = Range::all();
    let (written, ways): (Vec<Range>, Vec<String>) = all.iter().filter_map(|b| Some((*b, b.feel()?))).unzip();
    let rows: String = all.iter().map(|a| format!("{}\n", json!({"a": a.json(), "b": a.json()}))).collect();
    let lines = table(&ways).with("rows.jsonl", rows).eval("rows.jsonl").lines();
    assert_eq!(lines.len(), all.len());
    for (a, line) in all.into_iter().zip(lines) {
        assert_eq!(line["outputs"]["x"], Value::from_iter(written.iter().map(|b| expected(a, *b))), "{}", a.json());
    }
}

#[test]
fn a_range_is_a_value() {
    assert_answers(&[
        ("[(1..5] = ]1..5], [1..5[ = [1..5), [1..5] = [1..5)]", "[true,true,false]"),
        ("(>= 3)", r#"{"end":null,"end included":false,"start":3,"start included":true}"#),
        ("{all: []1..2], [4..5)], x: for n in 1..5 return n in all}.x", "[false,true,false,true,false]"),
        ("{band: [1..5], x: [3][2] in band}.x", "null"),
        (r#"[before("a", "b"), starts(@"PT24H", [@"P1D"..@"P2D"]), finishes(2, [1..2))]"#, "[true,true,false]"),
        (r#"range(" [ date(\"2027-01-01\") .. @\"2027-02-01\" ) ").end"#, r#""2027-02-01""#),
        ("(for n in 1..2 return [n..3].start)[2]", "2"),
    ]);
    assert_refusals(&[
        ("count([[5..1]])", "[5", "ends before it starts"),
        (r#"[1.."a"]"#, r#""a""#, "expected a number"),
        ("[true..false]", "true", "something that has an order"),
        ("(= 5)", "(", "this is not a range"),
        ("meets(1, [1..2])", "1,", "expected a range"),
        ("coincides(1, [1..2])", "coincides", "two ranges or two points"),
        (r#"range("[1..1 + 1]")"#, "\"", "is not a range"),
        ("range(s)", "s)", "decides a type"),
    ]);
}

#[test]
fn proofs_see_through_the_functions_of_ranges() {
    let table = |last: &str| {
        format!(
            "{{id: t, version: 1, inputs: [{{name: n, type: integer}}], outputs: [{{name: x, type: integer}}], rules: [
               {{when: {{n: 'before(?, [1..5])'}}, then: {{x: 1}}}}, {{when: {{n: 'during(?, [1..5])'}}, then: {{x: 2}}}},
               {{when: {{n: 'after(?, {last})'}}, then: {{x: 3}}}}]}}"
        )
    };
    let checked = |last| Folder::new().table(table(last)).run("check .");
    assert_eq!(checked("[1..5]").exit, 0);
    let (gap, overlap) = (checked("[1..6]"), checked("[1..5)"));
    assert!(gap.stderr.contains("error[gap]") && gap.stderr.contains("n = 6"), "{gap:#?}");
    assert!(overlap.stderr.contains("error[overlap]") && overlap.stderr.contains("n = 5"), "{overlap:#?}");
}
