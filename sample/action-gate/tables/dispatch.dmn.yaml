id: dispatch
name: Whether the runtime may make the call
version: "1"
hit_policy: FIRST
inputs:
  - {name: can_execute, expression: execution.can_execute, type: boolean}
  - {name: requires_confirmation, expression: execution.requires_confirmation, type: boolean}
  - {name: approved, expression: approval.approved, type: boolean}
outputs:
  - {name: proceed, type: boolean}
  - {name: reason, type: string, values: {schema: "../schemas/reason_codes.json#/items"}, optional: true}
rules:
  - {when: {can_execute: true}, then: {proceed: true}}
  - {when: {requires_confirmation: true, approved: true}, then: {proceed: true, reason: confirmed_by_person}}
  - {when: {requires_confirmation: true}, then: {proceed: false, reason: confirmation_withheld}}
default: {proceed: false}
invariants:
  - name: What a person lets through says so
    given: {can_execute: false, proceed: true}
    expect: {approved: true, requires_confirmation: true, reason: confirmed_by_person}
