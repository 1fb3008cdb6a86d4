name: refunds
version: 1
nodes:
  - {id: reading, edge: {agent: agent.yaml}, gate: {schema: reading.json}}
  - {id: eligibility, decision: eligibility.dmn.yaml, inputs: [reading]}
  - id: outcome
    decision: outcome.dmn.yaml
    inputs: [eligibility]
    requires_human: true
    draft: {agent: agent.yaml}
    ai_may_draft: reasons
