//! A random table as YAML, with its schema and its facts.

use std::path::{Path, PathBuf};

use spine_core::Decimal;

use crate::Rng;
use crate::column::Column;

/// Which form of generated code a table is meant to reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// A `match`, and few enough facts to try them all.
    Small,
    /// Bitsets, of one chunk or of several.
    Large,
    /// Bitsets in which neighbouring classes share a row.
    SharedRows,
    /// The winner of each class of one column.
    Lookup,
}

/// A table, and what is needed to probe it.
pub struct Table {
    /// Its `id`, and the stem of its files.
    pub id: String,
    /// Whether the rules were made so that no two overlap.
    pub is_disjoint: bool,
    facts: Vec<Column>,
    /// For each column, its place in `facts`. Two columns may share one.
    columns: Vec<usize>,
    has_schema: bool,
    body: String,
}

impl Table {
    /// The same seed and size always give the same table.
    pub fn new(seed: u64, size: Size) -> Self {
        let rng = &mut Rng(seed);
        let (count, literals) = match size {
            Size::Small => (1 + rng.below(3), 2 + rng.below(3)),
            Size::Lookup => (1, 20),
            _ => (3 + rng.below(4), 20),
        };
        let mut facts: Vec<Column> = (0..count).map(|at| Column::random(rng, format!("x{at}"), literals)).collect();
        let has_schema = rng.one_in(2);
        for fact in &mut facts {
            fact.in_parent = has_schema && !fact.is_computed() && rng.one_in(2);
        }
        if size == Size::SharedRows {
            let values: Vec<Decimal> = (0..5200).map(|at| Decimal::new(at * 7 - 9000, 1)).collect();
            facts.truncate(2);
            facts[0] = Column { fact: "x0".to_owned(), ..Column::of_decimals(&values) };
        }
        let mut columns: Vec<usize> = (0..facts.len()).collect();
        columns.extend(rng.one_in(4).then(|| rng.below(facts.len())));
        let mut table =
            Self { id: format!("t{seed}"), is_disjoint: false, facts, columns, has_schema, body: String::new() };
        let rules = table.rules(rng, size);
        table.body = table.body(rng, &rules, ["UNIQUE", "FIRST", "PRIORITY"][(seed % 3) as usize]);
        table
    }

    /// Whether some column is computed, so that the analysis may find what no facts can reach.
    pub fn has_computed_columns(&self) -> bool {
        self.facts.iter().any(|fact| fact.is_computed() && fact.ty != "days")
    }

    fn column(&self, at: usize) -> &Column {
        &self.facts[self.columns[at]]
    }

    fn rules(&mut self, rng: &mut Rng, size: Size) -> Vec<Vec<String>> {
        let scattered = |rng: &mut Rng| -> Vec<String> {
            (0..self.columns.len())
                .map(|at| if rng.one_in(4) { "-".to_owned() } else { self.column(at).cell(rng) })
                .collect()
        };
        if size == Size::SharedRows {
            let rule = |at: usize| [vec![self.column(0).range(rng, 2 * at)], scattered(rng).split_off(1)].concat();
            return (0..2600).map(rule).collect();
        }
        if rng.one_in(2) {
            let count = if size == Size::Small { 1 + rng.below(7) } else { rng.pick(&[65, 128, 129, 300]) };
            return (0..count).map(|_| scattered(rng)).collect();
        }
        // A partition, perhaps with one slip: the kind of table that people write.
        let mut rules = self.partition(rng, 0);
        self.is_disjoint = true;
        match (rng.below(4), rng.below(rules.len())) {
            (0, rule) => _ = rules.remove(rule),
            (1, rule) => (rules[rule][0], self.is_disjoint) = (self.column(0).cell(rng), false),
            _ => {}
        }
        rules
    }

    fn partition(&self, rng: &mut Rng, from: usize) -> Vec<Vec<String>> {
        if from == self.columns.len() {
            return vec![Vec::new()];
        }
        let cell = self.column(from).positive_cell(rng);
        let sides = [format!("not({cell})"), cell].into_iter();
        sides
            .flat_map(|cell| {
                self.partition(rng, from + 1).into_iter().map(move |rest| [vec![cell.clone()], rest].concat())
            })
            .collect()
    }

