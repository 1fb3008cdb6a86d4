id: share
version: 1
hit_policy: FIRST
inputs:
  - {name: cost, type: number, range: "[0..1000]"}
  - {name: people, type: integer, range: "[0..10]"}
outputs:
  - {name: share, type: number}
rules:
  - {when: {people: "> 0"}, then: {share: {expression: cost / people}}}
  - {when: {people: 0}, then: {share: {expression: cost / people}}}
