id: payment
version: "1"
inputs:
  - {name: action, expression: decided.action, type: string}
outputs:
  - {name: paid, type: number}
rules:
  - {when: {action: pay}, then: {paid: {expression: "min(decided.amount, cap.limit)"}}}
  - {when: {action: decline}, then: {paid: 0}}
