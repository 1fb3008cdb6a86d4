id: line
version: 1
hit_policy: FIRST
inputs:
  - {name: price, expression: line, type: number}
  - {name: share, expression: line / sum(order.lines), type: number}
  - {name: coupon, expression: order.coupon, type: string}
  - {name: is_staff, expression: 'contains(lower case(order.coupon), "staff")', type: boolean}
outputs: [{name: discount, type: number}, {name: label, type: string}]
rules:
  - {when: {price: "< 0"}, then: {discount: 0, label: {expression: order.coupon}}}
  - {when: {coupon: '"SALE"', price: "> 10"}, then: {discount: 1, label: sale}}
default: {discount: 0, label: none}
