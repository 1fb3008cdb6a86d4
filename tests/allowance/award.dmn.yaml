id: award
version: 1
let:
  due: need.amount
outputs:
  - {name: benefit, expression: due, decimals: 2, range: ">= 0"}
  - {name: notice, expression: '"You get $" + format number(due, 2)'}
rules:
  - {when: {due: 0}, then: {notice: Nothing is due}}
  - {when: {due: "> 0"}, then: {}}
allow: [gap]
