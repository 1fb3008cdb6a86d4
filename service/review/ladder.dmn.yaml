id: ladder
name: The confidence ladder
version: "2"
hit_policy: UNIQUE
total: true
inputs:
  - {name: exempt, type: boolean}      # the unit takes no reviews at all
  - {name: trainer, type: boolean}     # a trainer has answered
  - {name: owed, type: integer}        # minimum_reviews, less the answers so far
  - {name: margin, type: number}       # the confidence, less minimum_confidence
  - {name: spare, type: integer}       # maximum_reviews, less the answers so far
  - {name: unseconded, type: boolean}  # minimum_reviews is met only with reviewers that lean to the likelier answer
outputs:
  - {name: rung, type: string, values: [continue, resolve, add_review, halt]}
rules:
  - when: {exempt: true}
    then: {rung: resolve}
    annotation: Recorded and approved without review
  - when: {exempt: false, trainer: true}
    then: {rung: resolve}
    annotation: A trainer's answer is the truth
  - when: {exempt: false, trainer: false, owed: "> 0"}
    then: {rung: continue}
  - when: {exempt: false, trainer: false, owed: "<= 0", margin: ">= 0", unseconded: false}
    then: {rung: resolve}
  - when: {exempt: false, trainer: false, owed: "<= 0", margin: ">= 0", unseconded: true, spare: "> 0"}
    then: {rung: add_review}
    annotation: An answer that would have been given anyway is not a second opinion
  - when: {exempt: false, trainer: false, owed: "<= 0", margin: ">= 0", unseconded: true, spare: "<= 0"}
    then: {rung: resolve}
  - when: {exempt: false, trainer: false, owed: "<= 0", margin: "< 0", spare: "> 0"}
    then: {rung: add_review}
  - when: {exempt: false, trainer: false, owed: "<= 0", margin: "< 0", spare: "<= 0"}
    then: {rung: halt}
