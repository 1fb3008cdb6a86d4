id: print
version: 1
outputs: [{name: label, type: string}]
rules: [{then: {label: {expression: order.coupon}}}]
