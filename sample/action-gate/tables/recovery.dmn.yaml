id: recovery
name: What a recovery may change
version: "1"
hit_policy: FIRST
inputs:
  - {name: recovering, expression: trend.recovery_detected, type: boolean}
  - {name: gate, expression: gate.verdict, type: string}
  - {name: limit, expression: constraints.limit, type: string}
  - {name: validity, expression: signals.validity, type: string}
outputs:
  - {name: verdict, type: string, values: {schema: ../schemas/gate_verdict.json}}
  - {name: reason, type: string, values: {schema: "../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - when: {recovering: false}
    then: {verdict: {expression: gate.verdict}}
    annotation: There is no recovery
  - when: {gate: ABSTAIN}
    then: {verdict: ABSTAIN, reason: recovery_vetoed}
    annotation: A recovery never lifts a veto
  - when: {validity: invalid}
    then: {verdict: REQUIRE_CONFIRMATION, reason: invalid_recovery}
    annotation: The recovery was not validly measured
  - when: {limit: REQUIRE_CONFIRMATION}
    then: {verdict: REQUIRE_CONFIRMATION, reason: uncertain_recovery}
    annotation: A constraint is still degraded
  - when: {gate: REQUIRE_CONFIRMATION}
    then: {verdict: ALLOW, reason: recovery_override}
    annotation: Only the risk was in the way, and it is falling
  - when: {gate: ALLOW}
    then: {verdict: ALLOW}
    annotation: There is nothing to lift
