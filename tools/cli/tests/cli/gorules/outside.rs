//! The sample graphs of ZEN's repository.

use std::fs;
use std::path::Path;

use super::*;

#[test]
#[ignore = "needs SPINE_OUTSIDE_TESTS"]
fn each_graph_checks_and_passes_its_own_tests() {
    let root = std::env::var_os("SPINE_OUTSIDE_TESTS").expect("SPINE_OUTSIDE_TESTS names a folder");
    let paths = fs::read_dir(Path::new(&root).join("real-files/gorules")).unwrap().map(|entry| entry.unwrap().path());
    let graphs: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "json")).collect();
    assert_eq!(graphs.len(), 41);
    for path in graphs {
        let folder = Folder::empty().with("g.json", fs::read(&path).unwrap());
        for command in [IMPORT, "check out", "generate out", "test out"] {
            let run = folder.run(command);
            assert_eq!(run.exit, 0, "{}: {command}: {}", path.display(), run.stderr);
        }
    }
}
