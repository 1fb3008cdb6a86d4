id: flags
version: 1
hit_policy: RULE ORDER
outputs: [{name: clone, values: [large, huge]}, {name: iterator, values: [a, b]}]
rules:
  - {when: {match.pay: "> 100"}, then: {clone: large, iterator: a}}
  - {when: {match.pay: "> 10000"}, then: {clone: huge, iterator: b}}
