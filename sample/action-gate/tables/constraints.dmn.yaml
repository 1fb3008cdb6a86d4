id: constraints
name: The strictest limit of all the constraints
version: "1"
hit_policy: PRIORITY
inputs:
  - {name: projection, expression: projection.limit, type: string}
  - {name: validity, expression: validity.limit, type: string}
  - {name: kappa, expression: kappa.limit, type: string}
  - {name: adaptive, expression: adaptive.limit, type: string}
  - {name: severity, expression: severity.limit, type: string}
outputs:
  - {name: limit, type: string, values: {schema: ../schemas/gate_verdict.json}}
rules:
  - {when: {projection: ABSTAIN}, then: {limit: ABSTAIN}}
  - {when: {validity: ABSTAIN}, then: {limit: ABSTAIN}}
  - {when: {kappa: not(ALLOW)}, then: {limit: ABSTAIN}}
  - {when: {adaptive: not(ALLOW)}, then: {limit: ABSTAIN}}
  - {when: {severity: ABSTAIN}, then: {limit: ABSTAIN}}
  - {when: {projection: REQUIRE_CONFIRMATION}, then: {limit: REQUIRE_CONFIRMATION}}
  - {when: {validity: REQUIRE_CONFIRMATION}, then: {limit: REQUIRE_CONFIRMATION}}
  - {when: {severity: REQUIRE_CONFIRMATION}, then: {limit: REQUIRE_CONFIRMATION}}
  - {when: {projection: ALLOW, validity: ALLOW, kappa: ALLOW, adaptive: ALLOW, severity: ALLOW}, then: {limit: ALLOW}}
