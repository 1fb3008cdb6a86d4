id: profile
version: "2027"
uses: [../rates.lib.yaml]
let:
  convictions: recent(driver.convictions, quote.cover_start)
outputs:
  - {name: age, expression: "whole_years(driver.born, quote.cover_start)"}
  - {name: years_licensed, expression: "whole_years(driver.licensed, quote.cover_start)"}
  - {name: fault_claims, expression: "count(recent(driver.claims, quote.cover_start)[at_fault])"}
  - {name: points, expression: sum(convictions.points), type: integer, range: ">= 0"}
  - {name: drink_drive, expression: 'some c in convictions satisfies starts with(c.code, "DR")'}
