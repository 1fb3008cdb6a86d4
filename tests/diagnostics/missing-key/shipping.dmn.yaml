id: shipping
inputs:
  - {name: weight, type: number}
outputs:
  - {name: fee, type: number}
rules:
  - {when: {}}
  - {when: {}, then: {}}
