//! Random expressions of loops, lists and strings, in a table that computes the one that `case` picks.

use std::fs;
use std::path::Path;

use crate::Rng;

const SCHEMA: &str = r#"{"type": "object", "required": ["case", "n", "word", "numbers", "words", "rows"], "properties": {
    "case": {"type": "integer"}, "n": {"type": "integer"}, "word": {"type": "string"},
    "numbers": {"type": "array", "items": {"type": "number"}},
    "words": {"type": "array", "items": {"type": "string"}},
    "rows": {"type": "array", "items": {"type": "object", "required": ["n", "word", "numbers"], "properties": {
        "n": {"type": "integer"}, "word": {"type": "string"}, "note": {"type": "string"},
        "numbers": {"type": "array", "items": {"type": "number"}}}}}}}"#;
const FACTS_FOR_A_CASE: usize = 12;
const DEPTH: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Number,
    Word,
    Truth,
    Numbers,
    Words,
    Rows,
}

use Kind::{Number, Numbers, Rows, Truth, Word, Words};

/// In a form, a capital stands for an expression of a kind. `x:` binds an item of the list that follows,
/// for the rest of the form, and `@` is its name. `$` opens a context that names the expression which follows.
fn forms(kind: Kind) -> &'static [&'static str] {
    match kind {
        Number => &[
            "(N + N)",
            "(6 / N)",
            "(2 ** (N / 64))",
            "sum(L)",
            "sum(L)",
            "mean(L)",
            "median(L)",
            "stddev(L)",
            "(log(N) + exp(N / 64))",
            "get or else(get value(context put(context put({}, \"a\", N), \"b\", N), W), N)",
            "sum(get entries(context merge(context put({}, \"a\", N), context put({}, \"b\", N))).value)",
            "max(N, N)",
            "count(R)",
            "count(S)",
            "string length(W)",
            "(if T then N else N)",
            "count(index of(S, W))",
            "$L(sum(@) + N)}.result",
            "($Lsum(@)}.result - $Lsum(@)}.result)",
            "$NN}.result",
        ],
        Word => &[
            "(W + W)",
            "upper case(W)",
            "string(N)",
            "string join(S)",
            "(if T then W else W)",
            "replace(W, \"a+\", \"b\")",
        ],
        Truth => &[
            "(N > N)",
            "(W = W)",
            "(L = L)",
            "(L[N] = null)",
            "(S[N] = W)",
            "(R[1].note = W)",
            "(T or T)",
            "overlaps([N..N), (> N))",
            "includes(if T then [N..N] else (< N), N)",
            "(N in reverse(for @ in :L return [@..N)))",
            "(R[N].note instance of string)",
            "(L instance of list<string>)",
            "contains(W, W)",
            "matches(W, \"a.*b\")",
            "list contains(L, N)",
            "list contains(S, W)",
            "(some @ in :L satisfies T)",
            "(every @ in :S satisfies T)",
            "(some @ in :R satisfies T)",
        ],
        Numbers => &[
            "(for @ in :L return N)",
            "(for @ in :R return N)",
            "(for @ in :S return N)",
            "(for @ in 0..:N return N)",
            "flatten(for @ in :R return L)",
            "L[item > N]",
            "$R(for y in @ return N)}.result",
            "R.n",
            "[N, N]",
            "append(L, N)",
            "mode(L)",
            "list replace(L, N, N)",
            "list replace(L, function(a, b) a > b, N)",
            "distinct values(L)",
            "sort(L, function(a, b) a > b)",
        ],
        Words => {
            &["(for @ in :R return W)", "S[item != W]", "R.word", "split(W, \"b\")", "concatenate(S, S)", "reverse(S)"]
        }
        Rows => &["R[n > N]", "R[T]", "reverse(R)", "sort(R, function(a, b) a.word < b.word)"],
    }
}

struct Writer {
    rng: Rng,
    /// The names that are in scope, with the kinds of the lists that they are items of.
    variables: Vec<(String, Kind)>,
    /// The names that contexts have given, with their own kinds.
    entries: Vec<(String, Kind)>,
}

