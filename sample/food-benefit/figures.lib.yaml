source: Illustrative figures, not checked against the published ones
constants:
  maximum_allotment: # for 1 to 8 people
    source: 7 CFR 273.10(e)(4)
    from:
      2023-10-01: [291, 535, 766, 973, 1155, 1386, 1532, 1751]
      2024-10-01: [292, 536, 768, 975, 1158, 1390, 1536, 1756]
      2025-10-01: [298, 546, 785, 994, 1183, 1421, 1571, 1789]
  standard_deduction: # for 1 to 5 people, then 6 or more
    source: 7 CFR 273.9(d)(1)
    from:
      2023-10-01: [198, 198, 198, 208, 244, 279]
      2024-10-01: [204, 204, 204, 217, 254, 291]
      2025-10-01: [209, 209, 209, 223, 261, 299]
  further_allotment: {source: 7 CFR 273.10(e)(4), from: {2023-10-01: 219, 2024-10-01: 220, 2025-10-01: 218}}
  minimum_benefit: {source: 7 CFR 273.10(e)(2)(ii), from: {2023-10-01: 23, 2025-10-01: 24}}
  poverty_first: {source: 7 CFR 273.9(a), from: {2023-10-01: 14580, 2024-10-01: 15060, 2025-10-01: 15650}}
  poverty_further: {source: 7 CFR 273.9(a), from: {2023-10-01: 5140, 2024-10-01: 5380, 2025-10-01: 5500}}
  shelter_cap: {source: 7 CFR 273.9(d)(6)(ii), from: {2023-10-01: 672, 2024-10-01: 712, 2025-10-01: 744}}
  homeless_deduction: {source: 7 CFR 273.9(d)(6)(i), from: {2023-10-01: 179.66, 2024-10-01: 190.30, 2025-10-01: 198.99}}
  asset_limit: {source: 7 CFR 273.8(b), from: {2023-10-01: 2750, 2024-10-01: 3000}}
  special_asset_limit: {source: 7 CFR 273.8(b), from: {2023-10-01: 4250, 2024-10-01: 4500}}
functions:
  age_on:
    parameters: {born: date, day: date}
    expression: years and months duration(born, day).years
  income_limit: # a month's share of the poverty line; each person past the eighth is rounded apart
    parameters: {people: integer, percent: number}
    expression: ceiling((poverty_first + poverty_further * (min(people, 8) - 1)) * percent / 1200)
      + max(people - 8, 0) * ceiling(poverty_further * percent / 1200)
  counted: # an ineligible noncitizen's income is shared out, and only the eligible members' shares count
    parameters: {income: number, status: string, eligible: integer, sharing: integer}
    expression: if status = "noncitizen" then round half up(income * eligible / sharing, 2) else income
  over:
    parameters: {what: string, amount: number, limit: number}
    expression: '"Your " + what + ": $" + format number(amount, 2) + ". The limit: $" + format number(limit, 2) + "."'
