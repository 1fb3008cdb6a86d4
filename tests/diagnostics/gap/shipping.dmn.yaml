id: shipping
version: 1
inputs:
  - {name: weight, type: number, range: ">= 0"}
  - {name: zone, type: string, values: [home, abroad]}
outputs:
  - {name: fee, type: number}
rules:
  - when: {weight: "< 30", zone: home}
    then: {fee: 1}
  - when: {weight: ">= 30"}
    then: {fee: 1}
