constants:
  greeting: {from: {2020-01-01: Hello, 2027-01-01: 'Say "hi" {x}'}}
  bands: {from: {2020-01-01: [{up_to: 10, fee: 1.5}, {up_to: 99, fee: 3}], 2027-01-01: [{up_to: 99, fee: 2}]}}
  grace: {from: {2020-01-01: P3D, 2027-01-01: P5D}}
  cap: {from: {2020-01-01: null, 2027-01-01: 50}}
  holidays: [2026-12-25, 2027-01-01]
functions:
  fee_of: {parameters: {size: integer}, expression: 'sum(bands[size <= up_to].fee)'}
  or_none: {parameters: {text: {type: string, optional: true}}, expression: 'get or else(text, "none")'}
