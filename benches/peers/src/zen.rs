//! A workload as zen-engine runs it fastest: compiled, untraced, and with no output node.

use std::path::Path;

use serde_json::{Map, Value, json};
use spine_source::Loader;
use zen_engine::Decision;
use zen_engine::model::GraphContent;

pub fn decision(table: &str) -> Decision {
    let Ok(table) = Loader::runnable_table(Path::new(table)) else { panic!("{table} does not load") };
    let row = |rule: usize, cells: Vec<&str>| {
        let cells = table.columns.iter().zip(cells).map(|(column, cell)| (column.name.clone(), cell.into()));
        let fixed = [("_id".to_owned(), format!("r{rule}").into()), ("rule".to_owned(), rule.to_string().into())];
        Value::Object(cells.chain(fixed).collect::<Map<_, _>>())
    };
    // The cells of the workloads are written alike in both languages.
    let rules = (1..).zip(&table.rules).map(|(number, rule)| {
        row(
            number,
            (0..table.columns.len()).map(|column| table.cell(rule, column).map_or("", |cell| &cell.text)).collect(),
        )
    });
    let default = table.default.iter().map(|_| row(0, vec![""; table.columns.len()]));
    let field = |name: &str| json!({"id": name, "name": name, "field": name});
    let content = json!({
        "hitPolicy": "first",
        "inputs": table.columns.iter().map(|column| field(&column.name)).collect::<Vec<_>>(),
        "outputs": [field("rule")],
        "rules": rules.chain(default).collect::<Vec<_>>(),
    });
    let graph = json!({
        "nodes": [
            {"id": "in", "name": "in", "type": "inputNode"},
            {"id": "table", "name": "table", "type": "decisionTableNode", "content": content},
        ],
        "edges": [{"id": "edge", "sourceId": "in", "targetId": "table"}],
    });
    let mut decision = Decision::from(serde_json::from_str::<GraphContent>(&graph.to_string()).expect("a valid graph"));
    decision.compile();
    decision
}
