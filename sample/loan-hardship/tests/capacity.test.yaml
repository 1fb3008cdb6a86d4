table: ../tables/capacity.dmn.yaml
cases:
  - name: a surplus that just meets the repayment
    input:
      loan: &loan {repayment: 1000, days_in_arrears: 0, arrangements_last_year: 0}
      budget: {income: 3000, essential_spending: 2000}
    expect: {band: full, affordable: 1000}
  - name: one cent short
    input: {loan: *loan, budget: {income: 3000, essential_spending: 2000.01}}
    expect: {band: partial, affordable: 999.99}
  - name: exactly a quarter
    input: {loan: *loan, budget: {income: 3000, essential_spending: 2750}}
    expect: {band: partial, affordable: 250}
  - name: spending above income
    input: {loan: *loan, budget: {income: 1000, essential_spending: 2000}}
    expect: {band: none, affordable: 0}
