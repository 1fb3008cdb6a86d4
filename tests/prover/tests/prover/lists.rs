//! Random workflows over a list of facts, a `for_each`, and a list of hits.
//!
//! No form depends on the order of the items, so the sorted lists stand for all the others.

use std::collections::{BTreeMap, BTreeSet};

use spine_core::Decimal;
use spine_core::policy::Policy;
use spine_random::Rng;

use crate::support::{Files, Tally, is_equivalent, policy, seeds, settled, trial};

/// The prover spells the first out, and follows one item of the second.
const LONGEST: [usize; 2] = [3, 7];
const OF_AN_ITEM: [&str; 8] = [
    "x.n",
    "x.n + f.a",
    "2 - x.n",
    "max(x.n, 0) * 3",
    "if x.n > 0 then f.a else 1",
    "abs(x.n)",
    "x.n * f.a",
    "count(f.xs[n > 0])",
];
const LISTS: [&str; 8] = [
    "each.y",
    "each.y",
    "f.xs.n",
    "each[y > 0].y",
    "f.xs[n != f.a].n",
    "(for v in f.xs.n return v + 1)",
    "fee.y",
    "concatenate(hits.points, each.y)",
];
/// `#` stands for a list.
const OF_LISTS: [&str; 13] = [
    "sum(#)",
    "sum(#)",
    "count(#)",
    "max(append(#, -2))",
    "min(append(#, 2))",
    "sum(#) - sum(#)",
    "count(#) - count(#)",
    "count(distinct values(#))",
    "count(reverse(#)) - count(f.xs)",
    "if some v in # satisfies v > 1 then 1 else 0",
    "if every v in # satisfies v >= 0 then f.a else 5",
    "if list contains(#, f.a) then 1 else 0",
    "min(sum(#), 4)",
];

/// `f.a`, and the `n` of each item, sorted.
type Case = (i64, Vec<i64>);

#[derive(Clone)]
struct Workflow {
    longest: usize,
    of_an_item: &'static str,
    hits: [&'static str; 3],
    fee: i64,
    total: String,
}

impl Workflow {
    fn random(rng: &mut Rng) -> Self {
        let (longest, of_an_item) = (rng.pick(&LONGEST), rng.pick(&OF_AN_ITEM));
        let form = rng.pick(&OF_LISTS);
        let total = form.chars().map(|c| if c == '#' { rng.pick(&LISTS).to_owned() } else { c.to_string() }).collect();
        let hits = [
            "{when: {f.a: 0}, then: {points: 1}}",
            "{when: {f.a: '> 0'}, then: {points: 2}}",
            "{when: {f.a: 2}, then: {points: -1}}",
        ];
        Self { longest, of_an_item, hits, fee: 2, total }
    }

    /// Swapping the first two hits changes nothing, but it moves their slots.
    fn edited(&self, rng: &mut Rng) -> Self {
        let mut new = self.clone();
        if rng.below(2) == 0 {
            new.hits.swap(0, 1);
        }
        match rng.below(4) {
            0 => new.of_an_item = rng.pick(&OF_AN_ITEM),
            1 => new.fee += 1,
            2 => new.total = format!("max({}, 0)", self.total),
            _ => new.total = format!("min({}, 7)", self.total),
        }
        new
    }

