# The answers in `edges` and `answers` are invented, and were written by a model.
workflow: ../workflow.yaml
cases:
  - name: reduced hours, with a letter from the employer
    input: &request
      loan: &loan {repayment: 1850, days_in_arrears: 12, arrangements_last_year: 0}
      budget: {income: 3400, essential_spending: 2479.50}
      letter: My hours have been cut until August.
      document: We confirm the cut.
    edges: &supported
      hardship: {cause: reduced_hours, outlook: temporary}
      evidence: {kind: employer_letter, supports_letter: true}
      vulnerability: {sign: none}
    answers: &accepted
      outcome: {decided_by: Duty officer, accept: true}
    expect: {outcome: {action: reduce, months: 6, repayment: 920.50}}
    rule: {capacity: 2, eligibility: 6, outcome: 1}

  - name: a disaster needs no document
    input: {<<: *request, budget: {income: 0, essential_spending: 2000}}
    edges:
      <<: *supported
      hardship: {cause: disaster, outlook: unclear}
      evidence: &no_document {kind: none, supports_letter: false}
    answers: *accepted
    expect: {outcome: {action: pause, months: 3, repayment: 0}}

  - name: any other cause does
    input: *request
    edges: {<<: *supported, evidence: *no_document}
    answers: *accepted
    expect: {outcome: {action: ask_for_evidence, repayment: null}}

  - name: an affordable repayment is not reduced
    input: &affordable {<<: *request, budget: {income: 6000, essential_spending: 2000}}
    edges: *supported
    answers: *accepted
    expect: {outcome: {action: decline}}
    rule: {outcome: 4}

  - name: a request that describes no hardship
    input: *request
    edges: {<<: *supported, hardship: {cause: none, outlook: unclear}}
    answers: *accepted
    expect: {outcome: {action: decline}}
    rule: {outcome: 5}

  - name: a sign of vulnerability outranks a decline
    input: *affordable
    edges: {<<: *supported, vulnerability: {sign: family_violence}}
    answers: *accepted
    expect: {outcome: {action: refer_to_specialist}}
    rule: {outcome: 7}

  - name: a lasting change goes to a specialist
    input: *request
    edges: {<<: *supported, hardship: {cause: illness, outlook: lasting}}
    answers: *accepted
    expect: &referred {eligibility: {status: long_term}, outcome: {action: refer_to_specialist}}

  - name: so does a third arrangement in a year
    input: {<<: *request, loan: {<<: *loan, arrangements_last_year: 2}}
    edges: *supported
    answers: *accepted
    expect: *referred

  - name: and a loan that is 91 days behind
    input: {<<: *request, loan: {<<: *loan, days_in_arrears: 91}}
    edges: *supported
    answers: *accepted
    expect: *referred

  - name: a draft cannot change the outcome
    input: *request
    edges: {<<: *supported, outcome: {reasons: We decline., action: decline}}
    answers: *accepted
    expect: {outcome: {action: reduce}}

  - name: the officer may shorten the arrangement
    input: *request
    edges: *supported
    answers: {outcome: {decided_by: Duty officer, outputs: {months: 4}, reason: Full hours resume in four months.}}
    expect: {outcome: {action: reduce, months: 4}}

  - name: but not extend it past six months
    input: *request
    edges: *supported
    answers: {outcome: {decided_by: Duty officer, outputs: {months: 7}, reason: To be safe.}}
    error: invalid-decision
