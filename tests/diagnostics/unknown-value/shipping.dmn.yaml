id: shipping
version: 1
inputs:
  - {name: zone, type: string, values: [home, abroad]}
  - {name: tier, type: string}
outputs:
  - {name: fee, type: number}
rules:
  - when: {zone: abraod}
    then: {fee: 1}
  - when: {tier: GOLD}
    then: {fee: 1}
