id: shipping
version: 1
hit_polcy: FIRST
inputs:
  - {name: weight, type: number, unit: kg}
outputs:
  - {name: fee, type: number}
rules:
  - {when: {}, than: {fee: 1}}
