use std::collections::BTreeMap;
use std::path::Path;

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::invariant::{Claim, Condition, Invariant};
use spine_core::policy::Policy;
use spine_core::value::Value;
use spine_core::{Decimal, json};
use spine_project::{Example, Style};
use spine_random::{Forms, Policy as RandomPolicy, Rng, TRAPS};

use super::{all_choices, example, example_of, load, scanned, shown};
use crate::support;

fn random_invariant(rng: &mut Rng, policy: &RandomPolicy, is_workflow: bool) -> Option<String> {
    let values = policy.values(is_workflow);
    let (inputs, outputs) = values.split_at(3 + usize::from(is_workflow));
    let output = outputs.get(rng.below(outputs.len().max(1)))?;
    let given: BTreeMap<_, _> = (0..rng.below(4)).map(|_| rng.pick(&values)).collect();
    let given: Vec<String> = given.into_iter().map(|(name, cells)| format!("{name}: '{}'", rng.pick(cells))).collect();
    let claim = match rng.one_in(2) {
        true => format!(
            "monotonic: {{input: {}, output: {}, never: {}}}",
            rng.pick(inputs).0,
            output.0,
            rng.pick(&["falls", "rises"])
        ),
        false => format!("expect: {{{}: '{}'}}", output.0, rng.pick(output.1)),
    };
    Some(format!("invariants:\n  - {{name: i, given: {{{}}}, {claim}}}\n", given.join(", ")))
}

/// What one case shows of an invariant.
struct Seen {
    is_given: bool,
    is_as_expected: bool,
    /// Of a monotonic one's input and output.
    ranks: Option<(Decimal, Decimal)>,
}

fn see(policy: &Policy, invariant: &Invariant, example: &Example) -> Seen {
    let values = scanned(policy, example, &invariant.terms().collect::<Vec<_>>()).1;
    let holds =
        |(one, value): (&Condition, &Option<Value>)| value.as_ref().is_some_and(|value| one.cell.accepts(value));
    let (given, rest) = values.split_at(invariant.given.len());
    let ranks = match (&invariant.claim, rest) {
        (Claim::Monotonic(claim), [Some(input), Some(output)]) => {
            claim.input.rank(input).zip(claim.output.rank(output))
        }
        _ => None,
    };
    Seen {
        is_given: invariant.given.iter().zip(given).all(holds),
        is_as_expected: invariant.expected().iter().zip(rest).all(holds),
        ranks,
    }
}

fn is_broken(invariant: &Invariant, first: &Seen, second: &Seen) -> bool {
    let Claim::Monotonic(claim) = &invariant.claim else { return first.is_given && !first.is_as_expected };
    let goes_wrong = first
        .ranks
        .zip(second.ranks)
        .is_some_and(|(a, b)| a.0 < b.0 && if claim.never_falls { b.1 < a.1 } else { b.1 > a.1 });
    goes_wrong && first.is_given && second.is_given
}

fn brute_force(policy: &Policy, invariant: &Invariant, is_workflow: bool) -> Option<Code> {
    let cases: Vec<_> =
        all_choices(is_workflow).into_iter().map(|choice| (choice, see(policy, invariant, &example(choice)))).collect();
    let raised = match &invariant.claim {
        Claim::Monotonic(claim) => ["f.a", "f.b", "f.c", "e.d"].iter().position(|name| *name == claim.input.name),
        Claim::Expect(_) => None,
    };
    let is_pair = |a: [usize; 4], b: [usize; 4]| (0..4).all(|at| Some(at) == raised || a[at] == b[at]);
    if cases.iter().any(|a| cases.iter().any(|b| is_broken(invariant, &a.1, &b.1) && is_pair(a.0, b.0))) {
        return Some(Code::Invariant);
    }
    cases.iter().all(|(_, seen)| !seen.is_given).then_some(Code::DeadInvariant)
}

fn reproduces(policy: &Policy, invariant: &Invariant, finding: &Diagnostic) -> bool {
    let more = |key| finding.more.iter().find(|(known, _)| *known == key).map(|(_, json)| json.as_str());
    let first = example_of(finding.facts.as_ref().unwrap(), more("edges"));
    let second = more("then").map(|then| {
        let tape = json::parse(then).unwrap();
        example_of(tape.root().get("facts").unwrap().source(), tape.root().get("edges").map(|edges| edges.source()))
    });
    is_broken(invariant, &see(policy, invariant, &first), &see(policy, invariant, second.as_ref().unwrap_or(&first)))
}

