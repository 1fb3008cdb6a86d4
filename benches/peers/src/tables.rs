//! The single tables of `workloads.py`.

use std::hint::black_box;

use spine_dmn::workloads;
use spine_runtime::load::Table;
use spine_runtime::{from_json, to_json};
use tokio::runtime::Runtime;
use zen_engine::Variable;

use crate::{by_hand, is_wanted, race, zen};

pub fn compare(tokio: &Runtime) {
    println!(
        "| workload | zen-engine | compiled | ratio | in a batch | ratio | loaded | ratio |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    );
    let report = |name: &str, zen: f64, ours: [Option<f64>; 3]| {
        let cells = ours.map(|time| time.map_or("| |".to_owned(), |time| format!("{time:.1} | {:.0} |", zen / time)));
        println!("| {name} | {zen:.0} | {}", cells.join(" "));
    };
    macro_rules! compare {
        ($name:ident) => {
            let name = stringify!($name);
            if is_wanted(name) {
                use workloads::$name::{Input, evaluate, evaluate_batch};
                let (rows, path) = (workloads::lines(name, "jsonl"), workloads::path(name, "dmn.yaml"));
                let (decision, table) = (zen::table(&path), Table::load(&path).unwrap());
                let inputs: Vec<Input> = rows.iter().map(|row| from_json(row).unwrap()).collect();
                let facts: Vec<_> = rows.iter().map(|row| table.read_facts(row).unwrap()).collect();
                let variables: Vec<Variable> = rows.iter().map(|row| serde_json::from_str(row).unwrap()).collect();
                let zen = async |variable: Variable| decision.evaluate(variable).await.unwrap().result;

                for (at, expected) in workloads::lines(name, "expected").iter().enumerate() {
                    let theirs = tokio.block_on(zen(variables[at].clone())).dot("rule").unwrap().to_string();
                    let compiled = evaluate(&inputs[at]).unwrap().outputs.rule.to_string();
                    let loaded = facts[at].evaluate().unwrap().matched_rule_index().unwrap_or(0).to_string();
                    assert_eq!([&theirs, &compiled, &loaded], [expected; 3], "{name}, row {at}");
                }
                let mut by_zen = || {
                    tokio.block_on(async {
                        for variable in &variables {
                            black_box(zen(variable.clone()).await);
                        }
                    });
                };
                let mut compiled = || inputs.iter().for_each(|input| _ = black_box(evaluate(black_box(input))));
                let mut loaded = || facts.iter().for_each(|facts| _ = black_box(black_box(facts).evaluate()));
                let mut batch = || _ = black_box(evaluate_batch(black_box(&inputs)));
                let [by_zen, ours @ ..] = race(rows.len(), [&mut by_zen, &mut compiled, &mut batch, &mut loaded]);
                report(name, by_zen, ours.map(Some));

                if name == "small" {
                    let mut by_zen = || {
                        tokio.block_on(async {
                            for row in &rows {
                                black_box(
                                    serde_json::to_string(&zen(serde_json::from_str(row).unwrap()).await).unwrap(),
                                );
                            }
                        });
                    };
                    let mut compiled = || {
                        rows.iter().for_each(|row| _ = black_box(to_json(&evaluate(&from_json(row).unwrap()).unwrap())))
                    };
                    let mut loaded =
                        || rows.iter().for_each(|row| _ = black_box(to_json(&table.evaluate_json(row).unwrap())));
                    let [by_zen, compiled, loaded] = race(rows.len(), [&mut by_zen, &mut compiled, &mut loaded]);
                    report("small, JSON in and out", by_zen, [Some(compiled), None, Some(loaded)]);
                }
            }
        };
    }
    spine_dmn::for_each_workload!(compare);

    let inputs: Vec<_> = workloads::lines("small", "jsonl").iter().map(|row| from_json(row).unwrap()).collect();
    assert!(
        inputs.iter().all(|input| by_hand::small(input) == workloads::small::evaluate(input).unwrap().outputs.rule)
    );
    let mut by_hand = || inputs.iter().for_each(|input| _ = black_box(by_hand::small(black_box(input))));
    let mut compiled = || inputs.iter().for_each(|input| _ = black_box(workloads::small::evaluate(black_box(input))));
    let [by_hand, compiled] = race(inputs.len(), [&mut by_hand, &mut compiled]);
    println!("\nsmall: {by_hand:.1} ns written by hand, and {compiled:.1} ns compiled");
}
