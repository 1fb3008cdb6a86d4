//! A random table or workflow over so few facts that every case can be tried.

use std::path::{Path, PathBuf};

use crate::forms::{self, Library};
use crate::{Forms, Rng, Trap};

const FACTS: &str = r#"{"type": "object", "required": ["a", "b"], "properties": {
    "a": {"type": "integer", "minimum": 0, "maximum": 4}, "b": {"enum": ["x", "y", "z"]}, "c": {"type": ["boolean", "null"]}}}"#;
const GATE: &str =
    r#"{"type": "object", "required": ["d"], "properties": {"d": {"type": "integer", "minimum": 0, "maximum": 2}}}"#;
pub(crate) const NUMBERS: &[&str] = &["0", "< 2", ">= 2", "[1..3]", "> 3", "!= 2", "1, 4", "<= 3", "not(0, 3)"];
const LETTERS: &[&str] = &["x", "y", "z", "x, z", "not(x)"];
const FLAGS: &[&str] = &["true", "false", "null", "not(true)"];
const LEVELS: &[&str] = &["low", "mid", "high", "low, mid", "not(mid)"];

/// Each field of the fact `f`, with every value that it can have, lowest first.
pub const FIELDS: [(&str, &[&str]); 3] =
    [("a", &["0", "1", "2", "3", "4"]), ("b", &["\"x\"", "\"y\"", "\"z\""]), ("c", &["false", "true", "null"])];

/// A path, and the cells that may test it.
pub type Testable = (String, &'static [&'static str]);

/// One table, or a workflow of three over the edge node `e`.
#[derive(Clone)]
pub struct Policy {
    tables: Vec<Table>,
    /// Whether some column or output is computed, so that a proof may fail.
    pub computes: bool,
    /// The order in which the nodes are written.
    order: [usize; 3],
    library: Option<Library>,
    /// The `only_if` of each table, and then of the edge node.
    conditions: [Option<String>; 4],
}

#[derive(Clone)]
struct Table {
    hit_policy: &'static str,
    trap: Option<&'static Trap>,
    forms: Forms,
    columns: Vec<Testable>,
    rules: Vec<(Vec<&'static str>, String)>,
    default: Option<String>,
}

impl Policy {
    fn empty(computes: bool) -> Self {
        Self { tables: Vec::new(), computes, order: [0, 1, 2], library: None, conditions: Default::default() }
    }

    /// The same seed always gives the same policy.
    pub fn new(rng: &mut Rng, is_workflow: bool, forms: Forms) -> Self {
        let mut policy = Self::empty(rng.one_in(3) || forms == Forms::All);
        if forms == Forms::All {
            policy.library = Some(Library::new(rng));
            let below = [Some(0), Some(1), Some(2), None];
            policy.conditions = below.map(|below| rng.one_in(2).then(|| forms::only_if(rng, below)));
        }
        for _ in 0..if is_workflow { 3 } else { 1 } {
            let single =
                ["FIRST", "FIRST", "FIRST", "PRIORITY", "UNIQUE", "ANY", "COLLECT SUM", "COLLECT MAX", "COLLECT COUNT"];
            let hit_policy = if !is_workflow && rng.one_in(8) {
                rng.pick(&["RULE ORDER", "OUTPUT ORDER"])
            } else {
                rng.pick(&single)
            };
            let mut columns = policy.values(is_workflow);
            if forms == Forms::All {
                columns.push((rng.pick(forms::EXPRESSIONS).to_owned(), forms::CELLS));
            } else if policy.computes {
                columns.push((rng.pick(&["f.a * 2 - 1", "12 / f.a", "4 - f.a"]).to_owned(), NUMBERS));
            }
            while columns.len() > 3 {
                columns.remove(rng.below(columns.len().min(4)));
            }
            let mut table = Table { hit_policy, trap: None, forms, columns, rules: Vec::new(), default: None };
            let most = if matches!(hit_policy, "UNIQUE" | "ANY") { 2 } else { 5 };
            table.rules = (0..=rng.below(most)).map(|_| table.rule(rng, policy.computes)).collect();
            let has_default = hit_policy != "COLLECT COUNT" && rng.one_in(8) == hit_policy.starts_with("COLLECT");
            table.default = has_default.then(|| table.then(rng, policy.computes));
            policy.tables.push(table);
        }
        policy
    }

