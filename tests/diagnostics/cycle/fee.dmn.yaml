id: fee
version: 1
inputs:
  - {name: amount, expression: tax.total, type: number}
outputs:
  - {name: total, type: number}
rules:
  - then: {total: 1}
