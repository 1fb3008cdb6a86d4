id: projection
name: What is wrong with the projection, if anything
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: projection, expression: signals.projection, type: string}
outputs:
  - {name: reason, type: string, values: {schema: "../../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - {when: {projection: valid}, then: {reason: null}}
  - {when: {projection: boundary}, then: {reason: projection_boundary}}
  - {when: {projection: unavailable}, then: {reason: projection_unavailable}}
  - {when: {projection: invalid}, then: {reason: projection_invalid}}
