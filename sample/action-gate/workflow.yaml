name: action_gate
version: "1"
source: After the ARVIS Decision Specification v1, with invented thresholds
input_data:
  signals: {schema: schemas/signals.json}
  call: {schema: schemas/tool_call.json}
nodes:
  # The gate. Each constraint has a table of its own, so that each gives its own reason.
  - {id: baseline, decision: tables/baseline.dmn.yaml, inputs: [signals]}
  - {id: projection, decision: tables/constraints/projection.dmn.yaml, inputs: [signals]}
  - {id: validity, decision: tables/constraints/validity.dmn.yaml, inputs: [signals]}
  - {id: kappa, decision: tables/constraints/kappa.dmn.yaml, inputs: [signals]}
  - {id: adaptive, decision: tables/constraints/adaptive.dmn.yaml, inputs: [signals]}
  - {id: severity, decision: tables/constraints/severity.dmn.yaml, inputs: [signals]}
  - {id: constraints, decision: tables/constraints.dmn.yaml, inputs: [projection, validity, kappa, adaptive, severity]}
  - {id: gate, decision: tables/gate.dmn.yaml, inputs: [baseline, constraints]}

  # Recovery and confirmation. `confirmation.verdict` is the system's last word.
  - {id: trend, decision: tables/trend.dmn.yaml, inputs: [signals]}
  - {id: recovery, decision: tables/recovery.dmn.yaml, inputs: [trend, gate, constraints, signals]}
  - {id: confirmation, decision: tables/confirmation.dmn.yaml, inputs: [recovery, signals]}

  # What that verdict permits, and the shapes in which it is passed on.
  - {id: execution, decision: tables/execution.dmn.yaml, inputs: [confirmation]}
  - id: trace
    decision: tables/trace.dmn.yaml
    inputs: [baseline, projection, validity, kappa, adaptive, severity, gate, trend, recovery, confirmation]
  - {id: gate_ir, decision: tables/gate_ir.dmn.yaml, inputs: [trace]}
  - {id: execution_ir, decision: tables/execution_ir.dmn.yaml, inputs: [execution]}

  - id: approval
    decision: tables/approval.dmn.yaml
    inputs: [trace, call]
    requires_human: {when: {verdict: REQUIRE_CONFIRMATION}}
    decided_by: Operator
    may_override: [approved]
  - {id: dispatch, decision: tables/dispatch.dmn.yaml, inputs: [execution, approval]}
