id: shipping
version: "2026-12"
hit_policy: UNIQUE
input_data: {order: {schema: schemas/order.json}}
inputs:
  - {name: weight, expression: order.grams / 1000, type: number}
  - {name: zone, expression: order.zone, type: string}
outputs:
  - {name: fee, type: number}
rules:
  - {when: {weight: "< 30", zone: home}, then: {fee: 4.50}, annotation: Flat rate at home}
  - {when: {weight: "< 30", zone: abroad}, then: {fee: 19}}
  - {when: {weight: ">= 30"}, then: {fee: {expression: weight * 0.80}}}
