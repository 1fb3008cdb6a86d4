id: severity
name: What is wrong with any other constraint, if anything
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: violation, expression: signals.violation, type: string}
outputs:
  - {name: reason, type: string, values: {schema: "../../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - {when: {violation: none}, then: {reason: null}}
  - {when: {violation: mild}, then: {reason: mild_degradation}}
  - {when: {violation: strong}, then: {reason: strong_violation}}
  - {when: {violation: critical}, then: {reason: critical_violation}}
