id: confirmation
name: The system's final verdict
version: "1"
hit_policy: FIRST
inputs:
  - {name: so_far, expression: recovery.verdict, type: string}
  - {name: pressure, expression: signals.conflict_pressure, type: number}
  - {name: structural, expression: signals.structural_risk, type: boolean}
outputs:
  - {name: verdict, type: string, values: {schema: ../schemas/gate_verdict.json}}
  - {name: reason, type: string, values: {schema: "../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - when: {so_far: ALLOW, pressure: ">= 0.7", structural: true}
    then: {verdict: REQUIRE_CONFIRMATION, reason: structural_conflict}
    annotation: High conflict and a structural risk need a person
default: {verdict: {expression: recovery.verdict}}
