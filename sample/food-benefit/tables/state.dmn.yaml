id: state
version: FY2026
source: Three invented states
outputs: [categorical, percent, heating, limited, medical]
rules:
  - {when: {household.state: AA}, then: {categorical: false, percent: 130, heating: 450, limited: 300, medical: 0}}
  - {when: {household.state: BB}, then: {categorical: true, percent: 200, heating: 645, limited: 166, medical: 120}}
  - {when: {household.state: CC}, then: {categorical: true, percent: 165, heating: 430, limited: 390, medical: 135}}
