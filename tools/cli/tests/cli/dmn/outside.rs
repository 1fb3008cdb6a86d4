//! Other people's models: the DMN TCK, files from Camunda's modeller, and models in use.

use std::fs;
use std::path::{Path, PathBuf};

use super::*;

pub fn outside(folder: &str) -> Vec<PathBuf> {
    let root = std::env::var_os("SPINE_OUTSIDE_TESTS").expect("SPINE_OUTSIDE_TESTS names a folder");
    entries(&Path::new(&root).join(folder))
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// How many cases pass, and how many of those by a typed error where the TCK has null.
fn tck(level: u8) -> (usize, usize) {
    let (mut passed, mut by_error) = (0, 0);
    for suite in outside(&format!("dmn-tck/compliance-level-{level}")) {
        let file = |suffix: &str| fs::read(suite.join(format!("{}{suffix}", suite.file_name().unwrap().display())));
        let folder = with_model(file(".dmn").unwrap()).with("t.xml", file("-test-01.xml").unwrap());
        println!("{}", suite.display());
        succeeded(folder.run("import m.dmn --out out --tests t.xml"));
        succeeded(folder.run("generate out"));
        let report = succeeded(folder.run("test out")).stdout;
        passed += report.lines().last().unwrap().split(' ').next().unwrap().parse::<usize>().unwrap();
        let tests = entries(&folder.path("out/tests")).into_iter().map(|path| fs::read_to_string(path).unwrap());
        by_error += tests.map(|text| text.matches("\n    error: ").count()).sum::<usize>();
    }
    (passed, by_error)
}

#[test]
#[ignore = "needs SPINE_OUTSIDE_TESTS"]
fn the_tck_cases_pass() {
    assert_eq!([tck(2), tck(3)], [(97, 9), (36, 0)]);
}

#[test]
#[ignore = "needs SPINE_OUTSIDE_TESTS"]
fn each_modellers_file_compiles_or_is_refused_with_its_cause() {
    let files = outside("modeller-files");
    assert_eq!(files.len(), 12);
    for path in files {
        let folder = with_model(fs::read(&path).unwrap());
        let run = folder.run(IMPORT);
        let cause = match path.file_stem().unwrap().to_str().unwrap() {
            "adjustments_empty_output_name" => "<output> in <decision> `Adjustments`: it has no `name`",
            "cyclic-dependencies-in-decisions" => "decisions form a cycle",
            "empty-expression" => "<inputExpression> in <decision> `Discount`: the expression is empty",
            "expression-language" => "the expression is in `groovy`",
            "invalid-expression" => "cannot read `> 10L` as FEEL",
            _ => {
                succeeded(run);
                succeeded(folder.run("generate out"));
                continue;
            }
        };
        run.assert_fails(2, cause);
    }
}

fn models_in(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return entries(path).iter().flat_map(|inner| models_in(inner)).collect();
    }
    Vec::from_iter(path.extension().filter(|extension| *extension == "dmn").map(|_| path.to_owned()))
}

#[test]
#[ignore = "needs SPINE_OUTSIDE_TESTS"]
fn each_real_model_checks_or_is_refused_with_its_cause() {
    let mut checked = 0;
    for project in outside("real-files") {
        for path in models_in(&project) {
            let folder = Folder::empty();
            let output = folder.command("import --out out --root").arg(&project).arg(&path).output().unwrap();
            let said = String::from_utf8(output.stderr).unwrap();
            let cause = match path.file_stem().unwrap().to_str().unwrap() {
                "consultantAssignment" | "remaining-teams" => "avascript`, and only FEEL is read",
                "determineBeverages" => "of JUEL, only paths",
                "decision-service-invoker" => "the function is of the kind `Java`",
                name if name.starts_with("KiePMML") => "the function is of the kind `PMML`",
                "Example" => "cannot read `~ \"biking\"` as FEEL",
                "simulation" => "`not` is a keyword",
                "Residence" => "the model has no <decision>",
                _ => {
                    assert!(output.status.success(), "{said}");
                    succeeded(folder.run("check out"));
                    checked += 1;
                    continue;
                }
            };
            assert!(output.status.code() == Some(2) && said.contains(cause), "{said}");
        }
    }
    assert_eq!(checked, 44);
}
