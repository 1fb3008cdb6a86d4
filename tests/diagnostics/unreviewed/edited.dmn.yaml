id: shipping
version: 1
provenance:
  reviewed_by: A. Reviewer
  reviewed_sha256: abababababababababababababababababababababababababababababababab
inputs:
  - {name: weight, type: number}
outputs:
  - {name: fee, type: number}
rules:
  - {when: {weight: "-"}, then: {fee: 1}}
