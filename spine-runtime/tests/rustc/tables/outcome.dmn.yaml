id: outcome
version: 1
inputs: [{name: share, expression: eligibility.share, type: string}]
outputs: [{name: action, type: string, values: [refund, decline]}]
rules:
  - {when: {share: all}, then: {action: refund}}
  - {when: {share: nothing}, then: {action: decline}}
