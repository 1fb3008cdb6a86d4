# One missed requirement, from the prior state to the next. Read README.md first.
name: tcf_compliance
version: "1"
source: Social Security Guide 3.11.13.20 and 3.11.15
input_data:
  prior: {schema: schemas/prior.json}
  event: {schema: schemas/event.json}
  statement: {schema: schemas/statement.json}
lifecycle:
  label: [event.job_seeker, event.reference]
nodes:
  # The model classifies the person's words. It is not shown their history.
  - id: excuse
    source: Reasonable Excuse Determination 2018, s5 and s6
    edge: {agent: agents/excuse.yaml, sees: [event, statement]}
    gate: {schema: schemas/excuse.json}

  - id: demerits
    decision: tables/demerit.dmn.yaml
    inputs: [prior, event]
    for_each: {demerit: prior.demerits}

  - id: zone
    decision: tables/zone.dmn.yaml
    hit_policy: UNIQUE
    inputs: [prior, demerits]

  # What is at stake if there is no excuse. No answer from a model reaches it.
  - id: penalty
    decision: tables/penalty.dmn.yaml
    hit_policy: FIRST
    inputs: [zone, event]

  - id: delegate
    decision: tables/delegate.dmn.yaml
    inputs: [excuse, event, zone, penalty]
    requires_human: true
    decided_by: Delegate
    may_override: [finding]

  - id: next_state
    decision: tables/next_state.dmn.yaml
    inputs: [delegate, zone, penalty]
