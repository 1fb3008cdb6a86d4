id: cover
version: 1.10
provenance: {generated_by: a-model, reviewed_by: Policy owner}
inputs:
  - {name: plan, expression: policy.plan, type: string}
outputs:
  - {name: limit, type: number}
  - {name: tier, schema: ../schemas/letter.json}
rules:
  - {when: {plan: basic}, then: {limit: {expression: 500 / policy.travellers}, tier: low}}
  - {when: {plan: [full]}, then: {limit: 2000.00, tier: high}}
