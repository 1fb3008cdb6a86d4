id: shipping
version: 1
input_data: {order: {schema: order.json}}
inputs:
  - {name: grams, expression: order.grams, type: integer}
outputs:
  - {name: fee, type: number}
rules:
  - {when: {grams: "< 500"}, then: {fee: 1}}
  - {when: {grams: "> 500"}, then: {fee: 2}}
