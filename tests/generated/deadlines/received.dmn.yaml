id: received
version: 1
outputs:
  - {name: at, expression: 'date and time(order.placed, "Europe/Paris")'}
