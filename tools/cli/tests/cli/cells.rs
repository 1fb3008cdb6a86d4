//! The kinds of cell that other engines get wrong, through `spine eval`.

use std::collections::HashMap;

use serde_json::value::RawValue;

use crate::support::Folder;

#[test]
fn every_cell_case_has_its_known_result() {
    for line in include_str!("../../../../tests/cases/cells.jsonl").lines() {
        let case: HashMap<&str, &RawValue> = serde_json::from_str(line).unwrap();
        let (column, cell) = (&case["column"].get()[1..], case["cell"]);
        let table = format!(
            "id: t\nversion: 1\nhit_policy: FIRST\ninputs: [{{name: c, {column}]\noutputs: [{{name: hit, type: boolean}}]\n\
             rules: [{{when: {{c: {cell}}}, then: {{hit: true}}}}]\ndefault: {{hit: false}}\n"
        );
        let run = Folder::new().table(table).with("facts.json", case["facts"].get()).eval("facts.json");
        let result = match run.exit {
            0 if run.lines()[0]["outputs"]["hit"] == true => "match",
            0 => "no-match",
            2 => "refused",
            3 => "error",
            _ => panic!("{run:?}"),
        };
        assert_eq!(result, case["expect"].get().trim_matches('"'), "{}: {run:?}", case["why"]);
    }
}

#[test]
fn a_field_or_a_local_does_not_hide_the_value_of_the_column() {
    for cell in ["count([{c: 1}, {c: 9}][c > ?]) = 1", "some c in [1, 9] satisfies c > ?"] {
        let table = format!(
            "id: t\nversion: 1\ninputs: [{{name: c, type: number}}]\noutputs: [{{name: fee, type: number}}]\n\
             rules: [{{when: {{c: '{cell}'}}, then: {{fee: 1}}}}]\ndefault: {{fee: 0}}\n"
        );
        let folder = Folder::new().table(table).with("rows.jsonl", "{\"c\": 5}\n{\"c\": 9}\n");
        assert_eq!(folder.eval("rows.jsonl").fees(), ["1", "0"], "{cell}");
    }
}
