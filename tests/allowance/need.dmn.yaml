id: need
version: 1
uses: [lib/rates.lib.yaml]
let:
  size: count(claim.born)
  adults: count(claim.born[age(item, claim.month) >= adult])
  income: claim.income + get or else(wages.monthly, 0)
outputs:
  - {name: most, expression: maximum_for(size)}
  - {name: amount, expression: 'max(0, round half up(maximum_for(size) - income * taper, 2))', decimals: 2}
  - {name: has_adult, expression: adults > 0}
  - {name: review_on, expression: claim.month + terms.review}
