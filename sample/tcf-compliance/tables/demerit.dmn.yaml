id: demerit
name: Whether one demerit still counts
version: "1"
hit_policy: UNIQUE
inputs:
  - name: days_left
    type: days
    expression: >
      demerit.incurred_on + duration("P6M") + demerit.inactive_days * duration("P1D") - event.occurred_on
outputs:
  - {name: points, type: integer}
rules:
  - when: {days_left: "> 0"}
    then: {points: 1}
    annotation: A demerit lasts six months, extended by any days off payment
  - when: {days_left: "<= 0"}
    then: {points: 0}
    annotation: Expired
