id: discounts
version: "2027"
hit_policy: COLLECT
let:
  ncd_years: quote.ncd_years
  excess: quote.voluntary_excess
  parking: quote.parking
  telematics: quote.telematics
  multi_car: quote.multi_car
  mileage: quote.annual_mileage
outputs:
  - {name: kind, type: string, values: [ncd, excess, garage, telematics, multi_car, low_mileage]}
  - {name: rate, type: number, range: "[0..1]"}
rules:
  - {when: {ncd_years: ">= 1"}, then: {kind: ncd, rate: {expression: "0.10 * min(ncd_years, 5)"}}}
  - {when: {excess: ">= 250"}, then: {kind: excess, rate: 0.05}}
  - {when: {parking: garage}, then: {kind: garage, rate: 0.03}}
  - {when: {telematics: true}, then: {kind: telematics, rate: 0.12}}
  - {when: {multi_car: true}, then: {kind: multi_car, rate: 0.08}}
  - {when: {mileage: "< 5000"}, then: {kind: low_mileage, rate: 0.04}}
