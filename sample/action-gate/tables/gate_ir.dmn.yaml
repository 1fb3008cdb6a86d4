id: gate_ir
name: CognitiveGateIR
version: "1"
outputs:
  - {name: verdict, type: string, values: {schema: ../schemas/gate_verdict.json}}
  - {name: reason_codes, schema: ../schemas/reason_codes.json}
rules:
  - then:
      verdict: {expression: confirmation.verdict}
      reason_codes: {expression: trace.reason_codes}
