//! The pages of a diff and of a backtest, and the files that `spine report` may write over.

use crate::report::{assert_shows, page};
use crate::support::{Folder, TABLE};

#[test]
fn a_diff_and_a_backtest_have_charts() {
    let rows = "order.kg,order.zone\n25,home\n26,home\n1,home\nheavy,home\n";
    let folder = Folder::new().with("new.dmn.yaml", TABLE.replace("30", "20")).with("rows.csv", rows);
    let diff = page(&folder, "new.dmn.yaml --against t.dmn.yaml");
    assert_shows(&diff, &["2 changes", "weight [20..30)", "(rule 1)", "(rule 3)"]);
    assert_eq!(diff.matches("<rect").count(), 2);
    assert_shows(&page(&folder, "t.dmn.yaml --against t.dmn.yaml"), &["Both versions decide every case alike"]);

    let backtest = page(&folder, "new.dmn.yaml --against t.dmn.yaml --input rows.csv");
    assert_shows(
        &backtest,
        &["Changed 2 Unchanged 1 Fit neither policy 1", "net +31.8", "rule 1 → rule 3 2", "line 5"],
    );
    assert!(backtest.contains(r#"<rect width="200""#) && backtest.contains(r#"<rect width="100""#));
}

#[test]
fn only_a_page_is_overwritten_and_half_a_policy_gives_none() {
    let folder = Folder::new();
    folder.run("report t.dmn.yaml --out order.json").assert_fails(2, "order.json is there already and is not a report");
    assert_eq!([0, 1].map(|_| folder.run("report t.dmn.yaml --out new/t.html").exit), [0, 0]);
    folder.run("report t.dmn.yaml --tests absent --out -").assert_fails(2, "cannot read absent");
    folder.run("report facts.json --out -").assert_fails(7, "record");
    folder.table(TABLE.replace("< 30", "<<")).run("report t.dmn.yaml --out -").assert_fails(2, "t.dmn.yaml:12:");
}
