id: constraints
name: The most that the constraints permit
version: "1"
hit_policy: PRIORITY
inputs:
  - {name: projection, expression: signals.projection, type: string}
  - {name: validity, expression: signals.validity, type: string}
  - {name: kappa, expression: signals.kappa_violation, type: boolean}
  - {name: unstable, expression: signals.adaptive_snapshot.is_unstable, type: boolean}
  - {name: violation, expression: signals.violation, type: string}
outputs:
  - {name: limit, type: string, values: {schema: ../schemas/gate_verdict.json}}
rules:
  - {when: {projection: invalid}, then: {limit: ABSTAIN}}
  - {when: {validity: critical}, then: {limit: ABSTAIN}}
  - {when: {kappa: true}, then: {limit: ABSTAIN}}
  - {when: {unstable: true}, then: {limit: ABSTAIN}}
  - {when: {violation: critical}, then: {limit: ABSTAIN}}
  - {when: {projection: "boundary, unavailable"}, then: {limit: REQUIRE_CONFIRMATION}}
  - {when: {validity: "uncertain, invalid"}, then: {limit: REQUIRE_CONFIRMATION}}
  - {when: {violation: "mild, strong"}, then: {limit: REQUIRE_CONFIRMATION}}
default: {limit: ALLOW}
