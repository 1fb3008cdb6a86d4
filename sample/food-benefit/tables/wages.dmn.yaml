id: wages
version: 1
source: 7 CFR 273.10(c)(2)
outputs: [{name: monthly, range: "[0..1000000]", from_model: true}]
rules:
  - {when: {reading.frequency: weekly}, then: {monthly: {expression: reading.gross_pay * 4.3}}}
  - {when: {reading.frequency: biweekly}, then: {monthly: {expression: reading.gross_pay * 2.15}}}
  - {when: {reading.frequency: semimonthly}, then: {monthly: {expression: reading.gross_pay * 2}}}
  - {when: {reading.frequency: monthly}, then: {monthly: {expression: reading.gross_pay}}}
  - {when: {reading.frequency: unreadable}, then: {monthly: 0}}
