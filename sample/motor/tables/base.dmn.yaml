id: base
version: "2027"
outputs: [rate]
rules:
  - {when: {quote.cover: comprehensive, car.group: "<= 10"}, then: {rate: 320}}
  - {when: {quote.cover: comprehensive, car.group: "[11..20]"}, then: {rate: 410}}
  - {when: {quote.cover: comprehensive, car.group: "[21..30]"}, then: {rate: 545}}
  - {when: {quote.cover: comprehensive, car.group: "[31..40]"}, then: {rate: 760}}
  - {when: {quote.cover: comprehensive, car.group: "> 40"}, then: {rate: 1180}}
  - {when: {quote.cover: [tpft, tpo], car.group: "<= 20"}, then: {rate: 300}}
  - {when: {quote.cover: [tpft, tpo], car.group: "> 20"}, then: {rate: 520}}
