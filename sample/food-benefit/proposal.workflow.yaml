extends: workflow.yaml
name: food_benefit_proposal
version: draft
source: An invented proposal for fiscal year 2027
constants: {minimum_benefit: 30, shelter_cap: 900}
