table: returns.dmn.yaml
cases:
  - name: day 30 is still a refund
    input: {delivered_on: 2026-01-01, requested_on: 2026-01-31, faulty: false}
    expect: {remedy: refund, send_by: 2026-02-14}
  - name: day 31 is too late to change one's mind
    input: {delivered_on: 2026-01-01, requested_on: 2026-02-01, faulty: false}
    expect: {remedy: none, send_by: null}
  - name: a fault on the last day of the warranty
    input: {delivered_on: 2026-01-31, requested_on: 2028-01-31, faulty: true}
    expect: {remedy: repair, send_by: 2028-02-29}
  - name: a fault on the day after
    input: {delivered_on: 2026-01-31, requested_on: 2028-02-01, faulty: true}
    expect: {remedy: none}
  - name: a request before delivery
    input: {delivered_on: 2026-01-02, requested_on: 2026-01-01, faulty: true}
    error: invalid-facts
