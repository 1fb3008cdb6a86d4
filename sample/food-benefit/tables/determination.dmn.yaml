id: determination
version: 1
let: {failures: count(reasons.code)}
outputs:
  - {name: action, values: [deny, approve]}
  - {name: benefit, range: ">= 0", decimals: 0}
rules:
  - {when: {failures: 0}, then: {action: approve, benefit: {expression: budget.allotment}}}
  - {when: {failures: "> 0"}, then: {action: deny, benefit: 0}}
