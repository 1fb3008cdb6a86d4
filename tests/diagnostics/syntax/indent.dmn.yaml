id: shipping
version: 1
inputs:
  - {name: weight, type: number}
outputs:
  - {name: fee, type: number}
rules:
  - when: {}
   then: {fee: 1}