impl Writer {
    fn expression(&mut self, kind: Kind, depth: usize) -> String {
        if depth == 0 || (depth < DEPTH - 1 && self.rng.below(5) == 0) {
            return self.leaf(kind);
        }
        let outer = self.variables.len();
        let outer_entries = self.entries.len();
        let name = format!("x{}", outer + outer_entries);
        let (mut text, mut binds, mut names) = (String::new(), false, false);
        for letter in forms(kind)[self.rng.below(forms(kind).len())].chars() {
            match ("NWTLSR".find(letter), letter) {
                (Some(place), _) => {
                    let part = [Number, Word, Truth, Numbers, Words, Rows][place];
                    // The end of a range is kept small.
                    let is_end = binds && part == Number;
                    text += &if is_end { "f.n".to_owned() } else { self.expression(part, depth - 1) };
                    if std::mem::take(&mut binds) {
                        self.variables.push((name.clone(), if is_end { Numbers } else { part }));
                    }
                    if std::mem::take(&mut names) {
                        self.entries.push((name.clone(), part));
                        text += ", result: ";
                    }
                }
                (None, '$') => {
                    self.entries.truncate(outer_entries);
                    names = true;
                    text += &format!("{{{name}: ");
                }
                (None, ':') => binds = true,
                (None, '@') => text += &name,
                (None, _) => text.push(letter),
            }
        }
        self.variables.truncate(outer);
        self.entries.truncate(outer_entries);
        text
    }

    fn leaf(&mut self, kind: Kind) -> String {
        let field = match kind {
            Number => "n",
            Word => "word",
            Truth => return format!("({} > 1)", self.leaf(Number)),
            Numbers => "numbers",
            Words => return "f.words".to_owned(),
            Rows => return "f.rows".to_owned(),
        };
        let mut choices = vec![format!("f.{field}")];
        for (name, list) in &self.variables {
            match (list, kind) {
                (Numbers, Number) | (Words, Word) => choices.push(name.clone()),
                (Rows, _) => choices.push(format!("{name}.{field}")),
                _ => {}
            }
        }
        choices.extend(self.entries.iter().filter(|(_, own)| *own == kind).map(|(name, _)| name.clone()));
        choices.swap_remove(self.rng.below(choices.len()))
    }

    fn list(&mut self, item: fn(&mut Self) -> String) -> String {
        let items: Vec<String> = (0..self.rng.below(5)).map(|_| item(self)).collect();
        format!("[{}]", items.join(","))
    }

    /// Some are long enough for a search of them to be counted.
    fn word(&mut self) -> String {
        let length = [0, 1, 2, 3, 9, 150][self.rng.below(6)];
        format!("\"{}\"", (0..length).map(|_| ['a', 'b', 'é'][self.rng.below(3)]).collect::<String>())
    }

    fn number(&mut self) -> String {
        self.rng.below(4).to_string()
    }

    fn fields(&mut self) -> String {
        format!(r#""n":{},"word":{},"numbers":{}"#, self.number(), self.word(), self.list(Self::number))
    }

    fn row(&mut self) -> String {
        let note = if self.rng.below(2) == 0 { format!(r#","note":{}"#, self.word()) } else { String::new() };
        format!("{{{}{note}}}", self.fields())
    }
}

/// Writes `ID.dmn.yaml`, its schema, and facts in `ID.jsonl`.
pub fn write_loops(folder: &Path, id: &str, seed: u64, cases: usize) {
    let mut writer = Writer { rng: Rng(seed), variables: Vec::new(), entries: Vec::new() };
    let mut table = format!(
        "id: {id}\nversion: 1\nhit_policy: FIRST\ninput_data: {{f: {{schema: {id}.json}}}}\n\
         inputs: [{{name: case, expression: f.case}}]\noutputs: [{{name: text, type: string}}]\n\
         default: {{text: none}}\nrules:\n"
    );
    let mut facts = Vec::new();
    for case in 0..cases {
        let list = ["f.numbers", "f.words", "f.rows"][case % 3];
        writer.variables = vec![("x0".to_owned(), [Numbers, Words, Rows][case % 3])];
        let kind = [Number, Truth, Word, Number][case % 4];
        let body = writer.expression(kind, DEPTH);
        let text = format!("string join(for x0 in {list} return string({body}), \" \")");
        table += &format!("  - {{when: {{case: {case}}}, then: {{text: {{expression: '{text}'}}}}}}\n");
        for _ in 0..FACTS_FOR_A_CASE {
            let (fields, words, rows) = (writer.fields(), writer.list(Writer::word), writer.list(Writer::row));
            facts.push(format!(r#"{{"f":{{"case":{case},{fields},"words":{words},"rows":{rows}}}}}"#));
        }
    }
    fs::write(folder.join(format!("{id}.dmn.yaml")), table).unwrap();
    fs::write(folder.join(format!("{id}.json")), SCHEMA).unwrap();
    fs::write(folder.join(format!("{id}.jsonl")), facts.join("\n")).unwrap();
}
