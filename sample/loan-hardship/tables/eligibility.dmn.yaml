id: eligibility
name: Whether the request qualifies for a standard arrangement
version: "1"
hit_policy: FIRST
inputs:
  - {name: cause, expression: hardship.cause, type: string}
  - {name: outlook, expression: hardship.outlook, type: string}
  - {name: supported, expression: evidence.kind != "none" and evidence.supports_letter, type: boolean}
  - {name: arrears, expression: loan.days_in_arrears, type: integer}
  - {name: arrangements, expression: loan.arrangements_last_year, type: integer}
outputs:
  - {name: status, type: string, values: [eligible, needs_evidence, long_term, not_hardship]}
rules:
  - when: {cause: none}
    then: {status: not_hardship}
    annotation: No change in circumstances is described
  - when: {outlook: lasting}
    then: {status: long_term}
    annotation: A short arrangement does not mend a lasting change
  - when: {arrangements: ">= 2"}
    then: {status: long_term}
    annotation: Two arrangements in a year have not been enough
  - when: {arrears: "> 90"}
    then: {status: long_term}
    annotation: The loan is more than 90 days behind
  - when: {cause: not(disaster), supported: false}
    then: {status: needs_evidence}
    annotation: Every cause but a disaster needs a document
  - when: {}
    then: {status: eligible}
    annotation: The request qualifies
