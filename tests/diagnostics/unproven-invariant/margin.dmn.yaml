id: margin
version: 1
inputs:
  - {name: price, type: number, range: "[0..1000]"}
outputs:
  - {name: margin, type: number}
rules:
  - then: {margin: {expression: price - sqrt(price * price) * 0.8}}
invariants:
  - name: The margin is never negative
    expect: {margin: ">= 0"}
