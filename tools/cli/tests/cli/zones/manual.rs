//! The table in docs/times.md.

use crate::support::Folder;

const PAGE: &str = include_str!("../../../../../docs/times.md");

fn block(language: &str) -> String {
    let page = PAGE.replace("\r\n", "\n");
    let (_, rest) = page.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.to_owned()
}

#[test]
fn the_table_has_no_findings_and_gives_what_is_shown() {
    let folder = Folder::empty().table(block("yaml")).with("cutoff.dmn.yaml", block("yaml"));
    assert_eq!(folder.findings(), [""; 0]);
    let session = block("console");
    let (facts, rest) = session.strip_prefix("$ echo '").unwrap().split_once("' | spine ").unwrap();
    let (command, verdict) = rest.split_once('\n').unwrap();
    assert_eq!(folder.pipe(command, facts).stdout, verdict);
}
