use std::collections::BTreeMap;

use spine_project::diff::{Change, Diff};
use std::sync::Arc;

use spine_core::feel::cell::{Cell, Subject};
use spine_core::feel::eval::Scope;
use spine_core::language::Language;
use spine_core::policy::Policy;
use spine_core::table::{Outcome, Table};
use spine_core::value::Value;
use spine_project::{Effort, Example};
use spine_random::{Forms, Policy as RandomPolicy, Rng, Size, TRAPS};

use super::{all_choices, example, load, scanned, seeds, shown};

/// Outputs are compared as they are written, since `==` overlooks offsets and units.
fn differs(versions: &[Arc<Policy>; 2], example: &Example) -> bool {
    let [old, new] = versions.each_ref().map(|policy| {
        let verdicts = scanned(policy, example, &[]).0;
        let run_error = verdicts.iter().flatten().find_map(|verdict| verdict.as_ref().err().copied());
        let written = |outcomes: Vec<Outcome>| {
            Value::list(outcomes.into_iter().map(|it| Value::list(it.outputs)).collect()).to_string()
        };
        let verdicts = verdicts.into_iter().map(|verdict| verdict.map(|verdict| verdict.map(written)));
        let nodes = policy.decisions().map(|(_, node, _)| node.id.as_str());
        (run_error, nodes.zip(verdicts).collect::<BTreeMap<_, _>>())
    });
    old != new
}

/// A column that cannot be computed may be taken for any value.
fn holds(change: &Change, [old, new]: [&Table; 2], facts: &[Value]) -> Option<bool> {
    change.region.iter().try_fold(true, |all, (name, cell)| {
        let (name, versions) = match name.strip_suffix(" (new)") {
            Some(name) => (name, [new, old]),
            None => (name.trim_end_matches(" (old)"), [old, new]),
        };
        let mut columns = versions.into_iter().flat_map(|table| &table.columns);
        let column = columns.find(|column| column.name == name).unwrap();
        let cell =
            Cell::parse(cell, &Subject { ty: &column.ty, words: None, language: Language::CURRENT, definitions: None })
                .unwrap();
        Some(cell.accepts(&Scope::of_facts(facts).value(&column.formula.expr)?) && all)
    })
}

#[test]
fn diffs_agree_with_brute_force_and_examples_are_real() {
    let (folder, mut seen) = (tempfile::tempdir().unwrap(), [[0; 3]; 2]);
    for seed in seeds(250) {
        let (rng, is_workflow) = (&mut Rng(seed), seed % 3 == 0);
        let old = RandomPolicy::new(rng, is_workflow, Forms::of_seed(seed));
        let paths = [(&old, "old"), (&old.edited(rng), "new")]
            .map(|(policy, side)| policy.write(&folder.path().join(format!("{seed}{side}")), ""));
        let versions = paths.each_ref().map(|path| load(path));
        let diff = Diff::new(&versions[0], &versions[1], Effort::default());
        let context = || format!("{}{}{diff:#?}", shown(&paths[0]), shown(&paths[1]));
        let examples: Vec<_> = all_choices(is_workflow).into_iter().map(example).collect();
        let is_changed = examples.iter().any(|example| differs(&versions, example));
        let is_shown = diff.changes.iter().any(|change| change.example.is_some());
        assert!(
            diff.changes.iter().flat_map(|change| &change.example).all(|example| differs(&versions, example)),
            "{}",
            context()
        );
        assert!(!(is_changed && diff.is_equivalent()), "{}", context());
        assert!(old.computes || is_shown == is_changed && diff.is_equivalent() != is_changed, "{}", context());
        seen[Forms::of_seed(seed) as usize][if is_shown { 0 } else { 1 + usize::from(!diff.is_equivalent()) }] += 1;

        let Some(table) = versions[0].lone_table() else { continue };
        for example in &examples {
            let facts = table.read_facts(example.facts.as_bytes()).unwrap();
            let is_in =
                |change: &&Change| holds(change, [table, versions[1].lone_table().unwrap()], &facts) != Some(false);
            let is_listed = diff.changes.iter().any(|change| is_in(&change));
            let is_claimed = diff.changes.iter().filter(is_in).any(|change| !change.is_partial && !old.computes);
            let is_right = if differs(&versions, example) { is_listed } else { !is_claimed };
            assert!(is_right, "{}\n{}", example.facts, context());
        }
    }
    println!("changed, equivalent, unproven: {seen:?}");
    let [plain, all] = seen;
    assert!(plain[0] > 100 && plain[1] > 60 && plain[2] < 10);
    assert!(all[0] > 30 && all[1] > 15);
}

