id: shipping
version: 1
inputs:
  - {name: weight, type: number}
outputs:
  - {name: fee, type: number}
rules:
  - when:
      weight: [1..5)
    then: {fee: 1}
