id: underwriting
version: "2027"
hit_policy: FIRST
let:
  failures: count(eligibility.reason)
  value: vehicle.value
  modified: vehicle.modified
  total: price.total
outputs:
  - {name: outcome, type: string, values: [decline, refer, accept]}
rules:
  - {when: {failures: "> 0"}, then: {outcome: decline}, annotation: Fails an eligibility rule}
  - {when: {value: "> 75000"}, then: {outcome: refer}, annotation: High value}
  - {when: {modified: true}, then: {outcome: refer}, annotation: Modified}
  - {when: {total: "> 5000"}, then: {outcome: refer}, annotation: High premium}
default: {outcome: accept}
