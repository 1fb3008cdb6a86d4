id: screening
version: "1"
hit_policy: FIRST
inputs:
  - {name: cause, expression: reading.cause, type: string}
  - {name: points, expression: sum(lines.points), type: integer}
  - {name: excluded, expression: any(lines.excluded), type: boolean}
  - {name: tier, expression: cover.tier, type: string}
outputs:
  - {name: risk, type: string, values: [high, low]}
  - {name: score, type: integer}
rules:
  - {when: {points: [10..25], excluded: true}, then: {risk: high, score: {expression: points}}}
  - {when: {cause: theft, tier: '"low"'}, then: {risk: high, score: {expression: points}}}
  - {when: {tier: '"low", "high"'}, then: {risk: low, score: {expression: points}}}
