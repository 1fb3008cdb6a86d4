id: shipping
version: 1
allow: [unreviewed]
inputs:
  - {name: weight, type: float}
  - {name: day, type: date}
  - {name: size, type: number, range: "[5..1]", optional: yes}
outputs:
  - {name: fee, type: number}
rules:
  - when: {day: "< 2025-04-31"}
    then: {fee: "4,50"}
