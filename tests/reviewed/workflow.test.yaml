workflow: workflow.yaml
cases:
  - name: an upheld reading of damage is refunded
    input: &facts {complaint: The lid was cracked.}
    edges: {reading: {fault: damaged}, reading_review: &upheld {answer: yes, confidence: 0.9, status: resolved}}
    expect: {outcome: {action: refund}}
  - name: an upheld change of mind is declined
    input: *facts
    edges: {reading: {fault: unwanted}, reading_review: *upheld}
    expect: {outcome: {action: decline}}
  - name: a rejected reading is done again
    input: *facts
    edges: {reading: {fault: damaged}, reading_review: {answer: no, confidence: 0.95, status: resolved}}
    expect: {outcome: {action: reread}}
  - name: a halted review goes to a person
    input: *facts
    edges: {reading: {fault: damaged}, reading_review: {answer: yes, confidence: 0.6, status: halted}}
    answers: {outcome: {decided_by: Duty manager, accept: true}}
    expect: {outcome: {action: refer}}
