name: optional
version: 1
uses: [terms.lib.yaml]
input_data: {order: {schema: order.json}}
as_of: {expression: order.day, range: "[2020-01-01..2028-01-01)"}
nodes:
  - {id: tone, edge: {agent: reader.yaml}, gate: {schema: tone.json}, only_if: order.note != null and cap = null}
  - {id: lines, decision: line.dmn.yaml, inputs: [order], for_each: {size: order.lines}, only_if: count(order.lines) > 1}
  - {id: flags, decision: flags.dmn.yaml, inputs: [order, tone], only_if: tone != "calm"}
  - {id: card, decision: card.dmn.yaml, inputs: [order], only_if: order.gift != null}
  - {id: bill, decision: bill.dmn.yaml, inputs: [order, lines, flags, card]}
