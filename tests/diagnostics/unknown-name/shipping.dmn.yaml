id: shipping
version: 1
input_data: {order: {schema: order.json}}
inputs:
  - {name: weight, expression: order.gram, type: number}
outputs:
  - {name: fee, type: number}
rules:
  - when: {wieght: "> 1"}
    then: {fee: 1}
