//! Each workload's 4,096 rows, compiled and loaded. `benches/peers` sets zen-engine beside them.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use spine_dmn::workloads;
use spine_runtime::load::Table;
use spine_runtime::{from_json, to_json};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    macro_rules! bench {
        ($name:ident) => {{
            let name = stringify!($name);
            let rows = workloads::lines(name, "jsonl");
            let inputs: Vec<workloads::$name::Input> = rows.iter().map(|row| from_json(row).unwrap()).collect();
            let table = Table::load(workloads::path(name, "dmn.yaml")).unwrap();
            let facts: Vec<_> = rows.iter().map(|row| table.read_facts(row).unwrap()).collect();

            let mut group = criterion.benchmark_group(name);
            group.throughput(Throughput::Elements(rows.len() as u64));
            group.bench_function("compiled", |bencher| {
                bencher.iter(|| {
                    inputs.iter().for_each(|input| _ = black_box(workloads::$name::evaluate(black_box(input))))
                });
            });
            group.bench_function("batch", |bencher| {
                bencher.iter(|| workloads::$name::evaluate_batch(black_box(&inputs)))
            });
            group.bench_function("loaded", |bencher| {
                bencher.iter(|| facts.iter().for_each(|facts| _ = black_box(black_box(facts).evaluate())));
            });
            group.bench_function("json", |bencher| {
                let decide = |row| to_json(&workloads::$name::evaluate(&from_json(row).unwrap()).unwrap());
                bencher.iter(|| rows.iter().for_each(|row| _ = black_box(decide(black_box(row)))));
            });
            group.finish();
        }};
    }
    spine_dmn::for_each_workload!(bench);
    criterion.final_summary();
}
