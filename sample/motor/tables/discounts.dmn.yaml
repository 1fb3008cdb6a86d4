id: discounts
version: "2027"
hit_policy: COLLECT
outputs: [kind, {name: rate, range: "[0..1]"}]
rules:
  - {when: {quote.ncd_years: ">= 1"}, then: {kind: ncd, rate: {expression: "0.10 * min(quote.ncd_years, 5)"}}}
  - {when: {quote.voluntary_excess: ">= 250"}, then: {kind: excess, rate: 0.05}}
  - {when: {quote.parking: garage}, then: {kind: garage, rate: 0.03}}
  - {when: {quote.telematics: true}, then: {kind: telematics, rate: 0.12}}
  - {when: {quote.multi_car: true}, then: {kind: multi_car, rate: 0.08}}
  - {when: {quote.annual_mileage: "< 5000"}, then: {kind: low_mileage, rate: 0.04}}
