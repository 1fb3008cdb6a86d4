id: sign
version: 1
inputs: [{name: note, expression: order.note, type: string}]
outputs: [{name: is_signed, type: boolean}]
rules: [{then: {is_signed: true}}]
