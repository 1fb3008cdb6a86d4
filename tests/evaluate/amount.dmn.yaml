id: amount
version: 1
hit_policy: FIRST
outputs: [value]
rules: [{when: {reading.weekly: "> 0"}, then: {value: {expression: claim.base + 25}}}]
default: {value: {expression: claim.base}}
