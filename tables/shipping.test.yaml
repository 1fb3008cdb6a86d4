table: shipping.dmn.yaml
cases:
  - name: a light parcel at home
    input: {order: {grams: 900, zone: home}}
    expect: {fee: 4.50}
    rule: 1
  - name: the heaviest parcel abroad
    input: {order: {grams: 29999, zone: abroad}}
    expect: {fee: 19}
  - name: freight starts at 30 kg
    input: {order: {grams: 30000, zone: home}}
    expect: {fee: 24}
  - name: an order must weigh something
    input: {order: {grams: 0, zone: home}}
    error: invalid-facts
