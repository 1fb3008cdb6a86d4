id: reasons
version: 1
uses: [../figures.lib.yaml]
hit_policy: RULE ORDER
let:
  size: budget.size
  special: budget.special
  sanctioned: list contains(people.status, "disqualified")
  gross_limit: income_limit(size, if sanctioned then 130 else state.gross_percent)
  net_limit: income_limit(size, 100)
  resource_limit: if special then special_asset_limit else asset_limit
  categorical: state.broad_eligibility and not(sanctioned) and budget.gross <= gross_limit
  gross: budget.gross
  net: budget.net
  assets: household.assets
  allotment: budget.allotment
outputs:
  - {name: code, type: string, values: [no_eligible_member, gross_income, net_income, resources, zero_benefit]}
  - {name: citation, type: string}
  - {name: text, type: string}
rules:
  - when: {size: 0}
    then: {code: no_eligible_member, citation: 7 CFR 273.1, text: Nobody in your household is eligible.}
  - when: {size: "> 0", special: false, gross: "> gross_limit"}
    then:
      code: gross_income
      citation: 7 CFR 273.9(a)(1)
      text: {expression: 'over("gross income", gross, gross_limit)'}
  - when: {size: "> 0", categorical: false, net: "> net_limit"}
    then: {code: net_income, citation: 7 CFR 273.9(a)(2), text: {expression: 'over("net income", net, net_limit)'}}
  - when: {size: "> 0", categorical: false, assets: "> resource_limit"}
    then: {code: resources, citation: 7 CFR 273.8(b), text: {expression: 'over("resources", assets, resource_limit)'}}
  - when: {size: ">= 3", allotment: 0}
    then: {code: zero_benefit, citation: 7 CFR 273.10(e)(2)(iii), text: Your income is too high for any benefit.}
