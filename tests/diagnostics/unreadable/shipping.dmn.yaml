id: shipping
version: 1
input_data: {order: {schema: .}}
inputs:
  - {name: weight, expression: order.grams, type: number}
outputs:
  - {name: fee, type: number}
rules:
  - {when: {weight: "-"}, then: {fee: 1}}
