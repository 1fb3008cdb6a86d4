id: validity
name: What is wrong with validity, if anything
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: validity, expression: signals.validity, type: string}
outputs:
  - {name: reason, type: string, values: {schema: "../../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - {when: {validity: valid}, then: {reason: null}}
  - {when: {validity: uncertain}, then: {reason: validity_uncertain}}
  - {when: {validity: invalid}, then: {reason: validity_failed}}
  - {when: {validity: critical}, then: {reason: validity_critical}}
