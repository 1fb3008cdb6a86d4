use std::collections::BTreeSet;

use spine_core::policy::Policy;
use spine_project::{Example, boundaries};
use spine_random::{Forms, Policy as RandomPolicy, Rng};

use super::{all_choices, example, load, scanned, seeds, shown};

/// Each node and rule that the runs reach, of those that end with no error. The default is rule 0.
fn reached(policy: &Policy, examples: impl Iterator<Item = Example>) -> BTreeSet<(usize, u32)> {
    let completed = examples.filter_map(|example| {
        scanned(policy, &example, &[]).0.into_iter().map(|verdict| verdict?.ok()).collect::<Option<Vec<_>>>()
    });
    let rules = |(node, outcome): (usize, spine_core::table::Outcome)| {
        let rules = outcome.matched.into_iter().flatten().chain(outcome.rule).chain(outcome.is_default.then_some(0));
        rules.map(move |rule| (node, rule))
    };
    let by_node = |(node, outcomes): (usize, Vec<_>)| outcomes.into_iter().map(move |outcome| (node, outcome));
    completed.flat_map(|verdicts| verdicts.into_iter().enumerate().flat_map(by_node).flat_map(rules)).collect()
}

#[test]
fn generated_cases_reach_every_rule_that_any_case_does() {
    let (folder, mut count) = (tempfile::tempdir().unwrap(), 0);
    for seed in seeds(72) {
        let is_workflow = seed % 3 == 0;
        let random = RandomPolicy::new(&mut Rng(seed), is_workflow, Forms::of_seed(seed));
        let path = random.write(&folder.path().join(seed.to_string()), "");
        let policy = load(&path);
        let found = boundaries::of(&policy);
        let truth = reached(&policy, all_choices(is_workflow).into_iter().map(example));
        let by_cases = reached(&policy, found.cases.iter().map(|case| case.example.clone()));
        assert!(
            by_cases == truth || random.computes && !found.unreached.is_empty(),
            "{by_cases:?} is not {truth:?}\n{}",
            shown(&path)
        );
        count += by_cases.len();
    }
    assert!(count > 200);
}
