# The households, and the answers in `edges` and `answers`, are invented and were written by a model.
workflow: ../workflow.yaml
cases:
  - name: with no pay stub, no model is called and nobody is asked
    input:
      pay_stub: null
      household: &home
        id: H1
        benefit_month: 2026-03-01
        state: AA
        shelter_cost: 0
        utilities: none
        homeless: false
        dependent_care: 0
        child_support_paid: 0
        assets: 0
        members:
          - &ana {name: Ana, birth_date: 1990-05-04, disabled: false, immigration: citizen, school: none,
                  work_hours: 0, disqualified: false, earned: 0, unearned: 0, medical: 0}
    expect: {wages: null, determination: {action: approve, benefit: 298}}

  - name: the last month of a fiscal year has that year's figures
    input: {pay_stub: null, household: {<<: *home, benefit_month: 2024-09-01}}
    expect: {determination: {benefit: 291}}
  - name: October has the next year's
    input: {pay_stub: null, household: {<<: *home, benefit_month: 2024-10-01}}
    expect: {determination: {benefit: 292}}
  - name: a month with no figures is refused
    input: {pay_stub: null, household: {<<: *home, benefit_month: 2026-10-01}}
    error: invalid-facts
  - name: a ninth person adds a flat amount # 1789 + 218
    input: {pay_stub: null, household: {<<: *home, members: [*ana, *ana, *ana, *ana, *ana, *ana, *ana, *ana, *ana]}}
    expect: {determination: {benefit: 2007}}

  - name: a weekly stub replaces the stated pay # 860 - 172 - 209 = 479, and 298 - 144 = 154
    input: &stub {pay_stub: {member: Ana, text: A pay stub.}, household: *home}
    edges: {reading: {gross_pay: 200, frequency: weekly}}
    answers: &confirmed {wages: {decided_by: Duty caseworker, accept: true, confirm: [monthly]}}
    expect: {wages: {monthly: 860}, budget: {net: 479}, determination: {benefit: 154}}
  - name: a stub for two weeks
    input: *stub
    edges: {reading: {gross_pay: 400, frequency: biweekly}}
    answers: *confirmed
    expect: {wages: {monthly: 860}}
  - name: a stub for half a month
    input: *stub
    edges: {reading: {gross_pay: 400, frequency: semimonthly}}
    answers: *confirmed
    expect: {wages: {monthly: 800}}
  - name: a stub for a month
    input: *stub
    edges: {reading: {gross_pay: 400, frequency: monthly}}
    answers: *confirmed
    expect: {wages: {monthly: 400}}
  - name: the caseworker reads a stub that the model could not
    input: *stub
    edges: {reading: {gross_pay: 0, frequency: unreadable}}
    answers: {wages: {decided_by: Duty caseworker, outputs: {monthly: 860}, reason: Read from the paper.}}
    expect: {determination: {benefit: 154}}
    rule: {wages: 5}

  - name: a student is left out, with their income
    input:
      pay_stub: null
      household: {<<: *home, members: [*ana, &student {<<: *ana, school: college, work_hours: 19, earned: 900}]}
    expect: {people: {status: [eligible, student]}, budget: {size: 1, gross: 0}}
  - name: a student with a child under six is not
    input: {pay_stub: null, household: {<<: *home, members: [*student, {<<: *ana, birth_date: 2020-03-02}]}}
    expect: {budget: {size: 2, gross: 900}}
  - name: a school pupil's pay does not count
    input:
      pay_stub: null
      household: {<<: *home, members: [*ana, {<<: *ana, birth_date: 2009-01-01, school: k12, earned: 500}]}
    expect: {budget: {size: 2, gross: 0}}
  - name: an ineligible noncitizen's income is prorated
    input: {pay_stub: null, household: {<<: *home, members: [*ana, {<<: *ana, immigration: ineligible, earned: 900}]}}
    expect: {budget: {size: 1, gross: 450}}
  - name: a disqualified member's counts in full
    input: {pay_stub: null, household: {<<: *home, members: [*ana, {<<: *ana, disqualified: true, earned: 900}]}}
    expect: {budget: {size: 1, gross: 900}}

  - name: the shelter deduction is capped # 1200 - 209 - 744
    input: {pay_stub: null, household: &rent {<<: *home, shelter_cost: 1400, members: [{<<: *ana, unearned: 1200}]}}
    expect: {budget: {net: 247}, determination: {benefit: 223}}
  - name: but not from the age of 60 # 991 - (1400 - 991 / 2), rounded
    input: {pay_stub: null, household: {<<: *rent, members: [{<<: *ana, birth_date: 1966-03-01, unearned: 1200}]}}
    expect: {budget: {net: 87}, determination: {benefit: 271}}
  - name: broad eligibility waives the net and asset tests, and one person gets the minimum
    input: {pay_stub: null, household: {<<: *home, state: BB, assets: 9000, members: [{<<: *ana, unearned: 2000}]}}
    expect: {determination: {action: approve, benefit: 24}}

  - name: nobody is eligible
    input: {pay_stub: null, household: {<<: *home, members: [*student]}}
    answers: &accepted {determination: {decided_by: Duty caseworker, accept: true}}
    expect: {reasons: {code: [no_eligible_member]}, determination: {action: deny, benefit: 0}}
  - name: a notice gives every reason, in dollars and cents
    input: {pay_stub: null, household: {<<: *home, assets: 4200.50, members: [{<<: *ana, unearned: 1696.10}]}}
    answers: *accepted
    expect:
      reasons:
        code: [gross_income, net_income, resources]
        text:
          - "Your gross income: $1696.10. The limit: $1696.00."
          - "Your net income: $1487.00. The limit: $1305.00."
          - "Your resources: $4200.50. The limit: $3000.00."
  - name: three people have no minimum # 785 - 30% of 2791 is below 0
    input: {pay_stub: null, household: {<<: *home, state: CC, members: [*ana, *ana, {<<: *ana, unearned: 3000}]}}
    answers: *accepted
    expect: {reasons: {code: [zero_benefit]}, determination: {action: deny}}

  - name: a denial waits for a caseworker
    input: &savings {pay_stub: null, household: {<<: *home, assets: 3000.01}}
    error: no-determination
  - name: who may approve instead
    input: *savings
    answers:
      determination: {decided_by: Duty caseworker, outputs: {action: approve, benefit: 298}, reason: A burial fund.}
    expect: {determination: {action: approve, benefit: 298}}
  - name: but not for more than the maximum
    input: *savings
    answers:
      determination: {decided_by: Duty caseworker, outputs: {action: approve, benefit: 99999}, reason: A slip.}
    error: invalid-decision
  - name: and may not pay on a denial
    input: *savings
    answers:
      determination: {decided_by: Duty caseworker, outputs: {action: deny, benefit: 50}, reason: A slip.}
    error: invalid-decision
