id: shipping
version: 1
inputs:
  - {name: weight, type: number, range: ">= 0"}
  - {name: heavy, expression: weight == 30, type: boolean}
outputs:
  - {name: fee, type: number}
rules:
  - {when: {weight: 10-20}, then: {fee: 1}}
  - when: {weight: "> 5 and < 10"}
    then: {fee: 1}
  - when: {weight: "< 1,000"}
    then: {fee: 1}
  - when: {weight: "[1..5"}
    then: {fee: 1}
  - when: {weight: "5%"}
    then: {fee: 1}
