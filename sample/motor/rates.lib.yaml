source: Rating manual, 2027 (invented)
constants:
  lookback: {value: P5Y, source: Section 2.1}
  discount_cap: {value: 0.60, source: Section 5.2}
  admin_fee: {value: 25, source: Section 6.1}
  min_premium: {value: 180, source: Section 6.2}
  ipt_rate:
    source: Finance Act 1994 s.51 (Insurance Premium Tax, standard rate)
    from: {2011-01-04: 0.06, 2015-11-01: 0.095, 2016-10-01: 0.10, 2017-06-01: 0.12}
functions:
  whole_years:
    parameters: {since: date, until: date}
    expression: years and months duration(since, until).years
  recent:
    parameters: {events: list, until: date}
    expression: events[item.on > until - lookback]
