id: print
version: 1
inputs: [{name: saved, expression: sum(lines.discount), type: number}]
outputs: [{name: label, type: string}]
rules: [{then: {label: {expression: order.coupon}}}]