    fn body(&self, rng: &mut Rng, rules: &[Vec<String>], hit_policy: &str) -> String {
        let mut yaml = format!("id: {}\nversion: 1\nhit_policy: {hit_policy}\n", self.id);
        if self.has_schema {
            yaml += &format!("input_data: {{f: {{schema: {}.json}}}}\n", self.id);
        }
        yaml += "inputs:\n";
        for at in 0..self.columns.len() {
            let column = self.column(at);
            let parent = if !self.has_schema {
                ""
            } else if column.in_parent {
                "f.p."
            } else {
                "f."
            };
            let expression = column.expression.replace('@', &format!("{parent}{}", column.fact));
            let declared = if self.has_schema { "" } else { &column.declared };
            yaml += &format!(
                "  - {{name: c{at}, expression: '{expression}', type: {}, optional: {}{declared}}}\n",
                column.ty, column.optional
            );
        }
        yaml += "outputs:\n  - {name: amount, type: number, range: '!= 0'}\n  - {name: grade, type: string, values: [a, b, c]}\n";
        yaml += "  - {name: level, type: integer, values: [2, 1], optional: true}\n";
        let is_numeric = |at: &usize| {
            let column = self.column(*at);
            matches!(column.ty, "number" | "integer") && !column.optional && !column.in_parent
        };
        let numeric = (0..self.columns.len()).find(is_numeric).filter(|_| rng.one_in(2));
        let then = |rng: &mut Rng| {
            let amount = match numeric.filter(|_| rng.one_in(3)) {
                Some(at) => format!("{{expression: '{} c{at}'}}", rng.pick(&["1.50 *", "10 /", "2 -"])),
                None => format!("{}.50", rng.below(100)),
            };
            format!(
                "{{amount: {amount}, grade: {}, level: {}}}",
                rng.pick(&["a", "b", "c"]),
                rng.pick(&["1", "2", "null"])
            )
        };
        yaml += "rules:\n";
        for cells in rules {
            let when: Vec<String> = cells.iter().enumerate().map(|(at, cell)| format!("c{at}: '{cell}'")).collect();
            let annotation =
                if rng.one_in(8) { format!(", annotation: note {}", rng.below(1000)) } else { String::new() };
            yaml += &format!("  - {{when: {{{}}}, then: {}{annotation}}}\n", when.join(", "), then(rng));
        }
        if rng.one_in(3) {
            yaml += &format!("default: {}\n", then(rng));
        }
        yaml
    }

    fn schema(&self) -> String {
        let object = |in_parent: bool, more: Option<String>| {
            let (mut properties, mut required) = (Vec::from_iter(more), Vec::new());
            for fact in self.facts.iter().filter(|fact| fact.in_parent == in_parent) {
                let schema = format!("{{{}}}", fact.schema);
                let schema =
                    if fact.optional { format!(r#"{{"anyOf": [{schema}, {{"type": "null"}}]}}"#) } else { schema };
                for suffix in &["", "_b"][..1 + usize::from(fact.is_computed())] {
                    properties.push(format!(r#""{}{suffix}": {schema}"#, fact.fact));
                    required.extend((!fact.optional).then(|| format!(r#""{}{suffix}""#, fact.fact)));
                }
            }
            format!(
                r#"{{"type": "object", "properties": {{{}}}, "required": [{}]}}"#,
                properties.join(", "),
                required.join(", ")
            )
        };
        object(false, Some(format!(r#""p": {}"#, object(true, None))))
    }

    /// Writes the table and its schema, and gives the table's path.
    pub fn write(&self, folder: &Path, allow: &str) -> PathBuf {
        let path = folder.join(format!("{}.dmn.yaml", self.id));
        std::fs::write(&path, format!("{}allow: [{allow}]\n", self.body)).unwrap();
        if self.has_schema {
            std::fs::write(folder.join(format!("{}.json", self.id)), self.schema()).unwrap();
        }
        path
    }

    fn json(&self, choices: &[usize], has_parent: bool) -> String {
        let members = |in_parent: bool| -> Vec<String> {
            let chosen = self.facts.iter().zip(choices).filter(|(fact, _)| fact.in_parent == in_parent);
            let of_fact = |(Column { fact, probes, .. }, &choice): (&Column, &usize)| {
                let (own, other) = &probes[choice];
                [
                    (!own.is_empty()).then(|| format!(r#""{fact}":{own}"#)),
                    other.as_ref().map(|other| format!(r#""{fact}_b":{other}"#)),
                ]
            };
            chosen.flat_map(of_fact).flatten().collect()
        };
        let mut outer = members(false);
        outer.extend((self.has_schema && has_parent).then(|| format!(r#""p":{{{}}}"#, members(true).join(","))));
        if self.has_schema { format!(r#"{{"f":{{{}}}}}"#, outer.join(",")) } else { format!("{{{}}}", outer.join(",")) }
    }

    /// Every combination of probes. Some are invalid on purpose.
    pub fn all_facts(&self) -> Vec<String> {
        let combinations = self.facts.iter().fold(vec![Vec::new()], |so_far: Vec<Vec<usize>>, fact| {
            so_far
                .iter()
                .flat_map(|start| (0..fact.probes.len()).map(move |next| [start, &[next][..]].concat()))
                .collect()
        });
        let all = combinations.iter().flat_map(|choices| [self.json(choices, true), self.json(choices, false)]);
        all.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// Each probe of each column, several times with the other columns at random. A column with
    /// thousands of probes gives an even sample of them.
    pub fn boundary_facts(&self) -> Vec<String> {
        let (rng, mut facts) = (&mut Rng(0), Vec::new());
        for (at, fact) in self.facts.iter().enumerate() {
            let count = fact.probes.len();
            for turn in (0..count * 8).step_by((count / 200) | 1) {
                let mut choices: Vec<usize> = self.facts.iter().map(|other| rng.below(other.probes.len())).collect();
                choices[at] = turn % count;
                facts.push(self.json(&choices, !rng.one_in(8)));
            }
        }
        facts
    }
}
