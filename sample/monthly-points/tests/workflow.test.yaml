workflow: ../workflow.yaml
cases:
  - name: every offer counts, up to the cap
    input:
      account: {balance: 1200, awards: [{on: 2027-03-02, points: 400}]}
      purchase: {on: 2027-03-06, total: 120.50, tags: [own brand]}
    expect:
      earned: {points: 190}
      award: {points: 100, is_capped: true}
      next: {account: {balance: 1300, awards: [{on: 2027-03-02, points: 400}, {on: 2027-03-06, points: 100}]}}
  - name: nothing is earned past the cap
    input:
      account: &full {balance: 500, awards: [{on: 2027-03-02, points: 500}]}
      purchase: {on: 2027-03-31, total: 10, tags: []}
    expect:
      award: {points: 0}
      next: {account: *full}
  - name: a new month starts afresh
    input:
      account: *full
      purchase: {on: 2027-04-01, total: 10, tags: []}
    expect:
      award: {points: 10, is_capped: false}
      next: {account: {balance: 510, awards: [{on: 2027-04-01, points: 10}]}}
