functions:
  age:
    source: Section 1
    parameters: {born: date, day: date}
    expression: years and months duration(born, day).years
