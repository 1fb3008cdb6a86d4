id: baseline
name: The verdict from risk alone
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: risk, expression: signals.risk, type: number}
outputs:
  - {name: verdict, type: string, values: {schema: ../schemas/gate_verdict.json}}
  - {name: reason, type: string, values: {schema: "../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - {when: {risk: "< 0.4"}, then: {verdict: ALLOW}}
  - {when: {risk: "[0.4..0.8)"}, then: {verdict: REQUIRE_CONFIRMATION, reason: elevated_risk}}
  - {when: {risk: ">= 0.8"}, then: {verdict: ABSTAIN, reason: excessive_risk}}
