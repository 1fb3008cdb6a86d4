id: determination
version: 1
let: {failures: count(reasons.code)}
outputs:
  - {name: action, type: string, values: [deny, approve]}
  - {name: benefit, range: ">= 0", decimals: 0}
rules:
  - {when: {failures: 0}, then: {action: approve, benefit: {expression: budget.allotment}}}
  - {when: {failures: "> 0"}, then: {action: deny, benefit: 0}}
invariants:
  - {name: Nobody is paid more than their allotment, expect: benefit <= budget.allotment, check: run_time}
