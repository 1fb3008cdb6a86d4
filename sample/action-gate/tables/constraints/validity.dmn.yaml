id: validity
name: The most that validity permits
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: validity, expression: signals.validity, type: string}
outputs:
  - {name: limit, type: string, values: {schema: ../../schemas/gate_verdict.json}}
  - {name: reason, type: string, values: {schema: "../../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - {when: {validity: valid}, then: {limit: ALLOW}}
  - {when: {validity: uncertain}, then: {limit: REQUIRE_CONFIRMATION, reason: validity_uncertain}}
  - {when: {validity: invalid}, then: {limit: REQUIRE_CONFIRMATION, reason: validity_failed}}
  - {when: {validity: critical}, then: {limit: ABSTAIN, reason: validity_critical}}
