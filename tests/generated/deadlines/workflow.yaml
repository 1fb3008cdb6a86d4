# A zone goes up through a person's node, which may change it.
name: deadlines
version: 1
input_data: {order: {schema: order.json}}
nodes:
  - {id: received, decision: received.dmn.yaml, inputs: [order]}
  - {id: agreed, decision: agreed.dmn.yaml, inputs: [received], requires_human: true}
  - {id: reminder, decision: reminder.dmn.yaml, inputs: [agreed]}
