id: line
version: "1"
inputs:
  - {name: kind, expression: line.kind, type: string}
outputs:
  - {name: points, type: integer}
  - {name: excluded, type: boolean}
rules:
  - {when: {kind: "meal, hotel"}, then: {points: 1, excluded: false}}
  - {when: {kind: alcohol}, then: {points: 5, excluded: true}, annotation: Never covered}
