//! `spine run` on a workflow with a `work_unit` clause.

use crate::case::Case;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/reviewed");

#[test]
fn a_review_must_be_supplied_and_is_recorded_so() {
    let case = Case::new();
    std::os::unix::fs::symlink(FOLDER, case.path("reviewed")).unwrap();
    let run = "run reviewed -i reviewed/case/facts.json --record record.json --format json";
    case.spine(&[run]).exited(2, "pass `--edge reading_review=FILE`");

    let ran = case.spine(&[run, "--edge reading_review=reviewed/case/review.json"]).succeeded();
    assert_eq!(ran.json()["verdicts"]["outcome"]["outputs"]["action"], "refund");
    let (reading, review) = (case.entry("reading"), case.entry("reading_review"));
    assert_eq!((&reading["supplied"], &review["supplied"]), (&false.into(), &true.into()));
    case.spine(&["replay record.json"]).succeeded();
}
