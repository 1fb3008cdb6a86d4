id: gate
name: The stricter of the baseline and the constraints
version: "1"
hit_policy: PRIORITY
inputs:
  - {name: baseline, expression: baseline.verdict, type: string}
  - {name: limit, expression: constraints.limit, type: string}
outputs:
  - {name: verdict, type: string, values: {schema: ../schemas/gate_verdict.json}}
rules:
  - {when: {baseline: ABSTAIN}, then: {verdict: ABSTAIN}}
  - {when: {limit: ABSTAIN}, then: {verdict: ABSTAIN}}
  - {when: {baseline: REQUIRE_CONFIRMATION}, then: {verdict: REQUIRE_CONFIRMATION}}
  - {when: {limit: REQUIRE_CONFIRMATION}, then: {verdict: REQUIRE_CONFIRMATION}}
  - {when: {baseline: ALLOW, limit: ALLOW}, then: {verdict: ALLOW}}
