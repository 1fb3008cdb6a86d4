id: tax
version: 1
inputs:
  - {name: amount, expression: fee.total, type: number}
outputs:
  - {name: total, type: number}
rules:
  - then: {total: 1}
