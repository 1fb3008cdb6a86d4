id: outcome
version: "1"
inputs:
  - {name: risk, expression: screening.risk, type: string}
outputs:
  - {name: action, type: string, values: [decline, pay]}
  - {name: amount, type: number, range: ">= 0", from_model: true}
  - {name: basis, type: string}
rules:
  - {when: {risk: low}, then: {action: pay, amount: {expression: receipt.total}, basis: receipt}}
  - {when: {risk: high}, then: {action: decline, amount: 0, basis: risk}}
