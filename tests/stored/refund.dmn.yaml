id: refund
name: Refunds
version: 2026-12-01.10
hit_policy: Priority
source: An invented policy
input_data:
  purchase: {schema: purchase.json}
inputs:
  - {name: age, expression: purchase.returned_on - purchase.bought_on, type: days, range: ">= 0"}
  - {name: price, expression: purchase.price, type: Number}
  - {name: state, expression: purchase.state, type: string, values: {schema: "purchase.json#/properties/state"}}
  - {name: voucher, expression: purchase.voucher, type: string, optional: true}
outputs:
  - {name: action, type: string, values: [refer, refund, refuse]}
  - {name: amount, type: number, range: ">= 0", optional: true}
rules:
  - when: {age: [0..30], state: [sealed, opened], voucher: null}
    then: {action: refund, amount: {expression: "decimal(price * 0.95, 2)"}}
    annotation: Less a handling fee
  - when: {price: "> 1000.00", voucher: "-"}
    then: {action: refer}
  - when: {voucher: '"GIFT"', state: not(damaged)}
    then: {action: refund, amount: 10.00}
default: {action: refuse, amount: null}
allow: [dead-rule]
provenance:
  generated_by: a model
  reviewed_by: An Example
  reviewed_at: 2026-12-01
  reviewed_sha256: 184f7405c680de51fe519ebdf2a3484c4c71f851ff17679fd68a35c00cdb6d9b
