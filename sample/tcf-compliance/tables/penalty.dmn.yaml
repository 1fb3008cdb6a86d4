id: penalty
name: What this failure costs if there is no reasonable excuse
version: "1"
source: Social Security Guide 3.11.13.20 and 3.11.15
hit_policy: FIRST
inputs:
  - {name: standing, expression: zone.zone, type: string}
  - {name: penalties, expression: zone.penalties, type: integer}
  - {name: demerits, expression: zone.demerits, type: integer}
  - {name: failure, expression: event.failure, type: string}
outputs:
  - {name: consequence, type: string, values: [cancellation, lose_all, lose_half, demerit]}
  - {name: demerits_added, type: integer, range: "[0..3]"}
  - {name: referral, type: string, values: [capability_assessment, capability_interview], optional: true}
rules:
  - when: {standing: penalty, penalties: 0}
    then: {consequence: lose_half, demerits_added: 0}
    annotation: The first penalty is 50% of the period's payment
  - when: {standing: penalty, penalties: 1}
    then: {consequence: lose_all, demerits_added: 0}
    annotation: The second is 100%
  - when: {standing: penalty}
    then: {consequence: cancellation, demerits_added: 0}
    annotation: The third is cancellation, with four unpaid weeks
  - when: {demerits: "< 3", failure: &fast_tracked "missed_job_interview, interview_misconduct, ignored_job_referral"}
    then: {consequence: demerit, demerits_added: {expression: 3 - demerits}, referral: capability_interview}
    annotation: Fast-tracked to three demerits
  - when: {demerits: "[3..4]", failure: *fast_tracked}
    then: {consequence: demerit, demerits_added: {expression: 5 - demerits}, referral: capability_assessment}
    annotation: Fast-tracked to five demerits
  - when: {demerits: ">= 4"}
    then: {consequence: demerit, demerits_added: 1, referral: capability_assessment}
    annotation: Five demerits lead to a capability assessment
  - when: {demerits: 2}
    then: {consequence: demerit, demerits_added: 1, referral: capability_interview}
    annotation: Three demerits lead to a capability interview
  - when: {demerits: "0, 1, 3"}
    then: {consequence: demerit, demerits_added: 1}
    annotation: One failure earns one demerit
