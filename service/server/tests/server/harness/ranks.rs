//! Workflows whose cost is the square of a list's length.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Readings that are within the budget, and thousands of times the cost of one.
pub const MANY: u32 = 1200;

const TABLE: &str = r#"
id: rank
version: "1"
inputs:
  - {name: pairs, type: number, expression: "sum(for a in readings return count(readings[item < a]))"}
outputs: [{name: pairs, type: number}]
rules: [{then: {pairs: {expression: pairs}}}]
"#;

/// `ranks` is the table alone. `asked` calls an agent first, which is `script`. `decided` then waits for a person.
pub fn workflows(script: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let edge = "  - {id: reading, edge: {agent: agent.yaml}, gate: {schema: gate.json}}\n";
    for (name, before, more) in [("ranks", "", ""), ("asked", edge, ""), ("decided", "", ", requires_human: true")] {
        let workflow = format!(
            "name: {name}\nversion: '1'\ninput_data: {{readings: {{schema: readings.json}}}}\nnodes:\n{before}\
             \x20 - {{id: rank, decision: rank.dmn.yaml, inputs: [readings]{more}}}\n"
        );
        let files = [
            ("workflow.yaml", workflow),
            ("rank.dmn.yaml", TABLE.to_owned()),
            ("readings.json", json!({"type": "array", "items": {"type": "integer"}}).to_string()),
            ("gate.json", json!({"type": "object"}).to_string()),
            ("agent.yaml", json!({"name": "reader", "command": ["sh", "-c", script]}).to_string()),
        ];
        fs::create_dir(folder.path().join(name)).unwrap();
        for (file, text) in files {
            fs::write(folder.path().join(name).join(file), text).unwrap();
        }
    }
    folder
}

/// The body that submits a case with so many readings.
pub fn case(workflow: &str, readings: u32) -> Value {
    let (readings, key): (Vec<_>, _) = ((0..readings).collect(), getrandom::u64().unwrap().to_string());
    json!({"workflow": workflow, "input": {"readings": readings}, "idempotency_key": key})
}
