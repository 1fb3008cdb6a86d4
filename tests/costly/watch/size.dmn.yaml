id: size
version: 1
let:
  out: count((for i in 1..note.turns return ends with(note.text + string(i), "1"))[item])
outputs: [{name: pay, expression: note.pay}]
