id: severity
name: The most that any other constraint permits
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: violation, expression: signals.violation, type: string}
outputs:
  - {name: limit, type: string, values: {schema: ../../schemas/gate_verdict.json}}
  - {name: reason, type: string, values: {schema: "../../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - {when: {violation: none}, then: {limit: ALLOW}}
  - {when: {violation: mild}, then: {limit: REQUIRE_CONFIRMATION, reason: mild_degradation}}
  - {when: {violation: strong}, then: {limit: REQUIRE_CONFIRMATION, reason: strong_violation}}
  - {when: {violation: critical}, then: {limit: ABSTAIN, reason: critical_violation}}
