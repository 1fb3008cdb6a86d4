//! What a random policy may use beyond plain tables: steps, a library, dated values and `only_if`.

use crate::Rng;

/// How much of the language a random policy is written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Forms {
    /// Tables alone. Most proofs about these are exact.
    Plain,
    /// Libraries, dated values, steps, and nodes that may be skipped.
    All,
}

impl Forms {
    /// Seeds from here on give policies with all the forms.
    pub const FIRST_SEED: u64 = 1000;

    /// So that one loop can try both.
    pub fn of_seed(seed: u64) -> Self {
        if seed < Self::FIRST_SEED { Self::Plain } else { Self::All }
    }
}

/// Numbers that read the library, and the step `first`. None reads an edge node.
pub(crate) const EXPRESSIONS: &[&str] = &[
    "rate",
    "first",
    "second",
    "scale[f.a + 1]",
    "bands[min(first, 2) + 1]",
    "twice(f.a) - rate",
    "capped(first + rate, two)",
    "limits.most - f.a",
    "if get or else(f.c, true) then rate else two",
    "sum(for band in bands return capped(band, f.a))",
];
pub(crate) const STEPS: &str = "let:\n  first: {expression: 'capped(f.a, 3)', type: integer}\n  second: first + rate\n";
pub(crate) const CELLS: &[&str] = &["< two", ">= rate", "[two..3]", "bands", "> first", "0", "!= 2", "> 3"];

const DATES: &[&str] = &[
    r#"date("2027-01-01") + f.a * duration("P1D")"#,
    r#"if f.b = "x" then date("2027-01-02") else date("2027-01-05")"#,
    r#"date("2027-01-03")"#,
];
const ON_FACTS: &[&str] =
    &["f.c", "f.c != null", "f.a < two", "f.a > rate", r#"f.b != "y""#, r#"f.a > 0 and f.b = "x""#];

/// The file `all.lib.yaml`, and the date that picks its values.
#[derive(Clone)]
pub(crate) struct Library {
    rates: [usize; 3],
    date: &'static str,
}

impl Library {
    pub fn new(rng: &mut Rng) -> Self {
        Self { rates: [(); 3].map(|()| rng.below(4)), date: rng.pick(DATES) }
    }

    pub fn edit(&mut self, rng: &mut Rng) {
        self.rates[rng.below(3)] = rng.below(4);
    }

    /// The keys of a workflow, or of a table on its own.
    pub fn keys(&self) -> String {
        format!("uses: [all.lib.yaml]\nas_of: {{expression: '{}', range: '>= 2027-01-01'}}\n", self.date)
    }

    pub fn yaml(&self) -> String {
        let [first, second, third] = self.rates;
        format!(
            "constants:
  two: 2
  bands: [0, 1, 3]
  limits: {{least: 0, most: 4}}
  rate: {{source: An act, from: {{2027-01-01: {first}, 2027-01-03: {second}, 2027-01-05: {third}}}}}
  scale: {{from: {{2027-01-01: [0, 1, 1, 2, 4], 2027-01-04: [1, {third}, 2, 3, 3]}}}}
functions:
  twice: {{parameters: {{n: number}}, expression: n * two}}
  capped: {{parameters: {{n: number, most: number}}, expression: 'min(n, most)'}}
"
        )
    }
}

/// A condition for a node that has this many tables below it. That of an edge node reads only facts.
pub(crate) fn only_if(rng: &mut Rng, below: Option<usize>) -> String {
    match (below, rng.below(6)) {
        (Some(_), 0) => rng.pick(&["e != null", "e.d = 1", "e.d != 0 and f.a > 1"]).to_owned(),
        (Some(below @ 1..), 1) => format!("t{} != null", rng.below(below)),
        (Some(below @ 1..), 2) => format!("t{}.n = 1", rng.below(below)),
        _ => rng.pick(ON_FACTS).to_owned(),
    }
}
