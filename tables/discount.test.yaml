table: discount.dmn.yaml
cases:
  - name: a coupon replaces the gold discount
    input: {tier: gold, quantity: 10, unit_price: 50, coupon: WELCOME}
    expect: {percent: 15}
  - name: gold with a large basket
    input: {tier: gold, quantity: 10, unit_price: 50}
    expect: {percent: 12.5}
  - name: gold with a basket too small for the coupon
    input: {tier: gold, quantity: 1, unit_price: 19.99, coupon: WELCOME}
    expect: {percent: 7.5, free_delivery: true}
  - name: anyone with a large basket
    input: {tier: standard, quantity: 1, unit_price: 500}
    expect: {percent: 5, free_delivery: true}
  - name: silver from 100
    input: {tier: silver, quantity: 4, unit_price: 25}
    expect: {percent: 2.5, free_delivery: false}
  - name: silver below 100
    input: {tier: silver, quantity: 3, unit_price: 33.33}
    expect: {percent: 0}
    rule: default
