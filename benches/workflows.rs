//! The TCF sample's graph, record and replay, each beside the same work through `serde_json::Value`.

use std::hint::black_box;

use criterion::Criterion;
use serde_json::Value;
use spine_core::digest::sha256;
use spine_dmn::samples::tcf_compliance;
use spine_runtime::workflow::Done;
use spine_runtime::{Step, Timestamp, from_json, replay};

const FACTS: &str = include_str!("../sample/tcf-compliance/case/facts.json");
const EXCUSE: &str = include_str!("../sample/tcf-compliance/case/excuse.json");
const DECISION: &str = include_str!("../sample/tcf-compliance/case/decision.json");
const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

fn run([facts, excuse, decision]: [&str; 3]) -> Done<tcf_compliance::Graph> {
    let mut step = tcf_compliance::start(from_json(facts).unwrap(), NOW).unwrap();
    loop {
        step = match step {
            Step::Agent(ask) => ask.answer(excuse, NOW).unwrap(),
            Step::Person(ask) => ask.decide(&from_json(decision).unwrap(), NOW).unwrap(),
            Step::Done(done) => return done,
        };
    }
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

fn write_and_hash(record: &Value) -> String {
    sha256(serde_json::to_vec(record).unwrap())
}

/// callgrind counts what happens in here, with `--toggle-collect`.
#[inline(never)]
fn measured<T>(work: &impl Fn() -> T) {
    black_box(work());
}

fn bench<T>(criterion: &mut Criterion, name: &str, work: impl Fn() -> T) {
    // Schemas and snapshots are read on first use.
    work();
    criterion.bench_function(name, |bencher| bencher.iter(|| measured(&work)));
}

fn main() {
    let criterion = &mut Criterion::default().configure_from_args();
    let inputs = [FACTS, EXCUSE, DECISION];
    let done = run(inputs);
    let record = done.record();
    let value = parse(record.as_json());

    bench(criterion, "graph/spine", || run(black_box(inputs)));
    bench(criterion, "graph/value", || black_box(inputs).map(parse));
    bench(criterion, "record/spine", || black_box(&done).record());
    bench(criterion, "record/value", || write_and_hash(&serde_json::to_value(black_box(&value)).unwrap()));
    bench(criterion, "record/ready-value", || write_and_hash(black_box(&value)));
    bench(criterion, "replay/spine", || replay(black_box(&record)).unwrap());
    bench(criterion, "replay/value", || parse(black_box(record.as_json())));
    criterion.final_summary();
}
