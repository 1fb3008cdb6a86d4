//! Every way of running a chain, held to the reference evaluator.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use decisions::workflow::Workflow;
use decisions::{Decision, Record};
use serde_json::{Value, json};
use spine_core::policy::{Ending, Evaluation, Indexed, Node, Policy};
use spine_core::{error, json, read, value};
use spine_generated::chains::{COMPILED, NOW, Runner, drive};
use spine_random::{Forms, Rng, chain_case, chain_choices, write_chain};
use spine_source::Loader;

/// How a case ends, and the outputs and rules of each node that has a verdict.
fn of_evaluation(policy: &Policy, evaluation: &Evaluation) -> Value {
    let ending = match &evaluation.ending {
        Ending::Completed => json!(["completed"]),
        Ending::Waiting(_) => json!(["waiting"]),
        Ending::Failed(error) => json!(["failed", error.code(), error.to_string(), error.node()]),
    };
    let mut verdicts = serde_json::Map::new();
    for (place, node, decision) in policy.decisions() {
        let Some(outcomes) = evaluation.verdict(place) else { break };
        if evaluation.is_skipped(place) {
            verdicts.insert(node.id.clone(), json!("skipped"));
            continue;
        }
        let written = outcomes.iter().map(|outcome| json::written(|out| decision.table.write_verdict(outcome, out)));
        verdicts.insert(node.id.clone(), written.map(|text| essence(&serde_json::from_str(&text).unwrap())).collect());
    }
    json!([ending, verdicts])
}

fn of_record(record: &Record) -> Value {
    let record: Value = serde_json::from_str(record.as_json()).unwrap();
    let ending = match &record["error"] {
        Value::Null => json!([record["status"]]),
        error => json!([record["status"], error["code"], error["message"], error["node"]]),
    };
    let verdict = |entry: &Value| {
        let each: Value = match entry["items"].as_array() {
            Some(items) => items.iter().map(essence).collect(),
            None if entry["kind"] == "skipped" && entry["table_id"].is_string() => json!("skipped"),
            None if entry["outputs"].is_null() => return None,
            None => json!([essence(entry)]),
        };
        Some((entry["id"].as_str()?.to_owned(), each))
    };
    json!([ending, Value::Object(record["nodes"].as_array().unwrap().iter().filter_map(verdict).collect())])
}

fn essence(verdict: &Value) -> Value {
    json!([verdict["outputs"], verdict["matched_rule_index"], verdict["matched_rules"], verdict["is_default"]])
}

/// Tries cases on one workflow, and counts how they end.
fn compare(policy: &Arc<Policy>, compiled: Option<Runner>, rng: &mut Rng, endings: &mut BTreeMap<String, usize>) {
    let (indexed, loaded, choices) =
        (Indexed::new(policy.clone()), Workflow::from_checked(policy.clone()), chain_choices());
    for _ in 0..50 {
        let (facts, edge) = chain_case(rng.pick(&choices), [true; 5]);
        let attitudes: [usize; 3] = std::array::from_fn(|_| rng.below(7));
        let people = |node: &str| match attitudes[node[1..].parse::<usize>().unwrap()] {
            0 => None,
            1 | 2 => Some(Decision::by("Ada")),
            n => Some(Decision::by("Ada").set("n", &(n as i64 - 3)).reason("Looked into it")),
        };
        let respond = |place: usize, outputs: &[value::Value]| {
            let node = &policy.nodes[place];
            let response = people(&node.id).map(|decision| decision.respond(node.decision().unwrap(), outputs));
            response.transpose().map_err(|fault| error::invalid_decision(&node.id, fault))
        };
        let values = read::from_bytes(facts.as_bytes(), |json, faults| policy.facts.read(json, faults)).unwrap();
        let answer = |_, node: &Node| read::from_bytes(edge.as_bytes(), |json, faults| node.read_answer(json, faults));
        let values = policy.with_answers(values, answer).unwrap();

        let evaluation = policy.evaluate(values.clone(), respond);
        let reference = of_evaluation(policy, &evaluation);
        let context = format!("{}: {facts} {edge} {attitudes:?}\n{}", policy.name, policy.snapshot);
        assert_eq!(of_evaluation(policy, &indexed.evaluate(values, respond)), reference, "{context}");
        let record = drive(loaded.start(loaded.read_facts(&facts).unwrap(), NOW), &edge, &people);
        assert_eq!(of_record(&record), reference, "{context}");
        if let Some(run) = compiled {
            assert_eq!(run(&facts, &edge, &people).as_json(), record.as_json(), "{context}");
        }

        let ending = reference[0][1].as_str().or(reference[0][0].as_str()).unwrap();
        if (0..policy.nodes.len()).any(|place| evaluation.is_skipped(place)) {
            *endings.entry("skipped".into()).or_default() += 1;
        }
        let is_overridden = (0..policy.nodes.len()).any(|place| evaluation.overridden(place).is_some());
        *endings
            .entry(if is_overridden && ending == "completed" { "overridden" } else { ending }.into())
            .or_default() += 1;
    }
}

