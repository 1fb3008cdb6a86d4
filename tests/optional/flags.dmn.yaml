id: flags
version: 1
uses: [terms.lib.yaml]
hit_policy: COLLECT
let: {large: 'order.lines[item > 50]'}
outputs: [flag]
rules:
  - {when: {order.day: holidays}, then: {flag: holiday}}
  - {when: {large: count(?) > 0}, then: {flag: "large"}}
  - {when: {tone: angry}, then: {flag: angry}}
