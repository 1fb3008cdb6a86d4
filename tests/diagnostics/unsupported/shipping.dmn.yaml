id: shipping
version: 1
hit_policy: RANDOM
inputs:
  - {name: weight, type: number, range: ">= 0"}
  - {name: side, expression: cosine(weight), type: number}
outputs:
  - {name: fee, type: number}
rules:
  - when: {weight: "[10..20]"}
    then: {fee: 1}
