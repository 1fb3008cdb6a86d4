id: card
version: 1
uses: [terms.lib.yaml]
let: {words: {expression: '[greeting, order.gift.to]'}}
outputs: [words, {name: by, expression: order.day + grace}]
