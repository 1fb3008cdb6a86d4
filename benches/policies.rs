//! Whole calls and whole policies, each beside its hand-written version where it has one.

use std::cell::{LazyCell, RefCell};

use criterion::{Criterion, Throughput};
use spine_benches::calls::{CALLS, Pass};
use spine_benches::rows;

/// callgrind counts what happens in here.
#[inline(never)]
fn measured(pass: &mut Pass) {
    pass();
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("call");
    group.throughput(Throughput::Elements(rows::COUNT as u64));
    for (name, prepare) in CALLS {
        // Patterns are compiled on first use.
        let prepared = LazyCell::new(|| {
            let mut pass = prepare();
            pass();
            RefCell::new(pass)
        });
        group.bench_function(*name, |bencher| {
            let mut pass = prepared.borrow_mut();
            bencher.iter(|| measured(&mut pass));
        });
    }
    group.finish();
    criterion.final_summary();
}
