id: area
version: "2027"
hit_policy: FIRST
let:
  letters: replace(quote.postcode, "[0-9].*", "")
outputs: [{name: band, values: [A, B, C, D, excluded]}, factor]
rules:
  - {when: {letters: '"JE", "GY", "IM"'}, then: {band: excluded, factor: null}, annotation: Crown dependencies}
  - {when: {letters: '"TR", "IV"'}, then: {band: A, factor: 0.80}}
  - {when: {letters: '"B", "M"'}, then: {band: C, factor: 1.35}}
  - {when: {letters: '"BD"'}, then: {band: D, factor: 1.70}}
  - {when: {letters: '"EC"'}, then: {band: D, factor: 1.60}}
  - {when: {letters: '"EH"'}, then: {band: B, factor: 1.00}}
  - {when: {letters: 'starts with(?, "E")'}, then: {band: D, factor: 1.55}}
default: {band: B, factor: 1.00}
