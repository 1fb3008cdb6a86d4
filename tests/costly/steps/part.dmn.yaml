id: part
version: 1
hit_policy: COLLECT SUM
outputs: [{name: letters, type: number}]
rules:
  - then: {letters: {expression: string length(upper case(part))}}
  - then: {letters: {expression: 'count(job.parts[item = part])'}}
