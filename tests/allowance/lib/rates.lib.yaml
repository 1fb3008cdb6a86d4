source: An invented act
uses: [age.lib.yaml]
constants:
  adult: 18
  taper: {value: 0.3, source: Section 4}
  terms: {review: P6M, since: 2020-01-01}
  maximum:
    source: Schedule 1
    from:
      2025-01-01: [100, 180, 250]
      2026-01-01: {value: [110, 195, 270], source: The 2026 order}
functions:
  maximum_for:
    parameters: {size: integer}
    expression: maximum[min(max(size, 1), 3)]
