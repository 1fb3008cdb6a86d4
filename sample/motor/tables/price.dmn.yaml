id: price
version: "2027"
uses: [../rates.lib.yaml]
let:
  driver_factor: max(risk.factor)
  discount: min(sum(discounts.rate), discount_cap)
  discounted: round half up(base.rate * area.factor * driver_factor * (1 - discount), 2)
  premium: max(discounted + admin_fee, min_premium)
  ipt: round half up(premium * ipt_rate, 2)
outputs:
  - {name: rated_drivers, expression: "for i in index of(risk.factor, driver_factor) return drivers[i].name"}
  - {name: premium, decimals: 2}
  - {name: ipt, decimals: 2}
  - {name: total, expression: premium + ipt, decimals: 2}
