//! The pages of a diff and of a backtest, and the files that `spine report` may write over.

use crate::report::{assert_shows, page};
use crate::support::{Folder, TABLE};

#[test]
fn a_diff_shows_each_region_with_its_rules_and_an_example() {
    let folder = Folder::new().with("new.dmn.yaml", TABLE.replace("30", "20"));
    let region = "Before fee = 4.50 Rule: weight is below 30 and zone is home (Gebühr) \
        After fee = weight * 0.80 Rule: weight is at least 20 For example fee 4.50 → 16.00";
    assert_shows(&page(&folder, "new.dmn.yaml --against t.dmn.yaml"), &["2 changes", "weight [20..30)", region]);
    assert_shows(&page(&folder, "t.dmn.yaml --against t.dmn.yaml"), &["Both versions decide every case alike"]);
    folder
        .run("report new.dmn.yaml --against t.dmn.yaml --by zone --out -")
        .assert_fails(2, "`--by` is for a backtest");
}

#[test]
fn a_backtest_opens_with_who_goes_which_way_and_by_how_much() {
    let rows = "weight,zone,w\n25,home,1000\n26,home,1\n22,abroad,2\n1,home,1\nheavy,home,1\n";
    let folder = Folder::new().with("new.dmn.yaml", TABLE.replace("30", "20")).with("rows.csv", rows);
    let arguments = "new.dmn.yaml --against t.dmn.yaml --input rows.csv";
    let html = page(&folder, arguments);
    let answer = "1 set apart The results change for 3 cases (60%) shipping.fee rises for 2 cases (+31.80 in all), \
        and falls for 1 case (−1.40 in all). Net +30.40 . Fit neither policy : 1 case, set apart and not in these figures.";
    let largest = "Largest +16.30 line 3 : 4.50 → 20.80 order kg 26";
    assert_shows(
        &html,
        &[answer, largest, "+30.40 (+93.5%) Old total 32.50 New total 62.90", "Cases −1.40 1 +15.50 1 +16.30 1"],
    );
    assert_shows(
        &html,
        &[
            "Median +15.50 0",
            "zone home fee 4.50 → 20.80",
            "was weight is below 30 and zone is home (Gebühr) now weight is at least 20",
            "line 6",
        ],
    );

    assert_shows(&page(&folder, "t.dmn.yaml --against new.dmn.yaml --input rows.csv"), &["−30.40 (−48.3%)"]);

    let html = page(&folder, &format!("{arguments} --by zone --weight w"));
    let groups = "abroad 2 0 0 2 (100%) −2.80 −2.80 −1.40 home 1,002 1,001 (99.9%) +15,516.30 0 0 +15,516.30 +15.49";
    assert_shows(&html, &["weighted by w", "rises for 2 cases weighing 1,001", groups]);
    assert!(html.contains(r#"<rect width="200" height="1" class="rise">"#));
    assert!(html.contains(r#"<rect width="1" height="1" class="fall">"#));
}

#[test]
fn a_groups_name_is_never_markup_or_a_control_code() {
    let rows = "weight,zone,<i>\n1,home,<img src=x>\u{1b}[2J\n";
    let folder = Folder::new().with("new.dmn.yaml", TABLE.replace("4.50", "5")).with("rows.csv", rows);
    let arguments = "new.dmn.yaml --against t.dmn.yaml --input rows.csv --by <i>";
    let html = page(&folder, arguments);
    assert!(html.contains("&lt;img src=x&gt;\\u{1b}[2J") && !html.contains("<img") && !html.contains("<i>"));
    let text = folder.run(&format!("backtest {arguments}")).stdout;
    assert!(text.contains("<img src=x>\\u{1b}[2J") && !text.contains('\u{1b}'), "{text}");
}

#[test]
fn only_what_spine_wrote_is_overwritten() {
    let stored = include_str!("stored/report-1.html");
    let like_ours = r#"<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"></head><body><main class="report">"#;
    let junit = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"pytest\" tests=\"1\"/>";
    let test = "table: t.dmn.yaml\ncases: [{name: n, input: {order: {kg: 1, zone: home}}, expect: {fee: 4.5}}]\n";
    for (command, own) in [("report t.dmn.yaml --out out", stored), ("test t.test.yaml --junit out", "")] {
        let folder = || Folder::new().with("t.test.yaml", test);
        for other in [like_ours, junit, "<!DOCTYPE html>", "<", &format!("<p>Our notes</p>{stored}")] {
            let folder = folder().with("out", other);
            folder.run(command).assert_fails(2, "out is there already and is not a report that Spine wrote");
            assert_eq!(std::fs::read_to_string(folder.path("out")).unwrap(), other);
        }
        let folder = folder().with("out", own);
        assert_eq!([0, 1].map(|_| folder.run(command).exit), [0, 0], "{command}");
        assert_ne!(std::fs::read_to_string(folder.path("out")).unwrap(), own);
    }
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

#[cfg(unix)]
#[test]
fn a_link_to_nothing_is_not_replaced() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("absent.html", folder.path("out")).unwrap();
    folder.run("report t.dmn.yaml --out out").assert_fails(2, "out is a link to a file that is not there");
    assert!(folder.path("out").is_symlink());
}
