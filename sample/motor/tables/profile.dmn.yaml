id: profile
version: "2027"
uses: [../rates.lib.yaml]
let:
  age: whole_years(driver.born, quote.cover_start)
  fault_claims: count(recent(driver.claims, quote.cover_start)[at_fault])
  convictions: recent(driver.convictions, quote.cover_start)
  points: {expression: sum(convictions.points), range: ">= 0"}
  drink_drive: some c in convictions satisfies starts with(c.code, "DR")
outputs: [age, fault_claims, points, drink_drive]
