id: outliers
version: 1
input_data: {readings: {schema: readings.json}}
outputs: [{name: high}, {name: varies}]
rules:
  - then:
      high: {expression: 'count(readings[item > mean(readings)])'}
      varies: {expression: 'all(for i in 1..count(readings) return readings[i] != readings[i + 1])'}
