name: reviewed
version: "1"
input_data:
  complaint: {schema: complaint.json}
nodes:
  - id: reading
    edge: {agent: agents/reader.yaml}
    gate: {schema: reading.json}
    work_unit:
      question: Does the complaint describe this fault?
      minimum_reviews: 2
      maximum_reviews: 3
      minimum_confidence: 0.9
      reviewer_competency_names: [checking]
      producer_competency_names: [reading]
  - id: outcome
    decision: outcome.dmn.yaml
    inputs: [reading, reading_review]
    requires_human: {when: {action: refer}}
