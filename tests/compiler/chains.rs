//! Random chains with facts missing, against evaluating every way of filling them in.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde_json::{Value, json};
use spine_project::Given;
use spine_project::evaluate::{Answerer, Mode};
use spine_random::{CHAIN_INPUTS, Forms, Rng, chain_case, chain_choices, write_chain};

fn answer(answerer: &Answerer, choice: [usize; 5], known: [bool; 5], answers: &str) -> Value {
    let (facts, edge) = chain_case(choice, known);
    let case = format!(r#"{{"input":{facts},"edges":{{"e":{edge}}},"answers":{answers}}}"#);
    let mut out = String::new();
    match answerer.write(case.as_bytes(), &mut out) {
        Ok(()) => serde_json::from_str(&out).unwrap(),
        Err(_) => json!({"status": "failed"}),
    }
}

/// What a partial answer makes a promise about.
fn outcome(answer: &Value, results: &[String]) -> Value {
    let result = |name: &String| {
        let (node, output) = name.split_once('.').unwrap();
        answer["verdicts"][node]["outputs"][output].clone()
    };
    let status = answer["status"].as_str().unwrap().replace("decided", "completed");
    json!([status, answer["node"], answer["recommendation"], results.iter().map(result).collect::<Value>()])
}

fn shown(folder: &Path) -> String {
    crate::support::files(folder, ".yaml").iter().map(|file| std::fs::read_to_string(file).unwrap()).collect()
}

#[test]
fn a_partial_answer_holds_however_the_rest_is_filled_in() {
    let (choices, mut seen) = (chain_choices(), BTreeMap::<String, usize>::new());
    // In 493, rules that compute their outputs may fail to combine.
    for seed in (0..80).chain([493]).chain((Forms::FIRST_SEED..).take(60)) {
        let (rng, folder) = (&mut Rng(seed), tempfile::tempdir().unwrap());
        let path = write_chain(rng, Forms::of_seed(seed), folder.path(), "w");
        let Ok(policy) = spine_project::open(&path) else { continue };
        let results = policy.result_names();
        let accepting = policy.nodes.iter().filter(|node| node.human().is_some() && seed % 2 == 0);
        let answers = accepting.map(|node| (node.id.clone(), json!({"decided_by": "Ada", "accept": true})));
        let answers = Value::Object(answers.collect()).to_string();
        let [whole, partial] =
            [Mode::Verdict, Mode::Partial].map(|mode| Answerer::new(policy.clone(), mode, Given::Cases).unwrap());
        let truth = |choice: &[usize; 5]| (*choice, outcome(&answer(&whole, *choice, [true; 5], &answers), &results));
        let truths: HashMap<[usize; 5], Value> = choices.iter().map(truth).collect();

        for _ in 0..60 {
            let (choice, known) = (rng.pick(&choices), [(); 5].map(|()| !rng.one_in(3)));
            let found = answer(&partial, choice, known, &answers);
            let context = || format!("seed {seed}, {:?}: {found}\n{}", chain_case(choice, known), shown(folder.path()));
            let agrees = |other: &&[usize; 5]| (0..5).all(|at| !known[at] || other[at] == choice[at]);
            let status = found["status"].as_str().unwrap();
            assert!(status != "unknown" || known.contains(&false), "{}", context());
            for filled in choices.iter().filter(agrees) {
                if status != "unknown" {
                    assert_eq!(outcome(&found, &results), truths[filled], "{filled:?}, {}", context());
                    continue;
                }
                // Whatever is not listed as missing can be changed, and the outcome stays.
                let is_listed = |at: usize| found["missing"].as_array().unwrap().contains(&json!(CHAIN_INPUTS[at].0));
                let changed = std::array::from_fn(|at| if known[at] || is_listed(at) { filled[at] } else { 0 });
                assert_eq!(truths[filled], truths[&changed], "{filled:?} and {changed:?}, {}", context());
            }
            if known.contains(&false) {
                *seen.entry(status.to_owned()).or_default() += 1;
            }
        }
    }
    let least = [("decided", 150), ("failed", 150), ("unknown", 1000), ("waiting", 50)];
    assert!(least.iter().all(|(status, least)| seen.get(*status) >= Some(least)), "{seen:?}");
}
