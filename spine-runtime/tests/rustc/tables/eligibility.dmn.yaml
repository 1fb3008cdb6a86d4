id: eligibility
version: 1
inputs: [{name: fault, expression: reading.fault, type: string}]
outputs: [{name: share, type: string, values: [all, nothing]}]
rules:
  - {when: {fault: ours}, then: {share: all}}
  - {when: {fault: theirs}, then: {share: nothing}}
