//! A random column: its declaration, its cells, and values on every side of those cells.

use std::collections::BTreeSet;

use spine_core::{Decimal, date, json, number};

use crate::Rng;

/// Too far apart in size for integer keys.
const WIDE: [&str; 8] = ["-7e28", "-1e20", "-1e-20", "0", "1e-27", "0.5", "4294967296", "1e27"];

#[derive(Clone, Default)]
pub struct Column {
    /// The name of its fact.
    pub fact: String,
    pub ty: &'static str,
    /// With `@` for the fact. A computed column also reads `@_b`.
    pub expression: &'static str,
    /// The JSON Schema of the fact, and the same domain as keys of the column.
    pub schema: String,
    pub declared: String,
    pub optional: bool,
    /// Whether the fact is in an optional object that it shares with its siblings.
    pub in_parent: bool,
    pub is_ordered: bool,
    /// FEEL constants for the cells, in ascending order.
    pub literals: Vec<String>,
    /// JSON for the fact, and for `@_b` if there is one. Every class of values has a probe.
    pub probes: Vec<(String, Option<String>)>,
}

impl Column {
    pub fn random(rng: &mut Rng, fact: String, literals: usize) -> Self {
        let mut column = match rng.below(13) {
            0 | 1 => Self::numbers(rng, literals),
            2 => Self::of_decimals(
                &ladder(rng, literals, WIDE.len()).map(|at| number::parse(WIDE[at]).unwrap()).collect::<Vec<_>>(),
            ),
            3 | 4 => Self::integers(rng, literals),
            5 => Self::dates(rng, literals),
            6 => Self::booleans(),
            7 => Self::closed_strings(literals),
            8 | 11 | 12 => Self::open_strings(rng, literals),
            9 => Self::days(rng, literals),
            _ => Self::computed(rng, literals),
        };
        column.optional = !column.is_computed() && rng.one_in(4);
        if column.optional {
            column.probes.extend([("null".to_owned(), None), (String::new(), None)]);
        }
        Self { fact, ..column }
    }

    pub fn is_computed(&self) -> bool {
        self.expression != "@"
    }

    fn new(ty: &'static str, schema: &str, literals: Vec<String>, probes: impl Iterator<Item = String>) -> Self {
        let probes = probes.collect::<BTreeSet<_>>().into_iter().map(|probe| (probe, None)).collect();
        Self { ty, expression: "@", schema: schema.to_owned(), is_ordered: true, literals, probes, ..Self::default() }
    }

