id: approval
version: 1
outputs: [{name: is_paid, type: boolean}]
rules:
  - {when: {amount.value: "<= 1000"}, then: {is_paid: true}}
  - {when: {amount.value: "> 1000"}, then: {is_paid: false}, annotation: Large}
