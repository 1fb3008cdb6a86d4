id: adaptive
name: The most that adaptive stability permits
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: unstable, expression: signals.adaptive_snapshot.is_unstable, type: boolean}
outputs:
  - {name: limit, type: string, values: {schema: ../../schemas/gate_verdict.json}}
  - {name: reason, type: string, values: {schema: "../../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - {when: {unstable: false}, then: {limit: ALLOW}}
  - {when: {unstable: true}, then: {limit: ABSTAIN, reason: adaptive_instability}}
