//! The examples in docs/spreadsheets.md and docs/other-workbooks.md.

use super::*;

const SHEETS: &str = include_str!("../../../../../docs/spreadsheets.md");
const OTHERS: &str = include_str!("../../../../../docs/other-workbooks.md");

/// The page from this text on.
fn from<'a>(page: &'a str, start: &str) -> &'a str {
    &page[page.find(start).unwrap()..]
}

fn blocks<'a>(text: &'a str, language: &str) -> impl Iterator<Item = &'a str> {
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| Some(block.strip_prefix(language)?.trim_start_matches(['\r', '\n'])))
}

/// The first table of the text, as a picture of a sheet.
fn table(text: &str) -> String {
    let lines = text.lines().skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
    let rows = lines.filter(|line| !line.starts_with("|-"));
    rows.map(|line| format!("{}\n", line.trim_matches('|').replace("\\\\", "\\"))).collect()
}

/// Runs the first commands of the text. `test` is written once the import has made its folder.
#[track_caller]
fn follow(text: &str, sheets: &[(&str, &str)], test: Option<&str>) {
    let mut folder = Folder::empty().with("fees.xlsx", workbook(sheets));
    let commands = blocks(text, "console").next().unwrap();
    assert!(commands.contains("passed, 0 failed"));
    let (import, rest) = commands.split_at(commands.find("$ spine test").unwrap());
    folder.follow(import);
    if let Some(test) = test {
        folder = folder.with("policy/fees.test.yaml", test);
    }
    folder.follow(rest);
}

#[test]
fn linked_sheets_go_to_a_passing_test() {
    let rates = format!("Fee\n{}", table(from(SHEETS, "Its sheet `Rates`")));
    follow(SHEETS, &[("Zones", &table(SHEETS)), ("Rates", &rates)], blocks(SHEETS, "yaml").next());
}

#[test]
fn a_sheet_of_each_origin_goes_to_a_passing_test() {
    for (page, heading) in [(SHEETS, "## Cross tables"), (OTHERS, "## Camunda"), (OTHERS, "## Drools")] {
        let text = from(page, heading);
        follow(text, &[("Fees", &table(text))], blocks(text, "yaml").next());
    }
}

#[test]
fn a_workbook_for_pydmnrules_passes_its_own_test() {
    let text = from(OTHERS, "## pyDMNrules");
    let sheets: Vec<_> = ["Glossary", "Rules", "Test"].into_iter().zip(blocks(text, "text")).collect();
    follow(text, &sheets, None);
}
