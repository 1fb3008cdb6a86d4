//! What a service sees from rustc.

use std::fs;
use std::path::Path;

#[test]
fn faults_and_misuse_fail_to_compile() {
    // The macro looks beside the manifest, and trybuild writes its own under the target folder.
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("tests/trybuild").join(env!("CARGO_PKG_NAME"));
    fs::create_dir_all(project.join("tables")).unwrap();
    for file in fs::read_dir("tests/rustc/tables").unwrap().map(Result::unwrap) {
        fs::copy(file.path(), project.join("tables").join(file.file_name())).unwrap();
    }
    trybuild::TestCases::new().compile_fail("tests/rustc/*.rs");
}
