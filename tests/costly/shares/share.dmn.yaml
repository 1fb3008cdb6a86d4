id: share
version: 1
outputs: [{name: of_paid, type: number}, {name: of_refunded, type: number}, {name: own, type: number}]
rules:
  - then:
      of_paid: {expression: '{part: bill.lines[item > 0], share: line / sum(part)}.share'}
      of_refunded: {expression: '{part: bill.lines[item < 0], share: line / sum(part)}.share'}
      own: {expression: '{part: [line, line], total: sum(part)}.total'}
