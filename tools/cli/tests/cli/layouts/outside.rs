//! Other people's workbooks.

use std::fs;
use std::path::{Path, PathBuf};

fn workbooks(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { workbooks(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|extension| extension == "xlsx" || extension == "xls")).collect()
}

#[test]
#[ignore = "needs SPINE_OUTSIDE_TESTS"]
fn each_real_workbook_checks_and_passes_its_tests_or_is_refused_with_its_cause() {
    let root = std::env::var_os("SPINE_OUTSIDE_TESTS").expect("SPINE_OUTSIDE_TESTS names a folder");
    let paths = workbooks(&Path::new(&root).join("real-files"));
    assert_eq!(paths.len(), 24);
    let mut tests = 0;
    for path in paths {
        let name = format!("fees.{}", path.extension().unwrap().display());
        let (folder, run) = crate::sheets::import(&name, fs::read(&path).unwrap(), "");
        match path.file_stem().unwrap().to_str().unwrap() {
            "test6" => run.assert_fails(2, "cell C4: the input is a script in `javascript`"),
            "ExampleExecuteInterest1" => run.assert_fails(2, "cell H4: `Compute Interest` runs itself"),
            _ => assert_eq!((run.exit, folder.run("check out").exit), (0, 0), "{}: {}", path.display(), run.stderr),
        }
        if run.stderr.contains("sheet `Test` became") {
            let tested = folder.run("test out");
            assert_eq!(tested.exit, 0, "{}: {tested:?}", path.display());
            tests += tested.stdout.lines().last().unwrap().split(' ').next().unwrap().parse::<usize>().unwrap();
        }
    }
    assert_eq!(tests, 41);
}
