id: kappa
name: What is wrong with the stability margin, if anything
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: violated, expression: signals.kappa_violation, type: boolean}
outputs:
  - {name: reason, type: string, values: {schema: "../../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - {when: {violated: false}, then: {reason: null}}
  - {when: {violated: true}, then: {reason: kappa_violation}}
