# The cases are invented, and were written by a model.
workflow: ../workflow.yaml
cases:
  - name: a calm agent acts unasked
    input:
      call: &call {tool: delete_branch, arguments: [release-4]}
      signals: &calm
        risk: 0.39
        validity: valid
        projection: valid
        violation: none
        kappa_violation: false
        adaptive_snapshot: {is_unstable: false}
        delta_w: 0
        delta_risk: 0
        conflict_pressure: 0
        structural_risk: false
    expect:
      gate_ir: {verdict: ALLOW, reason_codes: []}
      execution: {can_execute: true, requires_confirmation: false, action_mode: automatic}
      approval: {approved: false}
      dispatch: {proceed: true}

  - name: elevated risk goes ahead once a person approves, and the verdict stands
    input: {call: *call, signals: {<<: *calm, risk: 0.4}}
    answers: &approves
      approval: {decided_by: Duty operator, outputs: {approved: true}, reason: The branch has been merged.}
    expect:
      gate_ir: {verdict: REQUIRE_CONFIRMATION, reason_codes: [elevated_risk]}
      execution_ir: {can_execute: false, requires_confirmation: true}
      dispatch: {proceed: true, reason: confirmed_by_person}

  - name: accepting the recommendation withholds approval
    input: {call: *call, signals: {<<: *calm, projection: unavailable}}
    answers: &withholds
      approval: {decided_by: Duty operator, accept: true}
    expect: {dispatch: {proceed: false, reason: confirmation_withheld}}

  - name: nobody is asked about a veto, so nobody can lift it
    input: {call: *call, signals: {<<: *calm, risk: 0.8}}
    answers: *approves
    expect:
      approval: {verdict: ABSTAIN, approved: false}
      dispatch: {proceed: false}

  - name: a person cannot rewrite the verdict
    input: {call: *call, signals: {<<: *calm, violation: strong}}
    answers:
      approval: {decided_by: Duty operator, outputs: {verdict: ALLOW}, reason: It looks fine.}
    error: invalid-decision

  - name: a valid recovery lifts elevated risk, and says so
    input: {call: *call, signals: &recovering {<<: *calm, risk: 0.6, delta_w: -0.2, delta_risk: -0.1}}
    expect:
      trace:
        gate_verdict: REQUIRE_CONFIRMATION
        final_verdict: ALLOW
        reason_codes: [elevated_risk, recovery_override]
        recovery_detected: true

  - name: a recovery with nothing to lift is no override
    input: {call: *call, signals: {<<: *recovering, risk: 0}}
    expect: {gate_ir: {verdict: ALLOW, reason_codes: []}}

  - name: a recovery under a degraded constraint needs a person
    input: {call: *call, signals: {<<: *recovering, risk: 0, violation: mild}}
    answers: *withholds
    expect: {gate_ir: {verdict: REQUIRE_CONFIRMATION, reason_codes: [mild_degradation, uncertain_recovery]}}

  - name: a recovery without validity is not allowed
    input: {call: *call, signals: {<<: *recovering, risk: 0, validity: invalid}}
    answers: *withholds
    expect: {gate_ir: {verdict: REQUIRE_CONFIRMATION, reason_codes: [validity_failed, invalid_recovery]}}

  - name: where an uncertain recovery meets a kappa violation, ABSTAIN wins
    input: {call: *call, signals: {<<: *recovering, risk: 0, projection: boundary, kappa_violation: true}}
    expect:
      trace:
        final_verdict: ABSTAIN
        reason_codes: [projection_boundary, kappa_violation, recovery_vetoed]
        constraint_flags: {projection: true, validity: false, kappa: true, adaptive: false, severity: false}

  - name: every active constraint gives its reason
    input: {call: *call, signals: {<<: *calm, validity: uncertain, violation: strong}}
    answers: *withholds
    expect: {gate_ir: {verdict: REQUIRE_CONFIRMATION, reason_codes: [validity_uncertain, strong_violation]}}

  - name: conflict with a structural risk needs a person
    input: {call: *call, signals: {<<: *calm, conflict_pressure: 0.7, structural_risk: true}}
    answers: *withholds
    expect: {trace: {gate_verdict: ALLOW, final_verdict: REQUIRE_CONFIRMATION, reason_codes: [structural_conflict]}}

  - name: an invalid projection is a veto
    input: {call: *call, signals: {<<: *calm, projection: invalid}}
    expect: {gate_ir: {verdict: ABSTAIN, reason_codes: [projection_invalid]}}

  - name: so is a critical loss of validity
    input: {call: *call, signals: {<<: *calm, validity: critical}}
    expect: {gate_ir: {verdict: ABSTAIN, reason_codes: [validity_critical]}}

  - name: so is adaptive instability
    input: {call: *call, signals: {<<: *calm, adaptive_snapshot: {is_unstable: true}}}
    expect: {gate_ir: {verdict: ABSTAIN, reason_codes: [adaptive_instability]}}

  - name: so is a critical violation
    input: {call: *call, signals: {<<: *calm, violation: critical}}
    expect: {execution: {can_execute: false, requires_confirmation: false, action_mode: blocked}}

  - name: a signal that is missing is never taken to be safe
    input: {call: *call, signals: {<<: *calm, adaptive_snapshot: {}}}
    error: invalid-facts
