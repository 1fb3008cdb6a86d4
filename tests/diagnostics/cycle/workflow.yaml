name: billing
version: 1
nodes:
  - {id: fee, decision: fee.dmn.yaml, inputs: [tax]}
  - {id: tax, decision: tax.dmn.yaml, inputs: [fee]}
