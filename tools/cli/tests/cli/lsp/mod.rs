//! `spine lsp`, as an editor uses it.

mod editor;
mod findings;
mod fixes;
mod names;
mod neovim;

use crate::support::Folder;

const WORKFLOW: &str = r#"name: delivery
version: 1
uses: [rates.lib.yaml]
input_data: {order: {schema: order.json}}
nodes:
  - {id: lines, decision: tables/line.dmn.yaml, inputs: [order], for_each: {line: order.lines}}
  - {id: price, decision: tables/price.dmn.yaml, inputs: [order, lines]}
invariants:
  - {name: Nothing is free, expect: price.fee >= least}
"#;

const LIBRARY: &str = "constants:
  least: {value: 4, source: The tariff}
functions:
  doubled:
    parameters: {amount: number}
    expression: amount * 2
";

const SCHEMA: &str = r##"{
  "type": "object",
  "required": ["kg", "zone", "lines"],
  "properties": {
    "kg": {"type": "number", "minimum": 0, "maximum": 99, "description": "Größe 😀 with its box"},
    "zone": {"enum": ["home", "abroad", "far away"]},
    "lines": {"type": "array", "maxItems": 3, "items": {"$ref": "#/$defs/line"}}
  },
  "$defs": {"line": {"type": "object", "required": ["fragile"], "properties": {"fragile": {"type": "boolean"}}}}
}
"##;

const LINE: &str = "id: line
version: 1
outputs: [{name: care, expression: if line.fragile then 1 else 0}]
";

const PRICE: &str = r#"id: price
version: 1
uses: [../rates.lib.yaml]
let:
  extra: doubled(sum(lines.care))
inputs:
  - {name: zone, expression: order.zone}
outputs:
  - {name: fee, type: number}
  - {name: speed, values: [slow, fast]}
rules:
  - {when: {zone: home}, then: {fee: {expression: least}, speed: fast}}
  - {when: {zone: abroad}, then: {fee: 19, speed: slow}}
  - {when: {zone: '"far away"'}, then: {fee: 40, speed: slow}}
"#;

const PRICE_FILE: &str = "a policy/tables/price.dmn.yaml";
const WORKFLOW_FILE: &str = "a policy/workflow.yaml";
const LIBRARY_FILE: &str = "a policy/rates.lib.yaml";
const SCHEMA_FILE: &str = "a policy/order.json";

fn policy() -> Folder {
    let folder = Folder::empty().with(WORKFLOW_FILE, WORKFLOW).with(LIBRARY_FILE, LIBRARY).with(SCHEMA_FILE, SCHEMA);
    folder.with("a policy/tables/line.dmn.yaml", LINE).with(PRICE_FILE, PRICE)
}
