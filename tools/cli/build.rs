//! Finds the editor schemas, which `spine new` writes out.

use std::path::Path;

fn main() {
    // `cargo package` follows the link and copies the files in. A checkout on Windows has no link.
    let folder = if Path::new("schemas").is_dir() { "schemas" } else { "../../schemas" };
    println!("cargo::rustc-env=SPINE_SCHEMAS=/{folder}/");
    println!("cargo::rerun-if-changed=build.rs");
}
