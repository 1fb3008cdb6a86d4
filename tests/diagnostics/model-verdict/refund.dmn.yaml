id: refund
version: 1
inputs:
  - {name: amount, expression: receipt.total, type: number}
outputs:
  - {name: total, type: number}
rules:
  - then: {total: {expression: amount}}
