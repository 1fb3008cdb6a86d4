//! The kinds of cell that other engines get wrong.

use spine_core::error::ErrorKind;
use spine_core::json;
use spine_generated::CELLS;

use crate::engines::{self, Engines};

#[test]
fn every_cell_case_has_its_known_result() {
    for (number, line) in (1..).zip(include_str!("../../../cases/cells.jsonl").lines()) {
        let tape = json::parse(line).unwrap();
        let get = |key| tape.root().get(key).unwrap();
        let engine = CELLS.iter().find(|engine| engine.name == format!("line{number}"));
        let result = match engine
            .map(|engine| Engines::load(&engines::written("cells"), engine).agreed(get("facts").source()))
        {
            Some(Ok(verdict)) if verdict.contains(r#""hit":true"#) => "match",
            Some(Ok(_)) => "no-match",
            Some(Err(error)) if error.kind() != ErrorKind::InvalidFacts => "error",
            _ => "refused",
        };
        assert_eq!(result, get("expect").string(), "{}", get("why").string());
    }
}
