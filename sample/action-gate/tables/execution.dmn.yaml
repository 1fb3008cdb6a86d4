id: execution
name: What the system's verdict permits
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: verdict, expression: confirmation.verdict, type: string}
outputs:
  - {name: can_execute, type: boolean}
  - {name: requires_confirmation, type: boolean}
  - {name: action_mode, type: string, values: [blocked, supervised, automatic]}
rules:
  - {when: {verdict: ALLOW}, then: {can_execute: true, requires_confirmation: false, action_mode: automatic}}
  - {when: {verdict: REQUIRE_CONFIRMATION}, then: {can_execute: false, requires_confirmation: true, action_mode: supervised}}
  - {when: {verdict: ABSTAIN}, then: {can_execute: false, requires_confirmation: false, action_mode: blocked}}
