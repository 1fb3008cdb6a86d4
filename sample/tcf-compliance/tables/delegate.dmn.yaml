id: delegate
name: Whether there was a reasonable excuse, as a recommendation to the delegate
version: "1"
source: Reasonable Excuse Determination 2018, s5 and s6
hit_policy: FIRST
inputs:
  - {name: matter, expression: excuse.matter, type: string}
  - {name: directly_prevented, expression: excuse.directly_prevented, type: boolean}
  - {name: notice_possible, expression: excuse.notice_possible, type: boolean}
  - {name: notice_given, expression: event.notice_given, type: boolean}
outputs:
  - {name: finding, type: string, values: [reasonable_excuse, no_reasonable_excuse]}
  - {name: at_stake, type: string, values: [cancellation, lose_all, lose_half, demerit]}
rules:
  - when: {matter: none}
    then: &refused {finding: no_reasonable_excuse, at_stake: {expression: penalty.consequence}}
    annotation: No reason was given
  - when: {directly_prevented: false}
    then: *refused
    annotation: The matter did not directly prevent compliance (s6)
  - when: {notice_possible: true, notice_given: false}
    then: *refused
    annotation: Notice could reasonably have been given, and was not
  - when: {matter: dependency}
    then: &excused {finding: reasonable_excuse, at_stake: {expression: penalty.consequence}}
    annotation: Listed in s5, but s6 excludes some repeat cases, which the delegate must check
  - when: {matter: other}
    then: *excused
    annotation: Not listed in s5, but other matters may count, so the delegate must weigh it
  - when: {matter: "not(none, dependency, other)"}
    then: *excused
    annotation: A matter listed in s5 directly prevented compliance
