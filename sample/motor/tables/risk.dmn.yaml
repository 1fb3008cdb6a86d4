id: risk
version: "2027"
let:
  age: driver.age
  claims: driver.fault_claims
  loading: (1 + 0.25 * claims) * (1 + 0.03 * driver.points)
outputs:
  - {name: factor, type: number}
rules:
  - {when: {age: "< 21"}, then: {factor: {expression: 2.40 * loading}}}
  - {when: {age: "[21..25)"}, then: {factor: {expression: 1.70 * loading}}}
  - {when: {age: "[25..30)"}, then: {factor: {expression: 1.25 * loading}}}
  - {when: {age: "[30..70)"}, then: {factor: {expression: 1.00 * loading}}}
  - {when: {age: ">= 70"}, then: {factor: {expression: 1.30 * loading}}}
invariants:
  - {name: A claim never lowers the factor, monotonic: {input: claims, output: factor, never: falls}}
