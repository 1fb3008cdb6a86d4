id: outcome
name: What to offer, as a recommendation to the officer
version: "1"
hit_policy: PRIORITY
inputs:
  - {name: status, expression: eligibility.status, type: string}
  - {name: band, expression: capacity.band, type: string}
  - {name: sign, expression: vulnerability.sign, type: string}
outputs:
  # Where several rules match, the action that is listed first wins.
  - {name: action, type: string, values: [refer_to_specialist, decline, ask_for_evidence, pause, reduce]}
  - {name: months, type: integer, range: "[0..6]"}
  - {name: repayment, type: number, range: ">= 0", decimals: 2, optional: true}
rules:
  - when: {band: partial}
    then: {action: reduce, months: 6, repayment: {expression: capacity.affordable}}
    annotation: Reduce repayments to what the budget allows
  - when: {band: none}
    then: {action: pause, months: 3, repayment: 0}
    annotation: Pause repayments
  - when: {status: needs_evidence}
    then: {action: ask_for_evidence, months: 0}
    annotation: Ask for a document first
  - when: {band: full}
    then: {action: decline, months: 0}
    annotation: The repayment is still affordable
  - when: {status: not_hardship}
    then: {action: decline, months: 0}
    annotation: The request describes no hardship
  - when: {status: long_term}
    then: {action: refer_to_specialist, months: 0}
    annotation: The loan may need to be restructured
  - when: {sign: not(none)}
    then: {action: refer_to_specialist, months: 0}
    annotation: A sign of vulnerability outranks everything else
