use std::collections::BTreeSet;

use spine_core::json;
use spine_core::partial::{Interview, Possible};
use spine_random::{FIELDS, Forms, Policy, Rng, TRAPS};

use super::{all_choices, facts, load, seeds, shown};

#[test]
fn answers_agree_with_filling_in_every_missing_fact() {
    let (folder, mut seen) = (tempfile::tempdir().unwrap(), [0; 2]);
    for seed in seeds(380) {
        let rng = &mut Rng(seed);
        let trap = TRAPS[seed as usize % TRAPS.len()];
        let random = match seed {
            300..380 => Policy::with_trap(rng, false, trap),
            _ => Policy::new(rng, false, Forms::of_seed(seed)),
        };
        let path = random.write(&folder.path().join(seed.to_string()), "");
        let table = load(&path).lone_table().unwrap().clone();
        let (interview, choices) = (Interview::new(table.clone()), all_choices(false));
        let spelt = |possible: &Possible| json::written(|out| interview.write_possible(possible, out));
        let outcome = |choice: &[usize; 4]| {
            let scanned = table.scan(&table.read_facts(facts(*choice, [true; 3]).as_bytes()).unwrap());
            spelt(&scanned.map_or_else(
                |error| Possible::Error(error.kind()),
                |outcome| Possible::Outputs(outcome.outputs.into()),
            ))
        };
        for mask in 0..8 {
            let (known, given) = ([1, 2, 4].map(|bit| mask & bit != 0), rng.pick(&choices));
            let fillings: Vec<_> =
                choices.iter().filter(|choice| (0..3).all(|at| !known[at] || choice[at] == given[at])).collect();
            let outcomes: Vec<String> = fillings.iter().map(|choice| outcome(choice)).collect();
            let matters = |field: &usize| {
                let all = || fillings.iter().zip(&outcomes);
                all().any(|a| all().any(|b| a.1 != b.1 && (0..3).all(|at| at == *field || a.0[at] == b.0[at])))
            };
            let truth = (
                outcomes.iter().cloned().collect::<BTreeSet<_>>(),
                (0..3).filter(matters).map(|at| format!("f.{}", FIELDS[at].0)).collect::<BTreeSet<_>>(),
            );

            let text = facts(given, known);
            let (found, is_decided) = match interview.answer(&interview.read(text.as_bytes()).unwrap()) {
                Ok(answer) => {
                    let missing = answer.missing.iter().map(|&at| interview.question(at).to_owned()).collect();
                    ((answer.possible.iter().map(spelt).collect(), missing), answer.decided().is_some())
                }
                Err(error) => ((BTreeSet::from([spelt(&Possible::Error(error.kind()))]), BTreeSet::new()), false),
            };
            let is_computed = found.0.iter().any(|possible| possible.contains("expression"));
            let misses_nothing = (is_computed || truth.0.is_subset(&found.0)) && truth.1.is_subset(&found.1);
            assert!(
                found == truth || random.computes && !is_decided && misses_nothing,
                "{text}: {found:?} is not {truth:?}\n{}",
                shown(&path)
            );
            seen[usize::from(is_decided)] += 1;
        }
    }
    println!("unknown, decided: {seen:?}");
    assert!(seen.iter().all(|count| *count > 600));
}
