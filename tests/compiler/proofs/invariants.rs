use std::collections::BTreeMap;

use spine_compiler::internal::{Either, Example, Style};
use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::invariant::{Claim, Condition, Invariant};
use spine_core::json;
use spine_random::{Policy, Rng};

use super::{all_choices, example, example_of, load, scanned, shown};
use crate::support;

fn random_invariant(rng: &mut Rng, policy: &Policy, is_workflow: bool) -> Option<String> {
    let values = policy.values(is_workflow);
    let (inputs, outputs) = values.split_at(3 + usize::from(is_workflow));
    let output = outputs.get(rng.below(outputs.len().max(1)))?;
    let given: BTreeMap<_, _> = (0..rng.below(4)).map(|_| rng.pick(&values)).collect();
    let given: Vec<String> = given.into_iter().map(|(name, cells)| format!("{name}: '{}'", rng.pick(cells))).collect();
    let claim = match rng.one_in(3) {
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

/// `None` where a term has no value.
fn all_hold(policy: &Either, example: &Example, conditions: &[Condition]) -> Option<bool> {
    let values = scanned(policy, example, &conditions.iter().map(|one| &one.term).collect::<Vec<_>>()).1;
    conditions.iter().zip(values).try_fold(true, |all, (one, value)| Some(one.cell.accepts(&value?) && all))
}

fn is_broken(policy: &Either, invariant: &Invariant, first: &Example, second: &Example) -> bool {
    let is_given = |example| all_hold(policy, example, &invariant.given) == Some(true);
    let Claim::Monotonic(claim) = &invariant.claim else {
        return is_given(first) && all_hold(policy, first, invariant.expected()) != Some(true);
    };
    let ranks = |example| {
        let values = scanned(policy, example, &[&claim.input, &claim.output]).1;
        Some((claim.input.rank(values[0].as_ref()?)?, claim.output.rank(values[1].as_ref()?)?))
    };
    let goes_wrong = ranks(first)
        .zip(ranks(second))
        .is_some_and(|(a, b)| a.0 < b.0 && if claim.never_falls { b.1 < a.1 } else { b.1 > a.1 });
    goes_wrong && is_given(first) && is_given(second)
}

fn brute_force(policy: &Either, invariant: &Invariant, is_workflow: bool) -> Option<Code> {
    let choices = all_choices(is_workflow);
    let raised = match &invariant.claim {
        Claim::Monotonic(claim) => ["f.a", "f.b", "f.c", "e.d"].iter().position(|name| *name == claim.input.name),
        Claim::Expect(_) => None,
    };
    let pairs = choices.iter().flat_map(|first| {
        let is_partner = move |second: &&[usize; 4]| {
            (0..4).all(|at| if Some(at) == raised { second[at] > first[at] } else { second[at] == first[at] })
        };
        choices.iter().filter(is_partner).map(move |second| (first, second))
    });
    if pairs.into_iter().any(|(first, second)| is_broken(policy, invariant, &example(*first), &example(*second))) {
        return Some(Code::Invariant);
    }
    choices
        .iter()
        .all(|choice| all_hold(policy, &example(*choice), &invariant.given) != Some(true))
        .then_some(Code::DeadInvariant)
}

fn reproduces(policy: &Either, invariant: &Invariant, finding: &Diagnostic) -> bool {
    let more = |key| finding.more.iter().find(|(known, _)| *known == key).map(|(_, json)| json.as_str());
    let first = example_of(finding.facts.as_ref().unwrap(), more("edges"));
    let second = more("then").map(|then| {
        let tape = json::parse(then).unwrap();
        example_of(tape.root().get("facts").unwrap().source(), tape.root().get("edges").map(|edges| edges.source()))
    });
    is_broken(policy, invariant, &first, second.as_ref().unwrap_or(&first))
}

#[test]
fn proofs_agree_with_brute_force_and_examples_are_real() {
    let (folder, mut seen) = (tempfile::tempdir().unwrap(), BTreeMap::new());
    for seed in 0..900 {
        let (rng, is_workflow) = (&mut Rng(seed), seed % 3 == 0);
        let random = Policy::new(rng, is_workflow);
        let Some(yaml) = random_invariant(rng, &random, is_workflow) else { continue };
        let path = random.write(&folder.path().join(seed.to_string()), &yaml);
        let (policy, compilation) = (load(&path), support::compile(path.clone()));
        let invariant = &policy.subject().invariants()[0];
        let context = || shown(&path) + &compilation.loader.sources.render(&compilation.diagnostics, Style::Plain);
        let (truth, finding) = (brute_force(&policy, invariant, is_workflow), compilation.diagnostics.first());
        let found = finding.map(|finding| finding.code);
        let is_cautious = found == Some(Code::UnprovenInvariant) || (found, truth) == (None, Some(Code::DeadInvariant));
        assert!(found == truth || random.computes && is_cautious, "{found:?} is not {truth:?}\n{}", context());
        assert!(found != Some(Code::Invariant) || reproduces(&policy, invariant, finding.unwrap()), "{}", context());
        *seen.entry((invariant.expected().is_empty(), found.map_or("proved", Code::name))).or_insert(0) += 1;
    }
    println!("by whether it is monotonic: {seen:?}");
    assert!([false, true].iter().all(|kind| ["proved", "invariant"].iter().all(|found| seen[&(*kind, *found)] > 40)));
    assert!(
        seen.iter().filter(|((_, found), _)| *found == "unproven-invariant").map(|(_, count)| count).sum::<u32>() < 30
    );
}
