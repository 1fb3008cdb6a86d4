//! The Rust that is generated, so that any change to it shows in a review.

use std::process::Command;

fn generate(path: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spine"));
    let output = command.current_dir("../..").args(["generate", path]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_example_tables_compile_to_the_same_rust() {
    insta::assert_snapshot!("tables", generate("tables"));
}

#[test]
fn a_workflow_compiles_to_the_same_rust() {
    insta::assert_snapshot!("workflow", generate("tests/claims"));
}
