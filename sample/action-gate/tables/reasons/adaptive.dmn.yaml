id: adaptive
name: What is wrong with adaptive stability, if anything
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: unstable, expression: signals.adaptive_snapshot.is_unstable, type: boolean}
outputs:
  - {name: reason, type: string, values: {schema: "../../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - {when: {unstable: false}, then: {reason: null}}
  - {when: {unstable: true}, then: {reason: adaptive_instability}}
