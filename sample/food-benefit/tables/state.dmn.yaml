id: state
version: FY2026
source: Three invented states
inputs:
  - {name: code, expression: household.state}
outputs:
  - {name: broad_eligibility}
  - {name: gross_percent}
  - {name: heating}
  - {name: limited}
  - {name: medical}
rules:
  - {when: {code: AA}, then: {broad_eligibility: false, gross_percent: 130, heating: 450, limited: 300, medical: 0}}
  - {when: {code: BB}, then: {broad_eligibility: true, gross_percent: 200, heating: 645, limited: 166, medical: 120}}
  - {when: {code: CC}, then: {broad_eligibility: true, gross_percent: 165, heating: 430, limited: 390, medical: 135}}
