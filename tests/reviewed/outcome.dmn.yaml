id: outcome
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: status, expression: reading_review.status, type: string}
  - {name: upheld, expression: reading_review.answer, type: string}
  - {name: fault, expression: reading.fault, type: string}
outputs:
  - {name: action, type: string, values: [refund, decline, reread, refer]}
rules:
  - {when: {status: halted}, then: {action: refer}}
  - {when: {status: resolved, upheld: no}, then: {action: reread}}
  - {when: {status: resolved, upheld: yes, fault: damaged}, then: {action: refund}}
  - {when: {status: resolved, upheld: yes, fault: unwanted}, then: {action: decline}}
