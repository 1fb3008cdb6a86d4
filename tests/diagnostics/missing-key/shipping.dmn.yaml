id: shipping
inputs:
  - {name: weight}
outputs:
  - {name: fee, type: number}
rules:
  - {when: {}}
  - {when: {}, then: {}}
