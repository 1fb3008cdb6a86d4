id: loan
version: 1
hit_policy: FIRST
inputs:
  - {name: age, type: integer, range: ">= 0"}
  - {name: income, type: number, range: ">= 0"}
outputs:
  - {name: offer, type: string, values: [none, small, large]}
  - {name: limit, type: number}
rules:
  - {when: {income: ">= 90000"}, then: {offer: large, limit: {expression: income / 4}}}
  - {when: {age: "< 18"}, then: {offer: none, limit: 0}}
default: {offer: small, limit: 25000}
invariants:
  - name: No loan to a minor
    given: {age: "< 18"}
    expect: {offer: none}
  - name: Earning more never lowers the limit
    monotonic: {input: income, output: limit, never: falls}
