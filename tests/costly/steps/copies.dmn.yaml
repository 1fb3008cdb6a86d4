id: copies
version: 1
inputs: [{name: copies, expression: count(for i in 1..job.copies return job.text), type: integer}]
outputs: [{name: is_many, type: boolean}]
rules: [{when: {copies: "> 0"}, then: {is_many: true}}]
default: {is_many: false}
