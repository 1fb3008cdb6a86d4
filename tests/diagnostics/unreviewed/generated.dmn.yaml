id: shipping
version: 1
provenance:
  generated_by: a model
inputs:
  - {name: weight, type: number}
outputs:
  - {name: fee, type: number}
rules:
  - {when: {weight: "-"}, then: {fee: 1}}
