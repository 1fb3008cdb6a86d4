name: shares
version: 1
input_data: {bill: {schema: bill.json}}
nodes:
  - {id: shares, decision: share.dmn.yaml, inputs: [bill], for_each: {line: bill.lines}}
