name: allowance
version: 1
input_data: {claim: {schema: claim.json}, stub: {schema: stub.json}}
as_of: {expression: claim.month, range: ">= 2025-01-01"}
nodes:
  - {id: reading, edge: {agent: reader.yaml, sees: [stub]}, gate: {schema: reading.json}, only_if: stub != null}
  - {id: wages, decision: wages.dmn.yaml, inputs: [reading], only_if: reading != null, requires_human: true}
  - {id: need, decision: need.dmn.yaml, inputs: [claim, wages]}
  - id: award
    decision: award.dmn.yaml
    inputs: [need]
    only_if: need.has_adult
    requires_human: {when: {benefit: 0}}
invariants:
  - {name: Never above the maximum, expect: award = null or award.benefit <= need.most, check: run_time}
