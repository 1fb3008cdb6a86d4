id: shipping
version: 1
total: true
allow: [gap]
inputs:
  - {name: weight, type: number, range: ">= 0"}
  - {name: density, expression: weight / volume, type: number}
outputs:
  - {name: fee, type: number}
rules:
  - when: {weight: "< 30"}
    then: {fee: 1}
