id: shipping
version: 1
inputs:
  - {name: same, expression: origin = destination, type: boolean}
outputs:
  - {name: fee, type: number}
rules:
  - when: {}
    then: {fee: 1}
