id: base
version: "2027"
let:
  cover: quote.cover
  group: car.group
outputs:
  - {name: rate, decimals: 2}
rules:
  - {when: {cover: comprehensive, group: "<= 10"}, then: {rate: 320}}
  - {when: {cover: comprehensive, group: "[11..20]"}, then: {rate: 410}}
  - {when: {cover: comprehensive, group: "[21..30]"}, then: {rate: 545}}
  - {when: {cover: comprehensive, group: "[31..40]"}, then: {rate: 760}}
  - {when: {cover: comprehensive, group: "> 40"}, then: {rate: 1180}}
  - {when: {cover: [tpft, tpo], group: "<= 20"}, then: {rate: 300}}
  - {when: {cover: [tpft, tpo], group: "> 20"}, then: {rate: 520}}
