id: execution_ir
name: ExecutionIR
version: "1"
outputs:
  - {name: can_execute, type: boolean}
  - {name: requires_confirmation, type: boolean}
rules:
  - then:
      can_execute: {expression: execution.can_execute}
      requires_confirmation: {expression: execution.requires_confirmation}