    pub fn of_decimals(values: &[Decimal]) -> Self {
        let above = |value| (0..=28).filter_map(|scale| number::next_above(value, scale)).min().unwrap();
        // The nearest neighbours take the slow path to a key, and the short ones take the fast path.
        let around = |&at: &Decimal| [-above(-at), at, above(at), at + Decimal::new(1, 3)];
        let probes = values.iter().flat_map(around).map(|value| value.to_string());
        Self::new("number", r#""type": "number""#, values.iter().map(Decimal::to_string).collect(), probes)
    }

    fn numbers(rng: &mut Rng, count: usize) -> Self {
        let (scale, stretch) = (rng.pick(&[0, 1, 2, 8]), rng.pick(&[1, 1, 25, 1_000_003]));
        let values = ladder(rng, count, 3 * count).map(|at| Decimal::new((at as i64 - count as i64) * stretch, scale));
        Self::of_decimals(&values.collect::<Vec<_>>()).bounded(rng)
    }

    fn integers(rng: &mut Rng, count: usize) -> Self {
        let values: Vec<i64> = ladder(rng, count, 3 * count).map(|at| at as i64 - count as i64).collect();
        let step = rng.pick(&["", "", "", r#", "multipleOf": 2"#, r#", "multipleOf": 1.5"#]);
        let probes = values.iter().flat_map(|at| at - 3..=at + 3).chain([i64::MIN, i64::MAX]);
        let literal = |at: &i64| if *at > 0 && rng.one_in(5) { format!("{at}.5") } else { at.to_string() };
        let schema = format!(r#""type": "integer"{step}"#);
        Self::new("integer", &schema, values.iter().map(literal).collect(), probes.map(|at| at.to_string()))
            .bounded(rng)
    }

    fn bounded(mut self, rng: &mut Rng) -> Self {
        let low = rng.pick(&self.literals);
        match rng.below(6) {
            0 => {
                (self.declared, self.schema) =
                    (format!(r#", range: ">= {low}""#), format!(r#"{}, "minimum": {low}"#, self.schema))
            }
            1 => {
                (self.declared, self.schema) =
                    (format!(r#", range: "< {low}""#), format!(r#"{}, "exclusiveMaximum": {low}"#, self.schema))
            }
            _ => {}
        }
        self
    }

    fn dates(rng: &mut Rng, count: usize) -> Self {
        let start = rng.pick(&[-3, 19_779]);
        let days: Vec<i64> = ladder(rng, count, 3 * count).map(|at| start + at as i64).collect();
        let literals = days.iter().map(|&at| format!("date({})", day(at))).collect();
        Self::new(
            "date",
            r#""type": "string", "format": "date""#,
            literals,
            days.iter().flat_map(|at| at - 1..=at + 1).map(day),
        )
    }

    fn days(rng: &mut Rng, count: usize) -> Self {
        let spans: Vec<i64> = ladder(rng, count, 3 * count).map(|at| at as i64 - 2).collect();
        Self {
            ty: "days",
            expression: "@ - @_b",
            literals: spans.iter().map(i64::to_string).collect(),
            probes: spans
                .iter()
                .flat_map(|at| at - 1..=at + 1)
                .map(|at| (day(19_780 + at), Some(day(19_780))))
                .collect(),
            ..Self::dates(rng, 1)
        }
    }

    fn booleans() -> Self {
        let both = ["false", "true"].map(str::to_owned);
        Self { is_ordered: false, ..Self::new("boolean", r#""type": "boolean""#, both.to_vec(), both.into_iter()) }
    }

    fn closed_strings(count: usize) -> Self {
        let words: Vec<String> = (0..count).rev().map(|at| format!("\"w{at}\"")).collect();
        let probes = words.iter().cloned().chain([json::quoted("stray")]);
        let column = Self::new("string", &format!(r#""enum": [{}]"#, words.join(", ")), words.clone(), probes);
        Self { is_ordered: false, declared: format!(", values: [{}]", words.join(", ")), ..column }
    }

    fn open_strings(rng: &mut Rng, count: usize) -> Self {
        let word = |at: usize| format!("{}{at}", ["", "é", "other", "a longer word "][at % 4]);
        let words: BTreeSet<String> = ladder(rng, count, 3 * count).map(word).collect();
        let probes = words.iter().flat_map(|word| [word.clone(), format!("{word}\0")]).chain([String::new()]);
        let literals = words.iter().map(|word| json::quoted(word)).collect();
        let column = Self::new("string", r#""type": "string""#, literals, probes.map(|word| json::quoted(&word)));
        Self { is_ordered: rng.one_in(3), ..column }
    }

    /// Each expression gives `@` when `@_b` is 1, so the probes still fall on the boundaries.
    fn computed(rng: &mut Rng, count: usize) -> Self {
        let expression = rng.pick(&["@ / @_b", "@ * @_b", "if @_b > 0 then @ else -@", "floor(@) + @_b - 1"]);
        let mut column = Self { expression, ..Self::numbers(rng, count) };
        column.schema = r#""type": "number""#.to_owned();
        column.probes.iter_mut().for_each(|probe| probe.1 = Some("1".to_owned()));
        column.probes.extend(
            [("1", "0"), ("1", "-3"), ("7e28", "0.1"), ("1e-28", "0.1")]
                .map(|(a, b)| (a.to_owned(), Some(b.to_owned()))),
        );
        column
    }

    /// A cell that `not(...)` can surround.
    pub fn positive_cell(&self, rng: &mut Rng) -> String {
        let tests: Vec<String> = (0..rng.pick(&[1, 1, 1, 2, 3])).map(|_| self.test(rng)).collect();
        tests.join(", ")
    }

    pub fn cell(&self, rng: &mut Rng) -> String {
        let cell = self.positive_cell(rng);
        if rng.one_in(6) { format!("not({cell})") } else { cell }
    }

    fn test(&self, rng: &mut Rng) -> String {
        let at = rng.below(self.literals.len());
        match rng.below(if self.is_ordered { 16 } else { 6 }) {
            0 if self.optional || self.in_parent => "null".to_owned(),
            1 if rng.one_in(2) => format!("!= {}", self.literals[at]),
            0..6 => self.literals[at].clone(),
            6..10 => format!("{} {}", rng.pick(&["<", "<=", ">", ">="]), self.literals[at]),
            _ => self.range(rng, at),
        }
    }

    pub fn range(&self, rng: &mut Rng, from: usize) -> String {
        let high = &self.literals[(from + 1 + rng.below(3)).min(self.literals.len() - 1)];
        format!("{}{}..{high}{}", rng.pick(&["[", "[", "(", "]"]), self.literals[from], rng.pick(&["]", "]", ")"]))
    }
}

/// At most `count` distinct numbers below `bound`, in ascending order.
fn ladder(rng: &mut Rng, count: usize, bound: usize) -> impl Iterator<Item = usize> + use<> {
    (0..count).map(|_| rng.below(bound)).collect::<BTreeSet<_>>().into_iter()
}

fn day(number: i64) -> String {
    format!("\"{}\"", date::from_days(number).unwrap())
}
