extends: ../workflow.yaml
name: allowance_next
constants: {taper: 0.25}
