id: next_state
name: The state to store, which follows from the delegate's finding
version: "1"
hit_policy: UNIQUE
inputs:
  - {name: finding, expression: delegate.finding, type: string}
  - {name: at_stake, expression: penalty.consequence, type: string}
outputs:
  - {name: zone, type: string, values: {schema: "../schemas/prior.json#/properties/zone"}}
  - {name: demerits, type: integer, range: ">= 0"}
  - {name: penalties, type: integer, range: "[0..3]"}
  - {name: consequence, type: string, values: [cancellation, lose_all, lose_half, demerit], optional: true}
  - {name: referral, type: string, values: [capability_assessment, capability_interview], optional: true}
rules:
  - when: {finding: reasonable_excuse}
    then:
      zone: {expression: zone.zone}
      demerits: {expression: zone.demerits}
      penalties: {expression: zone.penalties}
    annotation: An excused failure costs nothing
  - when: {finding: no_reasonable_excuse, at_stake: demerit}
    then:
      zone: warning
      demerits: {expression: zone.demerits + penalty.demerits_added}
      penalties: 0
      consequence: demerit
      referral: {expression: penalty.referral}
    annotation: Demerits are added
  - when: {finding: no_reasonable_excuse, at_stake: "lose_half, lose_all, cancellation"}
    then:
      zone: penalty
      demerits: {expression: zone.demerits}
      penalties: {expression: "min(zone.penalties + 1, 3)"}
      consequence: {expression: at_stake}
    annotation: The penalty applies
