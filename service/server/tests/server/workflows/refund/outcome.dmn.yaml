id: outcome
version: "1"
hit_policy: FIRST
inputs:
  - {name: cause, expression: reading.cause, type: string}
  - {name: total, expression: order.total, type: number}
  - {name: angry, expression: tone.angry, type: boolean}
outputs:
  - {name: action, type: string, values: [pay, refer, decline, unknown, hold]}
  - {name: amount, type: number, range: ">= 0"}
rules:
  - {when: {cause: fraud}, then: {action: decline, amount: 0}}
  - {when: {cause: unclear}, then: {action: unknown, amount: 0}}
  - {when: {cause: injury}, then: {action: hold, amount: 0}}
  - {when: {total: "> 500"}, then: {action: refer, amount: 500}, annotation: Large refunds need a manager}
  - {when: {angry: true}, then: {action: pay, amount: {expression: total + 5}}}
  - {when: {angry: false}, then: {action: pay, amount: {expression: total}}}