/// Holds the finding on an invariant to brute force. It gives whether the invariant is monotonic, and the finding.
fn try_one(random: &RandomPolicy, yaml: &str, is_workflow: bool, folder: &Path) -> (bool, &'static str) {
    let path = random.write(folder, yaml);
    let (policy, compilation) = (load(&path), support::compile(path.clone()));
    let invariant = &policy.lone_table().map_or(&policy.invariants, |table| &table.invariants)[0];
    let context = || shown(&path) + &compilation.render(Style::Plain);
    let (truth, finding) = (brute_force(&policy, invariant, is_workflow), compilation.diagnostics.first());
    let found = finding.map(|finding| finding.code);
    let is_cautious = found == Some(Code::UnprovenInvariant) || (found, truth) == (None, Some(Code::DeadInvariant));
    assert!(found == truth || random.computes && is_cautious, "{found:?} is not {truth:?}\n{}", context());
    assert!(found != Some(Code::Invariant) || reproduces(&policy, invariant, finding.unwrap()), "{}", context());
    (invariant.expected().is_empty(), found.map_or("proved", Code::name))
}

#[test]
fn no_error_unit_offset_or_rounding_lets_a_false_invariant_pass() {
    let folder = tempfile::tempdir().unwrap();
    for (kind, trap) in TRAPS.into_iter().enumerate() {
        let mut seen = BTreeMap::new();
        for seed in 0..100 {
            let rng = &mut Rng(seed);
            let random = RandomPolicy::with_trap(rng, false, trap);
            let (input, never) = (random.first_column(), rng.pick(&["falls", "rises"]));
            let yaml = match seed % 4 {
                0 => random_invariant(rng, &random, false).unwrap(),
                _ => format!("invariants: [{{name: i, monotonic: {{input: {input}, output: n, never: {never}}}}}]"),
            };
            let (_, found) = try_one(&random, &yaml, false, &folder.path().join(format!("{kind}-{seed}")));
            *seen.entry(found).or_insert(0) += 1;
        }
        println!("trap {kind}: {seen:?}");
        assert!(seen["proved"] > 15 && seen["invariant"] > 1);
    }
}

#[test]
fn proofs_agree_with_brute_force_and_examples_are_real() {
    let (folder, mut seen) = (tempfile::tempdir().unwrap(), BTreeMap::new());
    for seed in 0..400 {
        let (rng, is_workflow) = (&mut Rng(seed), seed % 3 == 0);
        let random = RandomPolicy::new(rng, is_workflow, Forms::Plain);
        let Some(yaml) = random_invariant(rng, &random, is_workflow) else { continue };
        let found = try_one(&random, &yaml, is_workflow, &folder.path().join(seed.to_string()));
        *seen.entry(found).or_insert(0) += 1;
    }
    println!("by whether it is monotonic: {seen:?}");
    assert!([false, true].iter().all(|kind| ["proved", "invariant"].iter().all(|found| seen[&(*kind, *found)] > 15)));
    assert!(
        seen.iter().filter(|((_, found), _)| *found == "unproven-invariant").map(|(_, count)| count).sum::<u32>() < 15
    );
}

/// Its `expect` is one FEEL condition, and its `given` may be.
fn random_condition(rng: &mut Rng, policy: &RandomPolicy, is_workflow: bool) -> Option<String> {
    let mut numbers = policy.values(is_workflow);
    numbers.retain(|(name, _)| name.ends_with('n'));
    numbers.first()?;
    let (one, other) = (rng.pick(&numbers).0, rng.pick(&numbers).0);
    let bound = rng.pick(&["two", "rate", "f.a", "twice(f.a)", "rate + 9", "scale[f.a + 1]"]);
    let expect = match rng.below(5) {
        0 => format!("{one} = null or {one} <= {bound}"),
        1 => format!("{one} != null and {one} >= 0 - {bound}"),
        2 => format!("{one} = {other} or not(f.a > rate)"),
        3 => format!("get or else({one}, 0) in [-9..12] or f.b = \"x\""),
        _ => format!("{one} = null or (every band in bands satisfies {one} + band >= {bound} - 9)"),
    };
    let given = rng.pick(&["{}", "{f.a: '< two'}", "f.a > rate", "f.c = true or f.a = 0"]);
    Some(format!("invariants:\n  - {{name: i, given: {given}, expect: '{expect}'}}\n"))
}

#[test]
fn so_do_those_about_steps_dated_values_skipped_nodes_and_conditions() {
    let (folder, mut seen) = (tempfile::tempdir().unwrap(), BTreeMap::new());
    for seed in 0..300 {
        let (rng, is_workflow) = (&mut Rng(seed), seed % 3 != 0);
        let random = RandomPolicy::new(rng, is_workflow, Forms::All);
        let write = if seed % 2 == 0 { random_condition } else { random_invariant };
        let Some(yaml) = write(rng, &random, is_workflow) else { continue };
        let (_, found) = try_one(&random, &yaml, is_workflow, &folder.path().join(seed.to_string()));
        *seen.entry((seed % 2 == 0, found)).or_insert(0) += 1;
    }
    println!("by whether it is a condition: {seen:?}");
    assert!([false, true].iter().all(|kind| ["proved", "invariant"].iter().all(|found| seen[&(*kind, *found)] > 15)));
}
