id: discount
name: Volume and loyalty pricing
version: 2026-12-01.2
hit_policy: FIRST
inputs:
  - {name: tier, type: string, values: [gold, silver, standard]}
  - {name: basket, expression: quantity * unit_price, type: number, range: ">= 0"}
  - {name: coupon, type: string, optional: true}
outputs:
  - {name: percent, type: number, range: "[0..100]"}
  - {name: free_delivery, type: boolean}
rules:
  - when: {coupon: '"WELCOME"', basket: ">= 20"}
    then: {percent: 15, free_delivery: true}
    annotation: A coupon replaces every other discount
  - when: {tier: gold, basket: ">= 500"}
    then: {percent: 12.5, free_delivery: true}
  - when: {tier: gold}
    then: {percent: 7.5, free_delivery: true}
  - when: {basket: ">= 500"}
    then: {percent: 5, free_delivery: true}
  - when: {tier: silver, basket: "[100..500)"}
    then: {percent: 2.5, free_delivery: false}
default: {percent: 0, free_delivery: false}
