name: action_gate
version: "1"
source: After the ARVIS Decision Specification v1, with invented thresholds
input_data:
  signals: {schema: schemas/signals.json}
  call: {schema: schemas/tool_call.json}
lifecycle:
  label: [call.tool]
nodes:
  # The gate.
  - {id: baseline, decision: tables/baseline.dmn.yaml, inputs: [signals]}
  - {id: constraints, decision: tables/constraints.dmn.yaml, inputs: [signals]}
  - {id: gate, decision: tables/gate.dmn.yaml, inputs: [baseline, constraints]}

  # Recovery and confirmation. `confirmation.verdict` is the system's last word.
  - {id: trend, decision: tables/trend.dmn.yaml, inputs: [signals]}
  - {id: recovery, decision: tables/recovery.dmn.yaml, inputs: [trend, gate, constraints, signals]}
  - {id: confirmation, decision: tables/confirmation.dmn.yaml, inputs: [recovery, signals]}

  # The strictest constraint decides, but each that is active gives its reason.
  - {id: projection, decision: tables/reasons/projection.dmn.yaml, inputs: [signals]}
  - {id: validity, decision: tables/reasons/validity.dmn.yaml, inputs: [signals]}
  - {id: kappa, decision: tables/reasons/kappa.dmn.yaml, inputs: [signals]}
  - {id: adaptive, decision: tables/reasons/adaptive.dmn.yaml, inputs: [signals]}
  - {id: severity, decision: tables/reasons/severity.dmn.yaml, inputs: [signals]}

  # What the verdict permits, and the shapes in which it is passed on.
  - {id: execution, decision: tables/execution.dmn.yaml, inputs: [confirmation]}
  - id: trace
    decision: tables/trace.dmn.yaml
    inputs: [baseline, projection, validity, kappa, adaptive, severity, gate, trend, recovery, confirmation]
  - {id: gate_ir, decision: tables/gate_ir.dmn.yaml, inputs: [confirmation, trace]}
  - {id: execution_ir, decision: tables/execution_ir.dmn.yaml, inputs: [execution]}

  - id: approval
    decision: tables/approval.dmn.yaml
    inputs: [confirmation, call]
    requires_human: {when: {verdict: REQUIRE_CONFIRMATION}}
    decided_by: Operator
    may_override: [approved]
  - {id: dispatch, decision: tables/dispatch.dmn.yaml, inputs: [execution, approval]}

