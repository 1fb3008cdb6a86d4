id: agreed
version: 1
outputs:
  - {name: due, expression: received.at}
  - {name: calls, expression: '[received.at + duration("P1D")]'}
