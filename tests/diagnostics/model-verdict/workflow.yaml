name: expenses
version: 1
input_data:
  scan: {schema: scan.json}
nodes:
  - id: receipt
    edge: {agent: agent.yaml}
    gate: {schema: receipt.json}
  - {id: refund, decision: refund.dmn.yaml, inputs: [receipt]}
