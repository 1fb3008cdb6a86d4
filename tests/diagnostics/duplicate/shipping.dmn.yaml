id: shipping
version: 1
inputs:
  - {name: weight, type: number, range: ">= 0"}
  - {name: zone, type: string, values: [home, home]}
outputs:
  - {name: fee, type: number}
rules:
  - when: {weight: "> 1", weight: "< 5"}
    then: {fee: 1}
