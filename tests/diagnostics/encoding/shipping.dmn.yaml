id: shipping
version: 1
name: Gebühr
inputs:
  - {name: weight, type: number}
outputs:
  - {name: fee, type: number}
rules:
  - {when: {weight: "-"}, then: {fee: 1}}
