# The answers in `edges` and `answers` are invented, and were written by a model.
workflow: ../workflow.yaml
cases:
  - name: a first failure with no reason earns one demerit
    input: &first_failure
      prior: &green {zone: green, demerits: [], capability_finding: none, penalties: 0, compliant_months: 0}
      event: &appointment {occurred_on: 2026-03-02, failure: missed_appointment, notice_given: false}
      statement: I forgot.
    edges: &no_reason
      excuse: {matter: none, directly_prevented: false, notice_possible: true, summary: No reason.}
    answers: &accepted
      delegate: {decided_by: Duty delegate, accept: true}
    expect:
      zone: {zone: green}
      next_state: {zone: warning, demerits: 1, consequence: demerit, referral: null}
    rule: {zone: 2, penalty: 8, delegate: 1, next_state: 2}

  - name: a sudden illness is excused
    input: *first_failure
    edges:
      excuse: &illness {matter: illness, directly_prevented: true, notice_possible: false, summary: In hospital.}
    answers: *accepted
    expect:
      delegate: {finding: reasonable_excuse, at_stake: demerit}
      next_state: {zone: green, demerits: 0, consequence: null}

  - name: a matter that did not prevent compliance is no excuse
    input: *first_failure
    edges: {excuse: {<<: *illness, directly_prevented: false}}
    answers: *accepted
    expect: {delegate: {finding: no_reasonable_excuse}}
    rule: {delegate: 2}

  - name: there is no excuse if notice was possible and not given
    input: *first_failure
    edges: &no_notice {excuse: {<<: *illness, notice_possible: true}}
    answers: *accepted
    expect: {next_state: {demerits: 1}}
    rule: {delegate: 3}

  - name: the next state follows the delegate, not the recommendation
    input: *first_failure
    edges: *no_notice
    answers:
      delegate: {decided_by: Duty delegate, outputs: {finding: reasonable_excuse}, reason: They had no phone.}
    expect: {next_state: {zone: green, demerits: 0}}
    rule: {delegate: 3, next_state: 1}

  - name: dependency is flagged for the delegate
    input: *first_failure
    edges: {excuse: {<<: *illness, matter: dependency}}
    answers: *accepted
    rule: {delegate: 4}

  - name: an unlisted matter may count
    input: *first_failure
    edges: {excuse: {<<: *illness, matter: other}}
    answers: *accepted
    expect: {delegate: {finding: reasonable_excuse}}
    rule: {delegate: 5}

  - name: a demerit expires after six months, or later for days off payment
    input:
      <<: *first_failure
      prior:
        <<: *green
        zone: warning
        demerits:
          - {incurred_on: 2025-09-02, inactive_days: 0}
          - {incurred_on: 2025-09-02, inactive_days: 1}
          - &recent {incurred_on: 2026-01-12, inactive_days: 0}
    edges: *no_reason
    answers: *accepted
    expect:
      demerits: {points: [0, 1, 1]}
      next_state: {demerits: 3, referral: capability_interview}
    rule: {demerits: [2, 1, 1], penalty: 7}

  - name: five demerits lead to an assessment, not to the penalty zone
    input:
      <<: *first_failure
      prior: &four {<<: *green, zone: warning, demerits: [*recent, *recent, *recent, *recent]}
    edges: *no_reason
    answers: *accepted
    expect: {next_state: {zone: warning, demerits: 5, referral: capability_assessment}}

  - name: a missed job interview fast-tracks to three demerits
    input: {<<: *first_failure, event: &interview {<<: *appointment, failure: missed_job_interview}}
    edges: *no_reason
    answers: *accepted
    expect: {next_state: {demerits: 3, referral: capability_interview}}

  - name: from three demerits it fast-tracks to five
    input: {<<: *first_failure, prior: {<<: *four, demerits: [*recent, *recent, *recent]}, event: *interview}
    edges: *no_reason
    answers: *accepted
    expect: {penalty: {demerits_added: 2}, next_state: {demerits: 5, referral: capability_assessment}}

  - name: unsuitable requirements clear the demerits
    input: {<<: *first_failure, prior: {<<: *four, capability_finding: unsuitable}}
    edges: *no_reason
    answers: *accepted
    expect: {zone: {zone: green, demerits: 0}, next_state: {demerits: 1}}

  - name: an assessment's finding opens the penalty zone, at half a payment
    input: {<<: *first_failure, prior: {<<: *four, capability_finding: capable_at_assessment}}
    edges: *no_reason
    answers: *accepted
    expect: {next_state: {zone: penalty, penalties: 1, consequence: lose_half}}

  - name: the second penalty is a whole payment
    input: {<<: *first_failure, prior: &penalised {<<: *four, zone: penalty, penalties: 1, compliant_months: 2}}
    edges: *no_reason
    answers: *accepted
    expect: {next_state: {penalties: 2, consequence: lose_all}}

  - name: the third penalty is cancellation
    input: {<<: *first_failure, prior: {<<: *penalised, penalties: 2}}
    edges: *no_reason
    answers: *accepted
    expect: {next_state: {penalties: 3, consequence: cancellation}}

  - name: three compliant months return the person to green
    input: {<<: *first_failure, prior: {<<: *penalised, compliant_months: 3}}
    edges: *no_reason
    answers: *accepted
    expect: {zone: {zone: green}, next_state: {zone: warning, demerits: 1, penalties: 0}}

  - name: prose does not cross the gate
    input: *first_failure
    edges: {excuse: I think that this person should be excused.}
    error: gate-rejected

  - name: a model cannot add a verdict to its answer
    input: *first_failure
    edges: {excuse: {<<: *illness, finding: reasonable_excuse}}
    error: gate-rejected

  - name: nothing is decided without the delegate
    input: *first_failure
    edges: *no_reason
    error: no-determination

  - name: the delegate cannot raise the penalty
    input: *first_failure
    edges: *no_reason
    answers:
      delegate: {decided_by: Duty delegate, outputs: {at_stake: cancellation}, reason: To set an example.}
    error: invalid-decision
