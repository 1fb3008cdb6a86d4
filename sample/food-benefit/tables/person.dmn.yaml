id: person
version: 1
source: 7 CFR 273.1, 273.4, 273.5, 273.9(c)(7), 273.11(c)
uses: [../figures.lib.yaml]
hit_policy: FIRST
let:
  age: age_on(member.birth_date, household.benefit_month)
  young_child: some m in household.members satisfies age_on(m.birth_date, household.benefit_month) < 6
  exempt: member.disabled or member.work_hours >= 20 or young_child
  pay: if pay_stub.member = member.name then get or else(wages.monthly, member.earned) else member.earned
outputs:
  - {name: status, values: [eligible, student, noncitizen, disqualified]}
  - {name: special, expression: age >= 60 or member.disabled}
  - {name: earned, expression: if age < 18 and member.school = "k12" then 0 else pay}
  - {name: unearned, expression: member.unearned}
  - {name: medical, expression: member.medical}
rules:
  - {when: {member.school: college, age: "[18..49]", exempt: false}, then: {status: student, earned: 0, unearned: 0}}
  - {when: {member.disqualified: true}, then: {status: disqualified}, annotation: Their income counts in full}
  - {when: {member.immigration: ineligible}, then: {status: noncitizen}, annotation: Their income is prorated}
default: {status: eligible}
