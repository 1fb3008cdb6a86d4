name: orders
version: 1
input_data: {order: {schema: order.json}}
nodes:
  - {id: lines, decision: line.dmn.yaml, inputs: [order], for_each: {line: order.lines}}
  - {id: signed, decision: sign.dmn.yaml, inputs: [order], requires_human: true}
  - {id: printed, decision: print.dmn.yaml, inputs: [order, lines], for_each: {line: order.printed}}
