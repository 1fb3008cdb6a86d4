id: budget
version: 1
source: 7 CFR 273.9(d), 273.10(e), 273.11(c)
uses: [../figures.lib.yaml]
let:
  size: count(people[status = "eligible"])
  sharing: count(people[status != "student"])
  special: some p in people satisfies p.status = "eligible" and p.special
  earned: sum(for p in people return counted(p.earned, p.status, size, sharing))
  unearned: sum(for p in people return counted(p.unearned, p.status, size, sharing))
  gross: earned + unearned
  medical_costs: sum(people[status = "eligible" and item.special].medical)
  medical: if medical_costs > 35 then max(medical_costs - 35, state.medical) else 0
  standard: standard_deduction[min(max(size, 1), 6)]
  deductions: earned * 0.2 + standard + medical + household.dependent_care + household.child_support_paid
  adjusted: max(0, gross - deductions)
  utilities: if household.utilities = "heating" then state.heating
    else if household.utilities = "limited" then state.limited else 0
  excess_shelter: max(0, household.shelter_cost + utilities - adjusted / 2)
  least_shelter: if household.homeless and household.shelter_cost > 0 then homeless_deduction else 0
  shelter: max(least_shelter, if special then excess_shelter else min(excess_shelter, shelter_cap))
  net: round half up(max(0, adjusted - shelter), 0)
  maximum: if size = 0 then 0 else maximum_allotment[min(max(size, 1), 8)] + max(size - 8, 0) * further_allotment
  allotment: max(maximum - ceiling(net * 0.3), if size in [1..2] then minimum_benefit else 0)
outputs: [size, special, gross, net, maximum, allotment]
