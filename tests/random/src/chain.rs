//! A random workflow with people, a list and invariants, over so few facts that every case can be tried.

use std::fs;
use std::path::{Path, PathBuf};

use crate::policy::NUMBERS;
use crate::{FIELDS, Forms, Policy, Rng};

const LIST: &str = r#"{"type": "array", "maxItems": 2, "items": {"type": "integer", "minimum": 0, "maximum": 2}}"#;
const LISTS: [&str; 4] = ["[]", "[0]", "[2,1]", "[1,1]"];

/// A calculation, and the ways in which its node may be written.
const BILL: &str = r#"{id: bill, version: 1, uses: all.lib.yaml, let: {net: 'get or else(t0.n, two) + count(l)', gross: net * rate / 4},
    outputs: [{name: n, expression: gross, decimals: 2}, {name: text, expression: 'format number(gross, 2)'}]}"#;
const BILLS: &[&str] = &[
    "inputs: [l, t0]",
    "inputs: [l, t0], only_if: count(l) > rate",
    "inputs: [l, t0], only_if: t0 != null, for_each: {item: l}",
];
/// Invariants over several values. A person's override can break the first two.
const CONDITIONS: &[&str] = &[
    "get or else(t0.n, 0) + get or else(t1.n, 0) <= 6 + rate",
    "t2 = null or t2.n != twice(two) or f.a != rate",
    "every n in each.n satisfies n = null or n <= sum(l) + limits.most",
];
const REPLACEMENTS: &[&str] = &["two: 1", "rate: 2", "rate: {from: {2026-01-01: 3, 2027-01-04: 1}}, bands: [2, 2, 0]"];

/// What can be given or left out: the fields of `f`, the list, and the edge's field.
pub const CHAIN_INPUTS: [(&str, &[&str]); 5] =
    [("f.a", FIELDS[0].1), ("f.b", FIELDS[1].1), ("f.c", FIELDS[2].1), ("l", &LISTS), ("e.d", &["0", "1", "2"])];

/// Writes a workflow named `name` into a new folder: the edge `e`, the tables `t0` to `t2`, a
/// `for_each` over the fact `l`, and `total` above them.
pub fn write_chain(rng: &mut Rng, forms: Forms, folder: &Path, name: &str) -> PathBuf {
    let policy = Policy::new(rng, true, forms);
    let path = policy.write(folder, "");
    let mut yaml = fs::read_to_string(&path).unwrap().replace("name: w", &format!("name: {name}"));
    yaml = yaml.replace("{f: {schema: f.json}}", "{f: {schema: f.json}, l: {schema: l.json}}");
    yaml = yaml.replace("{agent: agent.yaml}", "{agent: agent.yaml, sees: [f]}");
    for node in 0..3 {
        // A person is never asked about a table that collects.
        let collects = fs::read_to_string(folder.join(format!("t{node}.dmn.yaml"))).unwrap().contains("COLLECT");
        if !collects && rng.one_in(3) {
            let human = format!("{{id: t{node}, requires_human: {{when: {{n: '{}'}}}},", rng.pick(NUMBERS));
            yaml = yaml.replace(&format!("{{id: t{node},"), &human);
        }
    }
    yaml += "  - {id: each, decision: each.dmn.yaml, inputs: [l, f, t0], for_each: {item: l}}\n";
    if forms == Forms::All {
        yaml += &format!("  - {{id: bill, decision: bill.dmn.yaml, {}}}\n", rng.pick(BILLS));
        fs::write(folder.join("bill.dmn.yaml"), BILL).unwrap();
    }
    // Two names for one input must each be given it.
    yaml += "  - {id: total, decision: total.dmn.yaml, inputs: [each, t1, {again: t1}, t2]}\n";
    yaml += rng.pick(&["", "", "results: [total]\n", "results: [t2.n]\n", "results: [t1, each.n]\n"]);
    if rng.one_in(3) {
        let values = policy.values(true);
        let (given, expected) = (rng.pick(&values), rng.pick(&values[4..]));
        yaml += &format!(
            "invariants:\n  - {{name: i, given: {{{}: '{}'}}, expect: {{{}: '{}'}}, check: run_time}}\n",
            given.0,
            rng.pick(given.1),
            expected.0,
            rng.pick(expected.1)
        );
    } else if forms == Forms::All && rng.one_in(2) {
        yaml += &format!("invariants:\n  - {{name: i, expect: '{}', check: run_time}}\n", rng.pick(CONDITIONS));
    }
    if forms == Forms::All && rng.one_in(2) {
        fs::write(folder.join("base.yaml"), yaml).unwrap();
        yaml = format!("extends: base.yaml\nname: {name}\nconstants: {{{}}}\n", rng.pick(REPLACEMENTS));
    }
    fs::write(folder.join("l.json"), LIST).unwrap();
    fs::write(folder.join("each.dmn.yaml"), each(rng)).unwrap();
    fs::write(folder.join("total.dmn.yaml"), total(rng)).unwrap();
    fs::write(&path, yaml).unwrap();
    path
}

fn table(id: &str, columns: [&str; 2], output: &str, rng: &mut Rng) -> String {
    let mut yaml = format!("id: {id}\nversion: 1\nhit_policy: FIRST\nallow: [gap, dead-rule, unproven]\n");
    yaml += &format!("inputs: [{{name: x, expression: {}}}, {{name: y, expression: {}}}]\n", columns[0], columns[1]);
    yaml += "outputs: [{name: n, type: number, optional: true}]\nrules:\n";
    yaml += &format!("  - {{when: {{x: '{}'}}, then: {{n: 1}}}}\n", rng.pick(NUMBERS));
    yaml += &format!("  - {{when: {{y: '{}'}}, then: {{n: {{expression: '{output}'}}}}}}\n", rng.pick(NUMBERS));
    if rng.one_in(6) { yaml } else { yaml + "default: {n: 0}\n" }
}

fn each(rng: &mut Rng) -> String {
    let other = rng.pick(&["f.a", "t0.n", "item + 1"]);
    table("each", ["item", other], rng.pick(&["item", "item * 2", "2 / item", "f.a"]), rng)
}

fn total(rng: &mut Rng) -> String {
    let first = rng.pick(&["t2.n", "t1.n", "t2.n, type: number, range: '< 3'"]);
    let second = rng.pick(&["count(each)", "again.n", "'count(each[n = 1])'"]);
    table("total", [first, second], rng.pick(&["count(each)", "t1.n", "again.n", "2"]), rng)
}

/// A place among the values of each of the [`CHAIN_INPUTS`], in every combination.
pub fn chain_choices() -> Vec<[usize; 5]> {
    let count: usize = CHAIN_INPUTS.iter().map(|(_, values)| values.len()).product();
    let choice = |mut number: usize| {
        CHAIN_INPUTS.map(|(_, values)| {
            let place = number % values.len();
            number /= values.len();
            place
        })
    };
    (0..count).map(choice).collect()
}

/// The facts and the edge's answer as JSON, without the inputs that are not `known`.
pub fn chain_case(choice: [usize; 5], known: [bool; 5]) -> (String, String) {
    let members = |places: std::ops::Range<usize>| -> Vec<String> {
        let member = |at: usize| {
            let (path, values) = CHAIN_INPUTS[at];
            format!("\"{}\":{}", &path[path.len() - 1..], values[choice[at]])
        };
        places.filter(|&at| known[at]).map(member).collect()
    };
    let facts = [vec![format!("\"f\":{{{}}}", members(0..3).join(","))], members(3..4)].concat();
    (format!("{{{}}}", facts.join(",")), format!("{{{}}}", members(4..5).concat()))
}
