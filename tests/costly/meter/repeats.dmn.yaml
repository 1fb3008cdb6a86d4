id: repeats
version: 1
total: true
input_data: {text: {schema: text.json}, words: {schema: words.json}}
inputs: [{name: is_used, expression: 'some word in words satisfies contains(text, word)', type: boolean}]
outputs: [{name: is_used, type: boolean}]
rules: [{when: {is_used: true}, then: {is_used: true}}]
default: {is_used: false}
