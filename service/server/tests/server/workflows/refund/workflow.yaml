name: refund
version: "1"
input_data:
  order: {schema: order.json}
  letter: {schema: text.json}
  history: {schema: text.json}
nodes:
  - id: reading
    edge: {agent: reader.yaml, sees: [order, letter, history]}
    gate: {schema: reading.json}
  - id: tone
    edge: {agent: listener.yaml, sees: [order, letter]}
    gate: {schema: tone.json}
  - id: outcome
    decision: outcome.dmn.yaml
    inputs: [order, reading, tone]
    requires_human: {when: {action: refer}}
    decided_by: Duty manager
lifecycle:
  key: [order.id]
  outcomes:
    - {node: outcome, when: {action: decline}, then: withhold, reason: declined}
    - {node: outcome, when: {action: unknown}, then: abstain}
    - {node: outcome, when: {action: hold}, then: held, reason: with the lawyers}
