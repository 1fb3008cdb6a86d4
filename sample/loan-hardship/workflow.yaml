name: loan_hardship
version: "1"
source: An invented lender's hardship policy
input_data:
  loan: {schema: schemas/loan.json}
  budget: {schema: schemas/budget.json}
  letter: {schema: schemas/text.json}
  document: {schema: schemas/text.json}
lifecycle:
  label: [loan.borrower, loan.reference]
nodes:
  # The three agents do not depend on each other, so they run at once.
  - id: hardship
    edge: {agent: agents/hardship.yaml, sees: [letter]}
    gate: {schema: schemas/hardship.json}
  - id: evidence
    edge: {agent: agents/evidence.yaml, sees: [letter, document]}
    gate: {schema: schemas/evidence.json}
  - id: vulnerability
    edge: {agent: agents/vulnerability.yaml, sees: [letter]}
    gate: {schema: schemas/vulnerability.json}

  - id: capacity
    decision: tables/capacity.dmn.yaml
    inputs: [loan, budget]
  - id: eligibility
    decision: tables/eligibility.dmn.yaml
    inputs: [loan, hardship, evidence]

  - id: outcome
    decision: tables/outcome.dmn.yaml
    hit_policy: PRIORITY
    inputs: [capacity, eligibility, vulnerability]
    requires_human: true
    decided_by: Hardship officer
    draft: {agent: agents/drafter.yaml}
    ai_may_draft: [reasons]
