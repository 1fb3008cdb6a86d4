name: checkout
version: 1
input_data: {order: {schema: schemas/order.json}}
nodes:
  - {id: discount, decision: discount.dmn.yaml, inputs: [order], only_if: order.coupon = null}