    /// One whose outputs are a trap. Its rules overlap a lot, and its first two nodes do not read each other.
    pub fn with_trap(rng: &mut Rng, is_workflow: bool, trap: &'static Trap) -> Self {
        let mut policy = Self::empty(true);
        let facts = policy.values(is_workflow);
        for at in 0..if is_workflow { 3 } else { 1 } {
            let columns = vec![if at == 2 { rng.pick(&policy.values(true)) } else { rng.pick(&facts) }];
            let hit_policy = rng.pick(trap.hit_policies);
            let mut table =
                Table { hit_policy, trap: Some(trap), forms: Forms::Plain, columns, rules: Vec::new(), default: None };
            table.rules = (0..2 + rng.below(3)).map(|_| table.rule(rng, true)).collect();
            if rng.one_in(2) {
                let cell = rng.pick(table.columns[0].1);
                table.rules.extend(trap.ending.iter().map(|expression| (vec![cell], computed(expression))));
            }
            policy.tables.push(table);
        }
        policy
    }

    /// The same with two nodes or two rules in each other's places, or with other outputs in one rule.
    pub fn rearranged(&self, rng: &mut Rng) -> Self {
        let mut edited = self.clone();
        let table = &mut edited.tables[rng.below(self.tables.len())];
        let rule = rng.below(table.rules.len());
        let next = (rule + 1) % table.rules.len();
        match rng.below(4) {
            0 | 1 if self.tables.len() > 1 => edited.order.swap(0, 1),
            0..=2 => table.rules.swap(rule, next),
            _ => table.rules[rule].1 = table.then(rng, true),
        }
        edited
    }

    /// What the first table's first column reads.
    pub fn first_column(&self) -> &str {
        &self.tables[0].columns[0].0
    }

    /// The facts, the edge's field and the outputs of the nodes so far.
    pub fn values(&self, is_workflow: bool) -> Vec<Testable> {
        let mut values = vec![("f.a".to_owned(), NUMBERS), ("f.b".to_owned(), LETTERS), ("f.c".to_owned(), FLAGS)];
        values.extend(is_workflow.then(|| ("e.d".to_owned(), NUMBERS)));
        for (at, table) in self.tables.iter().enumerate().filter(|(_, table)| !table.hit_policy.ends_with("ORDER")) {
            let node = if is_workflow { format!("t{at}.") } else { String::new() };
            values.push((format!("{node}n"), table.trap.map_or(NUMBERS, |trap| trap.cells)));
            values.extend(table.has_level().then(|| (format!("{node}level"), LEVELS)));
        }
        values
    }

    /// The same with one edit, which may change nothing.
    pub fn edited(&self, rng: &mut Rng) -> Self {
        let mut edited = self.clone();
        if let Some(library) = &mut edited.library
            && !rng.one_in(3)
        {
            let node = rng.below(4);
            if self.tables.len() == 1 || rng.one_in(2) {
                library.edit(rng);
            } else {
                edited.conditions[node] = (!rng.one_in(4)).then(|| forms::only_if(rng, (node < 3).then_some(node)));
            }
            return edited;
        }
        let table = &mut edited.tables[rng.below(self.tables.len())];
        let (rule, other, column) =
            (rng.below(table.rules.len()), rng.below(table.rules.len()), rng.below(table.columns.len()));
        match rng.below(8) {
            0 | 1 => table.rules[rule].0[column] = rng.pick(table.columns[column].1),
            2 => table.rules[rule].1 = table.then(rng, self.computes),
            3 => table.rules.swap(rule, other),
            4 if table.rules.len() > 1 => _ = table.rules.remove(rule),
            5 if table.rules[rule].0[column] == "-" && table.columns[column].1 == NUMBERS => {
                table.rules.insert(rule, table.rules[rule].clone());
                (table.rules[rule].0[column], table.rules[rule + 1].0[column]) = ("< 2", ">= 2");
            }
            6 if table.has_level() && !table.hit_policy.ends_with("ORDER") => {
                table.hit_policy = rng.pick(&["FIRST", "PRIORITY", "UNIQUE", "ANY"])
            }
            _ => table.rules.insert(rule, table.rule(rng, self.computes)),
        }
        edited
    }

