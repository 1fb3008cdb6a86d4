name: motor
version: "2027"
uses: [rates.lib.yaml]
input_data:
  quote: {schema: schemas/quote.json}
  vehicle: {schema: schemas/vehicle.json}
  drivers: {schema: schemas/drivers.json}
as_of: {expression: quote.cover_start, range: ">= 2011-01-04"}
lifecycle:
  label: [quote.postcode, quote.cover_start]
nodes:
  - {id: profile, decision: tables/profile.dmn.yaml, inputs: [quote, drivers], for_each: {driver: drivers}}
  - {id: risk, decision: tables/risk.dmn.yaml, inputs: [profile], for_each: {driver: profile}}
  - {id: car, decision: tables/vehicle_groups.dmn.yaml, inputs: [vehicle]}
  - {id: area, decision: tables/area.dmn.yaml, inputs: [quote]}
  - {id: eligibility, decision: tables/eligibility.dmn.yaml, inputs: [quote, vehicle, profile, car, area]}
  - {id: base, decision: tables/base.dmn.yaml, inputs: [quote, car], only_if: car.group != null}
  - {id: discounts, decision: tables/discounts.dmn.yaml, inputs: [quote]}
  - id: price
    decision: tables/price.dmn.yaml
    inputs: [base, area, risk, drivers, discounts]
    only_if: base != null and area.factor != null
  - id: underwriting
    decision: tables/underwriting.dmn.yaml
    inputs: [eligibility, vehicle, price]
    requires_human: {when: {outcome: refer}}
    decided_by: Underwriter
    may_override: [outcome]
results: [price, underwriting]
invariants:
  - {name: No premium is below the minimum, given: price != null, expect: price.premium >= min_premium}
  - name: Hire and reward is declined
    given: quote.use = "hire_reward"
    expect: underwriting.outcome = "decline"
