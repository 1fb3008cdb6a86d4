id: margin
version: 1
inputs:
  - {name: price, type: number, range: "[0..1000]"}
outputs:
  - {name: margin, type: number}
rules:
  - then: {margin: {expression: price - number(string(price))}}
invariants:
  - name: The margin is never negative
    expect: {margin: ">= 0"}
