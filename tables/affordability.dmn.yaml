id: affordability
name: Loan affordability
version: "4"
source: An invented lending policy
hit_policy: PRIORITY
total: true
input_data:
  application: {schema: schemas/application.json}
inputs:
  - name: debt_share
    type: number
    expression: >
      if application.net_income = 0 then 1
      else (application.existing_repayments + application.new_repayment) / application.net_income
  - {name: score, expression: application.credit_score, type: integer}
  - {name: employment, expression: application.employment, type: string}
outputs:
  - {name: decision, type: string, values: [decline, refer, approve]}
  - {name: reason, type: string}
rules:
  - when: {debt_share: "<= 0.35", score: ">= 660"}
    then: {decision: approve, reason: affordable}
  - when: {debt_share: "(0.35..0.45]"}
    then: {decision: refer, reason: stretched}
    annotation: An underwriter looks at the household's spending
  - when: {score: "[580..659], null"}
    then: {decision: refer, reason: weak or thin credit file}
  - when: {employment: "self-employed, none"}
    then: {decision: refer, reason: income needs evidence}
  - when: {debt_share: "> 0.45"}
    then: {decision: decline, reason: unaffordable}
    annotation: Repayments may take at most 45% of net income
  - when: {score: "< 580"}
    then: {decision: decline, reason: poor credit history}
