# Its ids and names are also ones that Rust or generated code has a use for.
name: watch
version: 1
input_data: {note: {schema: note.json}}
nodes:
  - {id: match, decision: size.dmn.yaml, inputs: [note]}
  - {id: flags, decision: flags.dmn.yaml, inputs: [match]}
invariants:
  - name: A condition spends what it is told to
    given: 'some i in (for n in 0..note.spare return n) satisfies ends with(note.text + string(i), "x")'
    expect: match.pay >= 0
    check: run_time
  - {name: Never negative, given: {match.out: "> 0"}, expect: {match.pay: ">= 0"}, check: run_time}
  - {name: No marked amount, given: {match.out: "> 0"}, expect: 'not(ends with(string(match.pay), "7319"))', check: run_time}
