id: zone
name: Where the person stands on the day of the event
version: "1"
source: Social Security Guide 3.11.13.20 and 3.11.15
hit_policy: UNIQUE
inputs:
  - {name: was, expression: prior.zone, type: string}
  - {name: capability, expression: prior.capability_finding, type: string}
  - {name: active, expression: sum(demerits.points), type: integer}
  - {name: compliant_months, expression: prior.compliant_months, type: integer}
outputs:
  - {name: zone, type: string, values: {schema: "../schemas/prior.json#/properties/zone"}}
  - {name: demerits, type: integer, range: "[0..20]"}
  - {name: penalties, type: integer, range: "[0..3]"}
rules:
  - when: {capability: unsuitable}
    then: {zone: green, demerits: 0, penalties: 0}
    annotation: Unsuitable requirements return the person to green, with no demerits
  - when: {was: "green, warning", capability: "none, capable_at_interview", active: 0}
    then: {zone: green, demerits: 0, penalties: 0}
    annotation: Green means no demerits
  - when: {was: "green, warning", capability: "none, capable_at_interview", active: ">= 1"}
    then: {zone: warning, demerits: {expression: active}, penalties: 0}
    annotation: Demerits alone never lead to the penalty zone
  - when: {was: "green, warning", capability: capable_at_assessment}
    then: {zone: penalty, demerits: {expression: active}, penalties: 0}
    annotation: Only a capability assessment's finding leads to the penalty zone
  - when: {was: penalty, capability: not(unsuitable), compliant_months: "< 3"}
    then: {zone: penalty, demerits: {expression: active}, penalties: {expression: prior.penalties}}
    annotation: Still in the penalty zone
  - when: {was: penalty, capability: not(unsuitable), compliant_months: ">= 3"}
    then: {zone: green, demerits: 0, penalties: 0}
    annotation: Three compliant months return the person to green
