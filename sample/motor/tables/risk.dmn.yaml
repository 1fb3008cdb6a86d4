id: risk
version: "2027"
let: {loading: (1 + 0.25 * driver.fault_claims) * (1 + 0.03 * driver.points)}
outputs: [factor]
rules:
  - {when: {driver.age: "< 21"}, then: {factor: {expression: 2.40 * loading}}}
  - {when: {driver.age: "[21..25)"}, then: {factor: {expression: 1.70 * loading}}}
  - {when: {driver.age: "[25..30)"}, then: {factor: {expression: 1.25 * loading}}}
  - {when: {driver.age: "[30..70)"}, then: {factor: {expression: 1.00 * loading}}}
  - {when: {driver.age: ">= 70"}, then: {factor: {expression: 1.30 * loading}}}
invariants:
  - {name: A claim never lowers the factor, monotonic: {input: driver.fault_claims, output: factor, never: falls}}
