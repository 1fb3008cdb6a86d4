id: approval
name: A person's approval, beside a verdict that they cannot change
version: "1"
outputs:
  - {name: verdict, type: string, values: {schema: ../schemas/gate_verdict.json}}
  - {name: approved, type: boolean}
rules:
  - then: {verdict: {expression: confirmation.verdict}, approved: false}
    annotation: Nothing is approved until a person says so, with a reason
invariants:
  # With no approval at ABSTAIN, there is then none at all. An `expect` would bind the person too.
  - name: The system approves nothing
    monotonic: {input: confirmation.verdict, output: approved, never: rises}
