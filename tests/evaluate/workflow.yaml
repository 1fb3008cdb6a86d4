name: payout
version: 1
input_data: {claim: {schema: claim.json}}
nodes:
  - {id: reading, edge: {agent: ../allowance/reader.yaml}, gate: {schema: ../allowance/reading.json}, only_if: claim.has_stub}
  - {id: amount, decision: amount.dmn.yaml, inputs: [claim, reading]}
  - {id: approval, decision: approval.dmn.yaml, inputs: [amount], requires_human: {when: {is_paid: false}}}
invariants:
  # No proof or search looks into a number's digits.
  - {name: No marked amount, expect: 'not(ends with(string(amount.value), "7319"))', check: run_time}
