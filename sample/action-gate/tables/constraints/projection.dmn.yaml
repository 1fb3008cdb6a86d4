id: projection
name: The most that the projection permits
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: projection, expression: signals.projection, type: string}
outputs:
  - {name: limit, type: string, values: {schema: ../../schemas/gate_verdict.json}}
  - {name: reason, type: string, values: {schema: "../../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - {when: {projection: valid}, then: {limit: ALLOW}}
  - {when: {projection: boundary}, then: {limit: REQUIRE_CONFIRMATION, reason: projection_boundary}}
  - {when: {projection: unavailable}, then: {limit: REQUIRE_CONFIRMATION, reason: projection_unavailable}}
  - {when: {projection: invalid}, then: {limit: ABSTAIN, reason: projection_invalid}}
