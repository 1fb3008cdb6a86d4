id: discount
version: 2
uses: [figures.lib.yaml]
input_data: {order: {schema: schemas/order.json}}
as_of: {expression: order.placed, range: ">= 2026-01-01"}
let:
  qualifies: order.total >= threshold
outputs:
  - {name: amount, decimals: 2, range: ">= 0"}
rules:
  - {when: {qualifies: false}, then: {amount: 0}}
  - {when: {qualifies: true, order.tier: standard}, then: {amount: {expression: flat}}}
  - {when: {qualifies: true, order.tier: gold}, then: {amount: {expression: cents(order.total * gold_rate)}}}
