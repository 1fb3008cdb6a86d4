//! Files that users keep must go on loading, with the same meaning.
//!
//! Never regenerate or edit a file in `tests/stored`. When a format grows, add another.

use spine_runtime::load::Table;

mod policy {
    spine_runtime::include_tables!("tests/stored/refund.dmn.yaml");
}

#[test]
fn a_reviewed_table_keeps_its_digest_and_its_verdicts() {
    let table = Table::load("tests/stored/refund.dmn.yaml").unwrap();
    let verdicts: Vec<&str> = include_str!("stored/refund.verdicts.jsonl").lines().collect();
    let facts: Vec<&str> = include_str!("stored/refund.facts.jsonl").lines().collect();
    assert_eq!(facts.len(), verdicts.len());
    for (facts, verdict) in facts.into_iter().zip(verdicts) {
        assert_eq!(spine_runtime::to_json(&table.evaluate_json(facts).unwrap()), verdict);
        let compiled = policy::refund::evaluate(&spine_runtime::from_json(facts).unwrap());
        assert_eq!(spine_runtime::to_json(&compiled.unwrap()), verdict);
    }
}