    fn files(&self, invariant: &str) -> Files {
        let Self { longest, of_an_item, hits, fee, total } = self;
        let schema = format!(
            r#"{{"type": "object", "required": ["a", "xs"], "properties": {{
  "a": {{"type": "integer", "minimum": 0, "maximum": 2}},
  "xs": {{"type": "array", "maxItems": {longest}, "items": {{"type": "object", "required": ["n"],
    "properties": {{"n": {{"type": "integer", "minimum": -1, "maximum": 1}}}}}}}}}}}}"#
        );
        let workflow = format!(
            "name: w
version: 1
input_data: {{f: {{schema: f.json}}}}
nodes:
  - {{id: each, decision: each.dmn.yaml, inputs: [f], for_each: {{x: f.xs}}}}
  - {{id: hits, decision: hits.dmn.yaml, inputs: [f]}}
  - {{id: fee, decision: fee.dmn.yaml, inputs: [hits], for_each: {{hit: hits}}}}
  - {{id: total, decision: total.dmn.yaml, inputs: [f, each, hits, fee]}}
invariants: [{invariant}]"
        );
        let hits = format!(
            "{{id: hits, version: 1, hit_policy: COLLECT, outputs: [{{name: points, type: integer}}], rules: [{}]}}",
            hits.join(", ")
        );
        let calculation = |id: &str, formula: &str| {
            format!("{{id: {id}, version: 1, outputs: [{{name: y, expression: '{formula}'}}]}}")
        };
        vec![
            ("f.json", schema),
            ("workflow.yaml", workflow),
            ("each.dmn.yaml", calculation("each", of_an_item)),
            ("hits.dmn.yaml", hits),
            ("fee.dmn.yaml", calculation("fee", &format!("hit.points * {fee}"))),
            ("total.dmn.yaml", calculation("total", total)),
        ]
    }

    fn cases(&self) -> Vec<Case> {
        let mut lists = vec![Vec::new()];
        for n in -1..=1 {
            let longer = |list: Vec<i64>| {
                (0..=self.longest - list.len()).map(move |count| [&list[..], &vec![n; count]].concat())
            };
            lists = lists.into_iter().flat_map(longer).collect();
        }
        (0..=2).flat_map(|a| lists.iter().map(move |list| (a, list.clone()))).collect()
    }
}

fn facts((a, list): &Case) -> String {
    let items: Vec<String> = list.iter().map(|n| format!(r#"{{"n": {n}}}"#)).collect();
    format!(r#"{{"f": {{"a": {a}, "xs": [{}]}}}}"#, items.join(", "))
}

fn total(policy: &Policy, case: &Case) -> Decimal {
    let verdict = trial(policy, &facts(case)).verdicts.pop().flatten().unwrap().unwrap();
    verdict[0].outputs[0].ordinal().unwrap()
}

/// Each case that has one item raised by 1.
fn raised((a, list): &Case) -> impl Iterator<Item = Case> {
    (0..list.len()).filter(|&item| list[item] < 1).map(|item| {
        let mut list = list.clone();
        list[item] += 1;
        list.sort_unstable();
        (*a, list)
    })
}

#[test]
fn claims_about_totals_of_lists_are_settled_as_trying_every_list_settles_them() {
    let mut tally = Tally::default();
    for mut rng in seeds(50) {
        let workflow = Workflow::random(&mut rng);
        let policy = policy(&workflow.files(""));
        let totals: BTreeMap<Case, Decimal> =
            workflow.cases().into_iter().map(|case| (case.clone(), total(&policy, &case))).collect();
        let values = Vec::from_iter(BTreeSet::from_iter(totals.values()));
        let (least, most) = (values[0], values[values.len() - 1]);
        let changes: Vec<Decimal> =
            totals.iter().flat_map(|(case, before)| raised(case).map(|after| totals[&after] - *before)).collect();

        let expect = |cell: String| format!("expect: {{total.y: '{cell}'}}");
        let never = |way: &str| format!("monotonic: {{input: f.xs.n, output: total.y, never: {way}}}");
        for (claim, truth) in [
            (expect(format!("[{least}..{most}]")), true),
            (expect(format!("> {least}")), false),
            (expect(format!("< {most}")), false),
            (expect(format!("!= {}", rng.pick(&values))), false),
            (never("falls"), changes.iter().all(|change| *change >= Decimal::ZERO)),
            (never("rises"), changes.iter().all(|change| *change <= Decimal::ZERO)),
        ] {
            let files = workflow.files(&format!("{{name: i, {claim}}}"));
            tally.add(settled(&files), truth, &files);
        }
    }
    tally.assert_that_few_are_open(6);
}

#[test]
fn two_workflows_are_equivalent_only_if_every_list_gets_the_same_verdicts() {
    let mut tally = Tally::default();
    for mut rng in seeds(50) {
        let workflow = Workflow::random(&mut rng);
        let files = workflow.edited(&mut rng).files("");
        let (old, new) = (policy(&workflow.files("")), policy(&files));
        let is_alike = |facts: String| trial(&old, &facts).values == trial(&new, &facts).values;
        tally.add(is_equivalent(&old, &new), workflow.cases().iter().map(facts).all(is_alike), &files);
    }
    tally.assert_that_few_are_open(6);
}
