id: reasons
version: 1
uses: [../figures.lib.yaml]
hit_policy: RULE ORDER
let:
  sanctioned: list contains(people.status, "disqualified")
  gross_limit: income_limit(budget.size, if sanctioned then 130 else state.percent)
  net_limit: income_limit(budget.size, 100)
  resource_limit: if budget.special then special_asset_limit else asset_limit
  categorical: state.categorical and not(sanctioned) and budget.gross <= gross_limit
outputs: [{name: code, values: [no_eligible_member, gross_income, net_income, resources, zero_benefit]}, citation, text]
rules:
  - when: {budget.size: 0}
    then: {code: no_eligible_member, citation: 7 CFR 273.1, text: Nobody in your household is eligible.}
  - when: {budget.size: "> 0", budget.special: false, budget.gross: "> gross_limit"}
    then: {code: gross_income, citation: 7 CFR 273.9(a)(1),
           text: {expression: 'over("gross income", budget.gross, gross_limit)'}}
  - when: {budget.size: "> 0", categorical: false, budget.net: "> net_limit"}
    then: {code: net_income, citation: 7 CFR 273.9(a)(2),
           text: {expression: 'over("net income", budget.net, net_limit)'}}
  - when: {budget.size: "> 0", categorical: false, household.assets: "> resource_limit"}
    then: {code: resources, citation: 7 CFR 273.8(b),
           text: {expression: 'over("resources", household.assets, resource_limit)'}}
  - when: {budget.size: ">= 3", budget.allotment: 0}
    then: {code: zero_benefit, citation: 7 CFR 273.10(e)(2)(iii), text: Your income is too high for any benefit.}
