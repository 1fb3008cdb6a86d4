id: capacity
name: How much of the repayment the household can meet
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: cover, expression: (budget.income - budget.essential_spending) / loan.repayment, type: number}
outputs:
  - {name: band, type: string, values: [none, partial, full]}
  - {name: affordable, type: number, range: ">= 0"}
rules:
  - when: {cover: ">= 1"}
    then: {band: full, affordable: {expression: loan.repayment}}
    annotation: The budget covers the whole repayment
  - when: {cover: "[0.25..1)"}
    then: {band: partial, affordable: {expression: budget.income - budget.essential_spending}}
    annotation: The budget covers at least a quarter of it
  - when: {cover: "< 0.25"}
    then: {band: none, affordable: 0}
    annotation: The budget covers less than a quarter of it
