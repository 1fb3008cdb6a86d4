id: shipping
version: 1
hit_policy: FIRST
inputs:
  - {name: weight, type: number, range: ">= 0"}
outputs:
  - {name: fee, type: number}
rules:
  - when: {weight: "< 10"}
    then: {fee: 1}
  - when: {weight: ">= 10"}
    then: {fee: 1}
  - when: {weight: "[5..15]"}
    then: {fee: 1}
  - when: {weight: "< 0"}
    then: {fee: 1}
