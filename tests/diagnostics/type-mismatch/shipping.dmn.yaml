id: shipping
version: 1
inputs:
  - {name: weight, type: number, range: ">= 0"}
  - {name: tip, type: number, optional: true}
  - {name: paid, expression: weight + tip, type: number}
  - {name: due, expression: date("2027-01-01") + 30, type: date}
outputs:
  - {name: fee, type: number}
rules:
  - when: {weight: '"heavy"'}
    then: {fee: 1}
