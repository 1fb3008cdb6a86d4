//! Runs the target that `SPINE_FUZZ` names under libFuzzer.

#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<spine_fuzz::Target> = LazyLock::new(|| {
    let name = std::env::var("SPINE_FUZZ").unwrap_or_default();
    let found = spine_fuzz::TARGETS.iter().find(|(known, _)| *known == name);
    found.expect("SPINE_FUZZ is feel, table, schema, record or dmn").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    TARGET(bytes);
});
