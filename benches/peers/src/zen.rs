//! A workload or a policy as zen-engine runs it fastest: compiled, untraced, and with no output node.

use std::path::Path;

use serde_json::{Map, Value, json};
use spine_core::table::{Rule, Then};
use spine_source::Loader;
use zen_engine::Decision;
use zen_engine::model::GraphContent;

pub fn table(table: &str) -> Decision {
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
    compiled(&graph)
}

/// One of `graphs`. The 3,000 vehicles of `motor` are taken from the sample's own table.
pub fn policy(name: &str) -> Decision {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(folder.join(format!("graphs/{name}.json"))).expect("there is such a graph");
    let mut graph: Value = serde_json::from_str(&text).expect("it is JSON");
    if name == "motor" {
        let path = folder.join("../../sample/motor/tables/vehicle_groups.dmn.yaml");
        let Ok(table) = Loader::runnable_table(&path) else { panic!("the vehicles do not load") };
        let row = |(place, rule): (usize, &Rule)| {
            let (code, Then::Literal(group)) = (&table.cell(rule, 0)?.text, &rule.then[0]) else { return None };
            Some(json!({"_id": format!("r{place}"), "code": code, "group": group.to_string()}))
        };
        graph["nodes"][1]["content"]["rules"] = table.rules.iter().enumerate().filter_map(row).collect();
    }
    compiled(&graph)
}

fn compiled(graph: &Value) -> Decision {
    let mut decision = Decision::from(serde_json::from_str::<GraphContent>(&graph.to_string()).expect("a valid graph"));
    decision.compile();
    decision
}
