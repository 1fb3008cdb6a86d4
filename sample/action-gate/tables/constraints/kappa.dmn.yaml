id: kappa
name: The most that the stability margin permits
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: violated, expression: signals.kappa_violation, type: boolean}
outputs:
  - {name: limit, type: string, values: {schema: ../../schemas/gate_verdict.json}}
  - {name: reason, type: string, values: {schema: "../../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - {when: {violated: false}, then: {limit: ALLOW}}
  - {when: {violated: true}, then: {limit: ABSTAIN, reason: kappa_violation}}
