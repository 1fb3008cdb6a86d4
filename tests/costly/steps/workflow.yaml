name: steps
version: 1
input_data: {job: {schema: job.json}}
nodes:
  - {id: first, decision: copies.dmn.yaml, inputs: [job]}
  - {id: each, decision: part.dmn.yaml, inputs: [job], for_each: {part: job.parts}}
invariants:
  - {name: Copies are counted, given: {first.copies: "> 0"}, expect: {first.is_many: true}}
