id: underwriting
version: "2027"
hit_policy: FIRST
let:
  failures: count(eligibility.reason)
outputs: [{name: outcome, values: [decline, refer, accept]}]
rules:
  - {when: {failures: "> 0"}, then: {outcome: decline}, annotation: Fails an eligibility rule}
  - {when: {vehicle.value: "> 75000"}, then: {outcome: refer}, annotation: High value}
  - {when: {vehicle.modified: true}, then: {outcome: refer}, annotation: Modified}
  - {when: {price.total: "> 5000"}, then: {outcome: refer}, annotation: High premium}
default: {outcome: accept}
