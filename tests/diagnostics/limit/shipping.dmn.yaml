id: shipping
version: 1
inputs:
  - name: weight
    type: number
    expression: ----------------------------------------------------------------------grams
outputs:
  - {name: fee, type: number}
rules:
  - {when: {weight: "-"}, then: {fee: 1}}
