//! Times Spine and zen-engine on the same rows, in interleaved rounds, after comparing their answers.
//!
//! `cargo run --release [WORKLOAD...]` prints a Markdown table of nanoseconds per row.

mod by_hand;
mod zen;

use std::hint::black_box;
use std::time::{Duration, Instant};

use spine_dmn::workloads;
use spine_runtime::load::Table;
use spine_runtime::{from_json, to_json};
use zen_engine::Variable;

const ROUNDS: usize = 6;
/// A quick pass over the rows is repeated for this long, so that the clock does not matter.
const LEAST: Duration = Duration::from_millis(30);

/// The best time of each contender, in nanoseconds per row.
fn race<const N: usize>(rows: usize, contenders: [&dyn Fn(); N]) -> [f64; N] {
    let mut best = [f64::MAX; N];
    for _ in 0..ROUNDS {
        for (pass, best) in contenders.iter().zip(&mut best) {
            let (start, mut passes) = (Instant::now(), 0);
            while start.elapsed() < LEAST {
                pass();
                passes += 1;
            }
            *best = best.min(start.elapsed().as_nanos() as f64 / (passes * rows) as f64);
        }
    }
    best
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let tokio = tokio::runtime::Builder::new_current_thread().build().unwrap();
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
            if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
                use workloads::$name::{Input, evaluate, evaluate_batch};
                let (rows, path) = (workloads::lines(name, "jsonl"), workloads::path(name, "dmn.yaml"));
                let (decision, table) = (zen::decision(&path), Table::load(&path).unwrap());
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
                let by_zen = || {
                    tokio.block_on(async {
                        for variable in &variables {
                            black_box(zen(variable.clone()).await);
                        }
                    });
                };
                let compiled = || inputs.iter().for_each(|input| _ = black_box(evaluate(black_box(input))));
                let loaded = || facts.iter().for_each(|facts| _ = black_box(black_box(facts).evaluate()));
                let batch = || _ = black_box(evaluate_batch(black_box(&inputs)));
                let [by_zen, ours @ ..] = race(rows.len(), [&by_zen, &compiled, &batch, &loaded]);
                report(name, by_zen, ours.map(Some));

                if name == "small" {
                    let by_zen = || {
                        tokio.block_on(async {
                            for row in &rows {
                                black_box(
                                    serde_json::to_string(&zen(serde_json::from_str(row).unwrap()).await).unwrap(),
                                );
                            }
                        });
                    };
                    let compiled = || {
                        rows.iter().for_each(|row| _ = black_box(to_json(&evaluate(&from_json(row).unwrap()).unwrap())))
                    };
                    let loaded =
                        || rows.iter().for_each(|row| _ = black_box(to_json(&table.evaluate_json(row).unwrap())));
                    let [by_zen, compiled, loaded] = race(rows.len(), [&by_zen, &compiled, &loaded]);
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
    let by_hand = || inputs.iter().for_each(|input| _ = black_box(by_hand::small(black_box(input))));
    let compiled = || inputs.iter().for_each(|input| _ = black_box(workloads::small::evaluate(black_box(input))));
    let [by_hand, compiled] = race(inputs.len(), [&by_hand, &compiled]);
    println!("\nsmall: {by_hand:.1} ns written by hand, and {compiled:.1} ns compiled");
}