    /// Writes the files into a new folder, with `more` at the end of the one whose path it gives.
    pub fn write(&self, folder: &Path, more: &str) -> PathBuf {
        let write = |name: &str, text: String| {
            std::fs::create_dir_all(folder).and_then(|()| std::fs::write(folder.join(name), text)).unwrap();
            folder.join(name)
        };
        write("f.json", FACTS.to_owned());
        let mut facts = "input_data: {f: {schema: f.json}}\n".to_owned();
        let mut uses = "";
        if let Some(library) = &self.library {
            write("all.lib.yaml", library.yaml());
            facts += &library.keys();
            uses = "uses: all.lib.yaml\n";
        }
        if let [only] = &self.tables[..] {
            return write("t.dmn.yaml", format!("{}{facts}{more}", only.yaml("t")));
        }
        write("e.json", GATE.to_owned());
        write("agent.yaml", "name: agent\ninstructions: {inline: Read.}\ncommand: [cat]\n".to_owned());
        let only_if =
            |at: usize| self.conditions[at].as_ref().map(|it| format!(", only_if: '{it}'")).unwrap_or_default();
        let mut yaml = format!("name: w\nversion: 1\n{facts}nodes:\n");
        yaml += &format!("  - {{id: e, edge: {{agent: agent.yaml}}, gate: {{schema: e.json}}{}}}\n", only_if(3));
        for at in self.order {
            let table = &self.tables[at];
            write(&format!("t{at}.dmn.yaml"), table.yaml(&format!("t{at}")) + uses);
            let read = if table.trap.is_some() && at == 1 { 0 } else { at };
            let below: String = (0..read).map(|below| format!(", t{below}")).collect();
            yaml += &format!("  - {{id: t{at}, decision: t{at}.dmn.yaml, inputs: [f, e{below}]{}}}\n", only_if(at));
        }
        write("workflow.yaml", yaml + more)
    }
}

fn computed(expression: &str) -> String {
    format!("{{n: {{expression: '{expression}'}}}}")
}

impl Table {
    fn has_level(&self) -> bool {
        self.trap.is_none() && !self.hit_policy.starts_with("COLLECT")
    }

    fn rule(&self, rng: &mut Rng, computes: bool) -> (Vec<&'static str>, String) {
        let cells = self.columns.iter().map(|(_, cells)| if rng.one_in(2) { "-" } else { rng.pick(cells) }).collect();
        (cells, self.then(rng, computes))
    }

    fn then(&self, rng: &mut Rng, computes: bool) -> String {
        if let Some(trap) = self.trap {
            return computed(rng.pick(trap.expressions));
        }
        let n = match computes && rng.one_in(3) {
            true if self.forms == Forms::All => format!("{{expression: '{}'}}", rng.pick(forms::EXPRESSIONS)),
            true => format!("{{expression: '{}'}}", rng.pick(&["f.a", "f.a + 1", "1 + f.a", "4 - f.a", "min(f.a, 2)"])),
            false => rng.below(4).to_string(),
        };
        if self.has_level() { format!("{{level: {}, n: {n}}}", rng.pick(&LEVELS[..3])) } else { format!("{{n: {n}}}") }
    }

    fn yaml(&self, id: &str) -> String {
        let mut yaml = format!(
            "id: {id}\nversion: 1\nhit_policy: {}\nallow: [gap, overlap, dead-rule, unproven]\ninputs:\n",
            self.hit_policy
        );
        yaml.extend(
            self.columns
                .iter()
                .enumerate()
                .map(|(at, (path, _))| format!("  - {{name: c{at}, expression: '{path}'}}\n")),
        );
        let level = if self.has_level() { "{name: level, type: string, values: [low, mid, high]}, " } else { "" };
        let declared = self.trap.map_or("type: integer", |trap| trap.declared);
        yaml += &format!("outputs: [{level}{{name: n, {declared}}}]\nrules:\n");
        for (cells, then) in &self.rules {
            let when: Vec<String> = cells.iter().enumerate().map(|(at, cell)| format!("c{at}: '{cell}'")).collect();
            yaml += &format!("  - {{when: {{{}}}, then: {then}}}\n", when.join(", "));
        }
        if self.forms == Forms::All {
            yaml += forms::STEPS;
        }
        yaml + &self.default.as_ref().map(|then| format!("default: {then}\n")).unwrap_or_default()
    }
}
