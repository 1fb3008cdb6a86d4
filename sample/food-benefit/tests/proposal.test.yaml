# The household is invented, and was written by a model.
workflow: ../proposal.workflow.yaml
cases:
  - name: the higher cap lets more rent count # 1200 - 209 - 900 = 91, and 298 - 28 = 270
    input:
      pay_stub: null
      household:
        {id: H1, benefit_month: 2026-03-01, state: AA, shelter_cost: 1400, utilities: none, homeless: false,
         dependent_care: 0, child_support_paid: 0, assets: 0,
         members: [{name: Ana, birth_date: 1990-05-04, disabled: false, immigration: citizen, school: none,
                    work_hours: 0, disqualified: false, earned: 0, unearned: 1200, medical: 0}]}
    expect: {budget: {net: 91}, determination: {benefit: 270}}
