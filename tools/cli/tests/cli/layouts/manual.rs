//! The examples in docs/spreadsheets.md.

use super::*;

const PAGE: &str = include_str!("../../../../../docs/spreadsheets.md");

fn block(language: &str) -> &'static str {
    let mut fenced = PAGE.split("```").skip(1).step_by(2);
    fenced
        .find_map(|block| {
            block.trim_start_matches(language).strip_prefix(['\r', '\n']).filter(|_| block.starts_with(language))
        })
        .unwrap()
}

/// The page's table that starts so, as a picture of a sheet.
fn sheet(start: &str) -> String {
    let lines = PAGE[PAGE.find(start).unwrap()..].lines().take_while(|line| line.starts_with('|'));
    lines
        .filter(|line| !line.starts_with("|-"))
        .map(|line| format!("{}\n", line.trim_matches('|').replace("\\\\", "\\")))
        .collect()
}

#[test]
fn the_first_example_goes_from_a_workbook_to_a_passing_test() {
    let sheets = [("Zones", sheet("| Country | Zone |")), ("Rates", format!("Fee\n{}", sheet("| Weight \\\\ Zone |")))];
    let mut folder =
        Folder::empty().with("fees.xlsx", workbook(&sheets.each_ref().map(|(name, sheet)| (*name, sheet.as_str()))));
    for command in block("console").split("$ spine ").skip(1) {
        let (arguments, shown) = command.split_once('\n').unwrap();
        let run = folder.run(arguments.trim());
        let said = run.stderr.clone() + &run.stdout;
        assert_eq!(run.exit, 0, "{said}");
        shown
            .lines()
            .filter(|line| *line != "…")
            .for_each(|line| assert!(said.contains(line), "{line} is not in {said}"));
        folder = folder.with("policy/fees.test.yaml", block("yaml"));
    }
}
