id: reminder
version: 1
outputs:
  - {name: at, expression: 'agreed.due + duration("P1M")'}
  - {name: hour, expression: 'time(agreed.due)'}
