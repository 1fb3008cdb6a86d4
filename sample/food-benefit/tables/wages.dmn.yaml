id: wages
version: 1
source: 7 CFR 273.10(c)(2)
inputs:
  - {name: frequency, expression: reading.frequency}
outputs:
  - {name: monthly, type: number, range: "[0..1000000]", from_model: true}
rules:
  - {when: {frequency: weekly}, then: {monthly: {expression: reading.gross_pay * 4.3}}}
  - {when: {frequency: biweekly}, then: {monthly: {expression: reading.gross_pay * 2.15}}}
  - {when: {frequency: semimonthly}, then: {monthly: {expression: reading.gross_pay * 2}}}
  - {when: {frequency: monthly}, then: {monthly: {expression: reading.gross_pay}}}
  - {when: {frequency: unreadable}, then: {monthly: 0}}
