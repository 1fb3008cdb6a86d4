id: trend
name: Whether the agent is recovering
version: "1"
hit_policy: FIRST
inputs:
  - {name: delta_w, expression: signals.delta_w, type: number}
  - {name: delta_risk, expression: signals.delta_risk, type: number}
outputs:
  - {name: recovery_detected, type: boolean}
rules:
  - when: {delta_w: "< 0", delta_risk: "< 0"}
    then: {recovery_detected: true}
    annotation: Instability and risk are both falling
default: {recovery_detected: false}