#[test]
fn the_index_and_a_loaded_run_agree_with_the_reference() {
    for seeds in [0..150, Forms::FIRST_SEED..Forms::FIRST_SEED + 150] {
        let (mut endings, forms) = (BTreeMap::new(), Forms::of_seed(seeds.start));
        for seed in seeds {
            let (rng, folder) = (&mut Rng(seed), tempfile::tempdir().unwrap());
            let path = write_chain(rng, forms, folder.path(), &format!("chain{seed}"));
            if let Ok(policy) = Loader::runnable_workflow(&path) {
                compare(&policy, None, rng, &mut endings);
            }
        }
        let own = if forms == Forms::All { "skipped" } else { "arithmetic" };
        let all = ["completed", "overridden", "waiting", "no-match", own, "broken-invariant", "invalid-decision"];
        println!("{endings:?}");
        assert!(all.iter().all(|ending| endings.get(*ending) >= Some(&10)));
    }
}

#[test]
fn compiled_chains_agree_with_it_too() {
    let mut endings = BTreeMap::new();
    for (name, run, _) in COMPILED {
        let path = Path::new(env!("OUT_DIR")).join("chains").join(name).join("workflow.yaml");
        compare(&Loader::runnable_workflow(&path).unwrap(), Some(*run), &mut Rng(1), &mut endings);
    }
    let all = ["completed", "overridden", "waiting", "no-match", "skipped"];
    assert!(COMPILED.len() == 20 && all.iter().all(|ending| endings.contains_key(*ending)), "{endings:?}");
}

#[test]
fn evaluate_ends_as_a_run_does_that_asks_nobody() {
    let mut endings: BTreeMap<&str, usize> = BTreeMap::new();
    for (name, _, evaluate) in COMPILED {
        for choice in chain_choices().into_iter().step_by(3) {
            let (facts, edge) = chain_case(choice, [true; 5]);
            let ending = match evaluate(&facts, &edge) {
                [Ok(evaluated), Ok(run)] if evaluated == run || evaluated == format!("Decided({run})") => "decided",
                [Ok(evaluated), Ok(run)] if run.starts_with("Waiting") && evaluated.starts_with(&run) => "waiting",
                [Err(evaluated), Err(run)] if evaluated.to_string() == run.to_string() => {
                    assert_eq!((evaluated.kind(), evaluated.node()), (run.kind(), run.node()));
                    assert!(evaluated.record().is_none());
                    run.code()
                }
                both => panic!("{name} on {facts} and {edge}: {both:#?}"),
            };
            *endings.entry(ending).or_default() += 1;
        }
    }
    let all = ["decided", "waiting", "no-match", "arithmetic", "invalid-facts"];
    assert!(all.iter().all(|ending| endings.contains_key(ending)), "{endings:?}");
}
