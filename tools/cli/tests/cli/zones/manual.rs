//! The table in docs/times.md.

use crate::support::Folder;

fn block(language: &str) -> String {
    crate::manual::blocks("docs/times.md", language).remove(0)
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
