table: affordability.dmn.yaml
cases:
  - name: 35% of income with a good score
    input:
      application: &sound
        {net_income: 4000, existing_repayments: 400, new_repayment: 1000, employment: permanent, credit_score: 660}
    expect: {decision: approve}
  - name: one cent more
    input: {application: {<<: *sound, new_repayment: 1000.01}}
    expect: {decision: refer, reason: stretched}
  - name: a thin credit file
    input: {application: {<<: *sound, credit_score: null}}
    expect: {decision: refer, reason: weak or thin credit file}
  - name: a referral outranks an approval
    input: {application: {<<: *sound, employment: self-employed}}
    expect: {decision: refer, reason: income needs evidence}
  - name: no income is a decline, not a division by zero
    input: {application: {<<: *sound, net_income: 0}}
    expect: {decision: decline, reason: unaffordable}
  - name: a poor score
    input: {application: {<<: *sound, credit_score: 579}}
    expect: {decision: decline, reason: poor credit history}
