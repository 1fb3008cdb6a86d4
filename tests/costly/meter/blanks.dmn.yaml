id: blanks
version: 1
hit_policy: FIRST
input_data: {rows: {schema: rows.json}, text: {schema: text.json}}
inputs: [{name: text}]
outputs:
  - {name: forms, schema: forms.json, optional: true}
  - {name: ids, optional: true}
  - {name: copies, type: number, optional: true}
rules:
  - {when: {text: '"copy"'}, then: {copies: {expression: 'count(rows[id >= 0])'}}}
  - {when: {text: '"plain"'}, then: {ids: {expression: 'for row in rows return {id: row.id}'}}}
  - {then: {forms: {expression: 'for row in rows return {id: row.id}'}}}
