id: returns
name: Returns and warranty
version: "2"
source: An invented returns policy
hit_policy: UNIQUE
inputs:
  - {name: age, expression: requested_on - delivered_on, type: days, range: ">= 0"}
  - {name: under_warranty, expression: requested_on <= delivered_on + duration("P2Y"), type: boolean}
  - {name: faulty, type: boolean}
outputs:
  - {name: remedy, type: string, values: [refund, repair, none]}
  - {name: send_by, type: date, optional: true}
rules:
  - when: {age: "<= 30"}
    then: {remedy: refund, send_by: {expression: requested_on + duration("P14D")}}
    annotation: Anything can go back within 30 days
  - when: {age: ">= 31", faulty: true, under_warranty: true}
    then: {remedy: repair, send_by: {expression: requested_on + duration("P1M")}}
  - when: {age: ">= 31", faulty: true, under_warranty: false}
    then: {remedy: none}
  - when: {age: ">= 31", faulty: false}
    then: {remedy: none}
