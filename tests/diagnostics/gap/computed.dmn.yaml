id: computed
version: 1
inputs:
  - {name: weight, type: number, range: ">= 0"}
  - {name: heavy, expression: weight >= 30, type: boolean}
outputs:
  - {name: fee, type: number}
rules:
  - when: {weight: "< 30"}
    then: {fee: 1}
  - when: {weight: ">= 30", heavy: true}
    then: {fee: 1}
