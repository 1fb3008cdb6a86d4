id: wages
version: 1
outputs:
  - {name: monthly, expression: 'round half up(reading.weekly * 4.3, 2)', decimals: 2, range: "[0..50000]", from_model: true}
