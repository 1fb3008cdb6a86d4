id: stocked
version: 1
input_data: {wanted: {schema: words.json}, stock: {schema: words.json}}
outputs: [{name: lacking}]
rules: [{then: {lacking: {expression: 'count(wanted[not(list contains(stock, item))])'}}}]