#[test]
fn no_other_error_unit_offset_or_rounding_passes_for_equivalent() {
    let folder = tempfile::tempdir().unwrap();
    for (kind, trap) in TRAPS.into_iter().enumerate() {
        let (mut changed, mut equivalent) = (0, 0);
        for seed in 0..60 {
            let (rng, is_workflow) = (&mut Rng(seed), seed % 6 == 0);
            let old = RandomPolicy::with_trap(rng, is_workflow, trap);
            let paths = [(&old, "old"), (&old.rearranged(rng), "new")]
                .map(|(policy, side)| policy.write(&folder.path().join(format!("{kind}-{seed}{side}")), ""));
            let versions = paths.each_ref().map(|path| load(path));
            let diff = Diff::new(&versions[0], &versions[1], Effort::default());
            let context = || format!("{}{}{diff:#?}", shown(&paths[0]), shown(&paths[1]));
            let is_changed = all_choices(is_workflow).into_iter().any(|choice| differs(&versions, &example(choice)));
            let mut examples = diff.changes.iter().flat_map(|change| &change.example);
            assert!(examples.all(|example| differs(&versions, example)), "{}", context());
            assert!(if is_changed { !diff.is_equivalent() } else { diff.differences.is_empty() }, "{}", context());
            changed += usize::from(is_changed);
            equivalent += usize::from(diff.is_equivalent());
        }
        println!("trap {kind}: {changed} changed, {equivalent} equivalent");
        assert!(changed > 5 && equivalent > 15);
    }
}

#[test]
fn a_rule_removed_from_a_table_of_any_types_is_found_exactly_if_it_matters() {
    let (folder, mut changed) = (tempfile::tempdir().unwrap(), 0);
    for seed in 0..100 {
        let random = spine_random::Table::new(seed, Size::Small);
        let (old, new) = (random.write(folder.path(), ""), folder.path().join("new.dmn.yaml"));
        let text = std::fs::read_to_string(&old).unwrap();
        let rules: Vec<&str> = text.lines().filter(|line| line.contains("when:")).collect();
        std::fs::write(&new, text.replacen(&format!("{}\n", Rng(seed).pick(&rules)), "", 1)).unwrap();
        let [Ok(old), Ok(new)] = [&old, &new].map(|path| spine_project::Loader::runnable_table(path)) else {
            continue;
        };
        let outputs = |table: &Table, facts: &str| {
            table
                .read_facts(facts.as_bytes())
                .and_then(|facts| table.scan(&facts))
                .map(|one| one.outputs)
                .map_err(|error| error.code())
        };
        let differs = |facts: &String| outputs(&old, facts) != outputs(&new, facts);
        let diff = Diff::new(&Policy::of_table(old.clone()), &Policy::of_table(new.clone()), Effort::default());
        let is_changed = random.all_facts().iter().any(differs);
        let examples: Vec<_> = diff.changes.iter().flat_map(|change| &change.example).collect();
        assert!(examples.iter().all(|example| differs(&example.facts)), "{text}{diff:#?}");
        assert!(
            !is_changed || !examples.is_empty() || random.has_computed_columns() && !diff.is_equivalent(),
            "{text}{diff:#?}"
        );
        changed += usize::from(is_changed);
    }
    assert!(changed > 35);
}
