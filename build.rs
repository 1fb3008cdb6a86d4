//! Compiles this package's tables, as a customer's build script would.

use std::path::PathBuf;
use std::process::Command;

use spine_compiler::Build;

fn main() {
    Build::new("tables").compile();
    Build::new("tests/claims").name("claims").compile();
    Build::new("sample").name("samples").compile();
    if cfg!(feature = "workloads") {
        workloads();
    }
}

fn workloads() {
    let script = PathBuf::from("benches/workloads.py");
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR")).join("workloads");
    println!("cargo::rerun-if-changed={}", script.display());
    let modified = |path: &PathBuf| path.metadata().and_then(|file| file.modified()).ok();
    // The tables are watched too, so writing them every time would rebuild every time.
    if modified(&folder.join("partition.expected")) < modified(&script) {
        // Clippy needs only the names, and the full tables take most of a minute.
        let size = cfg!(clippy).then_some("--all-small");
        let status = Command::new("python3").arg(&script).arg(&folder).args(size).status().expect("python3 runs");
        assert!(status.success(), "{} failed", script.display());
    }
    Build::new(folder).name("workloads").compile();
}
