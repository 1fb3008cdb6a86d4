source: The price list
constants:
  flat: 5
  threshold:
    from: {2026-01-01: 100, 2027-07-01: 150}
  gold_rate:
    from:
      2026-01-01: 0.10
      2027-07-01: {value: 0.12, source: The board's decision of March 2027}
functions:
  cents:
    parameters: {amount: number}
    expression: round half up(amount, 2)
