name: food_benefit
version: FY2026
uses: [figures.lib.yaml]
input_data: {household: {schema: schemas/household.json}, pay_stub: {schema: schemas/pay_stub.json}}
as_of: {expression: household.benefit_month, range: "[2023-10-01..2026-10-01)"}
results: [determination, reasons.code]
lifecycle:
  label: [household.id, household.benefit_month]
nodes:
  - id: reading
    only_if: pay_stub != null
    edge: {agent: agents/reader.yaml, sees: [pay_stub]}
    gate: {schema: schemas/reading.json}
  - id: wages
    only_if: reading != null
    decision: tables/wages.dmn.yaml
    inputs: [reading]
    requires_human: true
    decided_by: Caseworker
  - id: people
    decision: tables/person.dmn.yaml
    inputs: [household, pay_stub, wages]
    for_each: {member: household.members}
  - {id: state, decision: tables/state.dmn.yaml, inputs: [household]}
  - {id: budget, decision: tables/budget.dmn.yaml, inputs: [household, people, state]}
  - {id: reasons, decision: tables/reasons.dmn.yaml, inputs: [household, people, state, budget]}
  - id: determination
    decision: tables/determination.dmn.yaml
    inputs: [reasons, budget]
    requires_human: {when: {action: deny}}
    decided_by: Caseworker
invariants:
  - {name: A denial pays nothing, given: determination.action = "deny", expect: determination.benefit = 0}
  - {name: A denial has a reason, given: determination.action = "deny", expect: count(reasons.code) > 0}
  - {name: Nobody gets more than the maximum, expect: determination.benefit <= budget.maximum}
  - name: One or two people get the minimum benefit
    given: determination.action = "approve" and budget.size in [1..2]
    expect: determination.benefit >= minimum_benefit
  - {name: An approval pays something, given: determination.action = "approve", expect: determination.benefit > 0}
  - {name: Net income is never negative, expect: budget.net >= 0}
  - {name: No eligible member means a denial, given: budget.size = 0, expect: determination.action = "deny"}
  - {name: No income gets the maximum, given: budget.gross = 0, expect: budget.allotment = budget.maximum}
  - name: More rent never lowers the benefit
    monotonic: {input: household.shelter_cost, output: determination.benefit, never: falls}
  - name: The elderly are never denied for gross income
    given: budget.special
    expect: not(list contains(reasons.code, "gross_income"))
  - name: Earning more never raises the allotment
    monotonic: {input: household.members.earned, output: budget.allotment, never: rises}
