id: bill
version: 1
uses: [terms.lib.yaml]
outputs:
  - {name: fees, expression: 'if lines = null then 0 else sum(lines.fee)'}
  - {name: flagged, expression: 'if flags = null then [] else flags.flag'}
  - {name: text, expression: 'if card = null then or_none(order.note) else string join(card.words, " ")'}