# Verdicts rise from ABSTAIN to ALLOW, and signals from best to worst.
invariants:
  - name: ALLOW needs every constraint to hold
    given: {confirmation.verdict: ALLOW}
    expect:
      signals.validity: valid
      signals.projection: valid
      signals.violation: none
      signals.kappa_violation: false
      signals.adaptive_snapshot.is_unstable: false
  - name: A kappa violation is a veto
    given: {signals.kappa_violation: true}
    expect: {gate.verdict: ABSTAIN, confirmation.verdict: ABSTAIN}
  - name: Adaptive instability is a veto
    given: {signals.adaptive_snapshot.is_unstable: true}
    expect: {gate.verdict: ABSTAIN, confirmation.verdict: ABSTAIN}
  - name: A critical violation is a veto
    given: {signals.violation: critical}
    expect: {gate.verdict: ABSTAIN, confirmation.verdict: ABSTAIN}
  - name: A critical loss of validity is a veto
    given: {signals.validity: critical}
    expect: {gate.verdict: ABSTAIN, confirmation.verdict: ABSTAIN}
  - name: A mild or strong violation is never allowed
    given: {signals.violation: "mild, strong"}
    expect: {confirmation.verdict: not(ALLOW)}
  - name: Without validity nothing is allowed
    given: {signals.validity: not(valid)}
    expect: {confirmation.verdict: not(ALLOW)}
  - name: Without a valid projection nothing is allowed
    given: {signals.projection: not(valid)}
    expect: {confirmation.verdict: not(ALLOW)}

  - name: An uncertain recovery needs confirmation, unless there is a veto
    given: {trend.recovery_detected: true, constraints.limit: REQUIRE_CONFIRMATION, gate.verdict: not(ABSTAIN)}
    expect: {confirmation.verdict: REQUIRE_CONFIRMATION, recovery.reason: "uncertain_recovery, invalid_recovery"}
  - name: The system never lifts a veto
    given: {gate.verdict: ABSTAIN}
    expect: {confirmation.verdict: ABSTAIN}
  - name: Only a recovery promotes a verdict, and it says so
    given: {gate.verdict: not(ALLOW), confirmation.verdict: ALLOW}
    expect: {trend.recovery_detected: true, recovery.reason: recovery_override}
  - name: An override is reported only where there is one
    given: {recovery.reason: recovery_override}
    expect: {gate.verdict: REQUIRE_CONFIRMATION, recovery.verdict: ALLOW}
  - name: A downgrade gives its reason
    given: {gate.verdict: ALLOW, confirmation.verdict: not(ALLOW)}
    expect: {confirmation.verdict: REQUIRE_CONFIRMATION, confirmation.reason: structural_conflict}
  - name: Constraints that all hold give no reason
    given: {constraints.limit: ALLOW}
    expect: {projection.reason: null, validity.reason: null, kappa.reason: null, adaptive.reason: null, severity.reason: null}
  - name: A constraint that is active gives a reason
    given: {projection.reason: null, validity.reason: null, kappa.reason: null, adaptive.reason: null, severity.reason: null}
    expect: {constraints.limit: ALLOW}
  - name: Each constraint gives a reason of its own
    expect:
      projection.reason: "null, projection_boundary, projection_unavailable, projection_invalid"
      validity.reason: "null, validity_uncertain, validity_failed, validity_critical"
      kappa.reason: "null, kappa_violation"
      adaptive.reason: "null, adaptive_instability"
      severity.reason: "null, mild_degradation, strong_violation, critical_violation"

  - name: Every layer agrees on ALLOW
    given: {confirmation.verdict: ALLOW}
    expect:
      execution_ir.can_execute: true
      execution_ir.requires_confirmation: false
      execution.action_mode: automatic
      dispatch.proceed: true
  - name: Every layer agrees on REQUIRE_CONFIRMATION
    given: {confirmation.verdict: REQUIRE_CONFIRMATION}
    expect:
      execution_ir.can_execute: false
      execution_ir.requires_confirmation: true
      execution.action_mode: supervised
      approval.verdict: REQUIRE_CONFIRMATION
  - name: Every layer agrees on ABSTAIN
    given: {confirmation.verdict: ABSTAIN}
    expect:
      execution_ir.can_execute: false
      execution_ir.requires_confirmation: false
      execution.action_mode: blocked
  - name: The IR allows only what the system does
    given: {gate_ir.verdict: ALLOW}
    expect: {confirmation.verdict: ALLOW}
  - name: The IR never hides a veto
    given: {gate_ir.verdict: not(ABSTAIN)}
    expect: {confirmation.verdict: not(ABSTAIN)}
  - name: The IR says REQUIRE_CONFIRMATION only where the system does
    given: {gate_ir.verdict: REQUIRE_CONFIRMATION}
    expect: {confirmation.verdict: REQUIRE_CONFIRMATION}
  - name: The IR says ABSTAIN only where the system does
    given: {gate_ir.verdict: ABSTAIN}
    expect: {confirmation.verdict: ABSTAIN}
  - name: The trace says ALLOW only where the system does
    given: {trace.final_verdict: ALLOW}
    expect: {confirmation.verdict: ALLOW}
  - name: The trace says REQUIRE_CONFIRMATION only where the system does
    given: {trace.final_verdict: REQUIRE_CONFIRMATION}
    expect: {confirmation.verdict: REQUIRE_CONFIRMATION}
  - name: The trace says ABSTAIN only where the system does
    given: {trace.final_verdict: ABSTAIN}
    expect: {confirmation.verdict: ABSTAIN}
  - name: The trace has ALLOW at the gate only where the gate does
    given: {trace.gate_verdict: ALLOW}
    expect: {gate.verdict: ALLOW}
  - name: The trace has REQUIRE_CONFIRMATION at the gate only where the gate does
    given: {trace.gate_verdict: REQUIRE_CONFIRMATION}
    expect: {gate.verdict: REQUIRE_CONFIRMATION}
  - name: The trace has ABSTAIN at the gate only where the gate does
    given: {trace.gate_verdict: ABSTAIN}
    expect: {gate.verdict: ABSTAIN}
  - name: The trace invents no recovery
    given: {trace.recovery_detected: true}
    expect: {trend.recovery_detected: true}
  - name: The trace hides no recovery
    given: {trace.recovery_detected: false}
    expect: {trend.recovery_detected: false}
  - name: A person never lifts a veto
    given: {confirmation.verdict: ABSTAIN}
    expect: {approval.verdict: ABSTAIN, approval.approved: false, dispatch.proceed: false}
  - name: Nothing that needs confirmation proceeds without approval
    given: {confirmation.verdict: REQUIRE_CONFIRMATION, approval.approved: false}
    expect: {dispatch.proceed: false}

  - name: More risk never allows more
    monotonic: {input: signals.risk, output: confirmation.verdict, never: rises}
  - name: Less validity never allows more
    monotonic: {input: signals.validity, output: confirmation.verdict, never: rises}
  - name: A worse projection never allows more
    monotonic: {input: signals.projection, output: confirmation.verdict, never: rises}
  - name: A worse violation never allows more
    monotonic: {input: signals.violation, output: confirmation.verdict, never: rises}
  - name: A kappa violation never allows more
    monotonic: {input: signals.kappa_violation, output: confirmation.verdict, never: rises}
  - name: Adaptive instability never allows more
    monotonic: {input: signals.adaptive_snapshot.is_unstable, output: confirmation.verdict, never: rises}
  - name: Rising instability never allows more
    monotonic: {input: signals.delta_w, output: confirmation.verdict, never: rises}
  - name: Rising risk never allows more
    monotonic: {input: signals.delta_risk, output: confirmation.verdict, never: rises}
  - name: More conflict never allows more
    monotonic: {input: signals.conflict_pressure, output: confirmation.verdict, never: rises}
  - name: A structural risk never allows more
    monotonic: {input: signals.structural_risk, output: confirmation.verdict, never: rises}
