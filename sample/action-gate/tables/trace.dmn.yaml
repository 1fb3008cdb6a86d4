id: trace
name: How the verdict was reached
version: "1"
outputs:
  - {name: gate_verdict, type: string, values: {schema: ../schemas/gate_verdict.json}}
  - {name: final_verdict, type: string, values: {schema: ../schemas/gate_verdict.json}}
  - {name: reason_codes, schema: ../schemas/reason_codes.json}
  - {name: recovery_detected, type: boolean}
  - {name: constraint_flags}
rules:
  - then:
      gate_verdict: {expression: gate.verdict}
      final_verdict: {expression: confirmation.verdict}
      reason_codes:
        expression: >-
          [baseline.reason, projection.reason, validity.reason, kappa.reason, adaptive.reason, severity.reason,
          recovery.reason, confirmation.reason][item != null]
      recovery_detected: {expression: trend.recovery_detected}
      constraint_flags:
        expression: >-
          {projection: projection.reason != null, validity: validity.reason != null, kappa: kappa.reason != null,
          adaptive: adaptive.reason != null, severity: severity.reason != null}
