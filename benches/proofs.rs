//! The diff of a one-cell change to a large table, and partial evaluation beside full evaluation.

use std::hint::black_box;
use std::path::Path;

use criterion::{Criterion, Throughput};
use spine_dmn::workloads::{self, medium};
use spine_project::diff::Diff;
use spine_project::{Effort, Loader};
use spine_runtime::from_json;
use spine_runtime::load::Table;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    diffs(&mut criterion);
    partial(&mut criterion);
    criterion.final_summary();
}

/// Loading both versions is part of the time.
fn diffs(criterion: &mut Criterion) {
    for name in ["large", "huge"] {
        let path = workloads::path(name, "dmn.yaml");
        let old = std::fs::read_to_string(&path).unwrap();
        // A bound in the middle rule moves to zero, so that it takes cases from the rules below it.
        let middle = old.len() / 2 + old[old.len() / 2..].find(": '[").unwrap() + ": '[".len();
        let new = format!("{}0{}", &old[..middle], &old[middle + old[middle..].find("..").unwrap()..]);
        criterion.bench_function(&format!("diff/{name}"), |bencher| {
            bencher.iter(|| {
                let [old, new] =
                    [&old, &new].map(|text| Loader::policy_in_place_of(Path::new(&path), text.as_bytes()).unwrap());
                let diff = Diff::new(&old, &new, Effort::default());
                assert!(!diff.changes.is_empty() && diff.unproven.is_empty());
            });
        });
    }
}

/// Each row lacks two of its six facts, and the rows go through every such pair.
fn partial(criterion: &mut Criterion) {
    let rows = workloads::lines("medium", "jsonl");
    let inputs: Vec<medium::Input> = rows.iter().map(|row| from_json(row).unwrap()).collect();
    let pairs: Vec<[usize; 2]> = (0..6).flat_map(|first| (0..first).map(move |second| [first, second])).collect();
    let has = |row: usize, fact: usize| !pairs[row % pairs.len()].contains(&fact);
    let known = inputs.iter().enumerate().map(|(row, input)| medium::PartialInput {
        c0: has(row, 0).then_some(input.c0),
        c1: has(row, 1).then_some(input.c1),
        c2: has(row, 2).then_some(input.c2),
        c3: has(row, 3).then_some(input.c3),
        c4: has(row, 4).then_some(input.c4),
        c5: has(row, 5).then_some(input.c5),
    });
    let known: Vec<_> = known.collect();
    let texts = rows.iter().enumerate().map(|(row, text)| {
        let members = text.trim_matches(['{', '}']).split(',').enumerate().filter(|(fact, _)| has(row, *fact));
        format!("{{{}}}", members.map(|(_, member)| member).collect::<Vec<_>>().join(","))
    });
    let (texts, table) = (texts.collect::<Vec<_>>(), Table::load(workloads::path("medium", "dmn.yaml")).unwrap());

    let mut group = criterion.benchmark_group("partial");
    group.throughput(Throughput::Elements(rows.len() as u64));
    let mut time = |name: &str, each: &dyn Fn(usize)| {
        _ = group.bench_function(name, |bencher| bencher.iter(|| (0..rows.len()).for_each(each)))
    };
    time("compiled, full", &|row| _ = black_box(medium::evaluate(black_box(&inputs[row]))));
    time("compiled, partial", &|row| _ = black_box(medium::evaluate_partial(black_box(&known[row]))));
    time("loaded from JSON, full", &|row| _ = black_box(table.evaluate_json(black_box(&rows[row]))));
    time("loaded from JSON, partial", &|row| _ = black_box(table.evaluate_partial_json(black_box(&texts[row]))));
    group.finish();
}
