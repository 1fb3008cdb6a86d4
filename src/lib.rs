//! What `build.rs` compiles, for this package's examples, tests and benchmarks.

#![forbid(unsafe_code)]
#![warn(clippy::pedantic)]

/// The tables in `tables/`.
pub mod policy {
    spine_runtime::include_tables!();
}

/// The workflows in `sample/`.
pub mod samples {
    spine_runtime::include_tables!(name = "samples");
}

/// A workflow that uses every kind of node, for the tests.
pub mod fixtures {
    spine_runtime::include_tables!(name = "claims");
}

/// The benchmark tables, with their rows and the right answers.
#[cfg(feature = "workloads")]
pub mod workloads {
    spine_runtime::include_tables!(name = "workloads");

    /// The path of a workload's `dmn.yaml`, `jsonl` or `expected` file.
    #[must_use]
    pub fn path(name: &str, extension: &str) -> String {
        format!("{}/workloads/{name}.{extension}", env!("OUT_DIR"))
    }

    /// The lines of a workload's file.
    ///
    /// # Panics
    ///
    /// If there is no such workload.
    #[must_use]
    pub fn lines(name: &str, extension: &str) -> Vec<String> {
        let text = std::fs::read_to_string(path(name, extension)).expect("build.rs wrote the workload");
        text.lines().map(str::to_owned).collect()
    }

    /// Calls a macro with the name of each workload.
    #[macro_export]
    macro_rules! for_each_workload {
        ($each:ident) => {
            $each!(small);
            $each!(medium);
            $each!(large);
            $each!(huge);
            $each!(distinct);
            $each!(lookup);
            $each!(partition);
        };
    }
}
