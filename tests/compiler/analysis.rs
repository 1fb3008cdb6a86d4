//! The analysis of random tables, against trying every combination of facts.

use std::borrow::Cow;
use std::collections::BTreeSet;

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::table::{HitPolicy, Table};
use spine_project::Style;
use spine_random::Size;

use crate::support;

const TABLES: u64 = 300;

#[derive(Debug, Default, PartialEq)]
struct Findings {
    has_gap: bool,
    has_overlap: bool,
    dead: BTreeSet<u32>,
}

/// `None` if no facts are valid.
fn brute_force(table: &Table, all_facts: &[String]) -> Option<Findings> {
    let mut findings = Findings { dead: (1..=table.rules.len() as u32).collect(), ..Findings::default() };
    let (precedence, mut any_is_valid) = (table.precedence(), false);
    for facts in all_facts.iter().filter_map(|facts| table.read_facts(facts.as_bytes()).ok()) {
        let Ok(columns) = table.column_values(&facts) else { continue };
        let matching: Vec<u32> = table.matching(&columns).collect();
        any_is_valid = true;
        findings.has_gap |= matching.is_empty() && table.default.is_none();
        if table.hit_policy == HitPolicy::Unique {
            findings.has_overlap |= matching.len() > 1;
            findings.dead.retain(|rule| !matching.contains(rule));
        } else if let Some(winner) = precedence.iter().find(|&rule| matching.contains(&(rule + 1))) {
            findings.dead.remove(&(winner + 1));
        }
    }
    any_is_valid.then_some(findings)
}

fn reported(diagnostics: &[Diagnostic]) -> Findings {
    let of = |code| diagnostics.iter().filter(move |found| found.code == code);
    Findings {
        has_gap: of(Code::Gap).next().is_some(),
        has_overlap: of(Code::Overlap).next().is_some(),
        dead: of(Code::DeadRule).map(|found| found.rules[0]).collect(),
    }
}

fn example_is_real(table: &Table, finding: &Diagnostic) -> bool {
    let example: Vec<_> = finding.example.iter().map(|(_, value)| Cow::Borrowed(value)).collect();
    let matching: Vec<u32> = table.matching(&example).collect();
    let (is_shown, error) = match finding.code {
        Code::Gap => (matching.is_empty(), "no-match"),
        _ => (finding.rules.iter().all(|rule| matching.contains(rule)), "multiple-match"),
    };
    let reproduces = |facts: &String| {
        let facts = table.read_facts(facts.as_bytes()).unwrap();
        table.column_values(&facts).unwrap() == example && table.scan(&facts).is_err_and(|found| found.code() == error)
    };
    is_shown && example.len() == table.columns.len() && finding.facts.as_ref().is_none_or(reproduces)
}

#[test]
fn findings_agree_with_brute_force_and_examples_are_real() {
    let folder = tempfile::tempdir().unwrap();
    let (mut exact, mut clean, mut examples) = (0, 0, 0);
    for seed in 0..TABLES {
        let random = spine_random::Table::new(seed, Size::Small);
        let path = random.write(folder.path(), "");
        let compilation = support::compile(path.clone());
        let context = || std::fs::read_to_string(&path).unwrap() + &compilation.render(Style::Plain);
        // A random bound can leave a column with no value at all.
        if compilation.diagnostics.iter().any(|found| found.message.contains("can never be")) {
            continue;
        }
        let is_finding =
            |found: &Diagnostic| matches!(found.code, Code::Gap | Code::Overlap | Code::DeadRule | Code::FailingRule);
        assert!(compilation.diagnostics.iter().all(is_finding), "{}", context());
        let table = &compilation.policies[0].tables[0].table;
        let Some(truth) = brute_force(table, &random.all_facts()) else { continue };
        let found = reported(&compilation.diagnostics);
        if random.has_computed_columns() {
            let misses_nothing = found.has_gap >= truth.has_gap && found.has_overlap >= truth.has_overlap;
            assert!(misses_nothing && found.dead.is_subset(&truth.dead), "{truth:?}\n{}", context());
        } else {
            assert_eq!(found, truth, "{}", context());
            exact += 1;
        }
        clean += usize::from(compilation.diagnostics.is_empty());
        for finding in compilation.diagnostics.iter().filter(|found| matches!(found.code, Code::Gap | Code::Overlap)) {
            assert!(example_is_real(table, finding), "{}", context());
            assert!(finding.facts.is_some() || random.has_computed_columns(), "no facts\n{}", context());
            examples += 1;
        }
    }
    println!("{TABLES} tables: {exact} compared exactly, {clean} clean, {examples} examples");
    assert!(exact > TABLES / 2 && clean > 25 && examples > 100);
}

#[test]
fn large_tables_miss_no_finding_that_their_boundaries_show() {
    let folder = tempfile::tempdir().unwrap();
    let mut faulty = 0;
    for seed in 100..112 {
        let random = spine_random::Table::new(seed, Size::Large);
        let compilation = support::compile(random.write(folder.path(), ""));
        let table = &compilation.policies[0].tables[0].table;
        let (found, seen) = (reported(&compilation.diagnostics), brute_force(table, &random.boundary_facts()).unwrap());
        assert!(found.has_gap >= seen.has_gap && found.has_overlap >= seen.has_overlap, "seed {seed}");
        assert!(found.dead.is_subset(&seen.dead), "seed {seed}");
        let mut with_examples =
            compilation.diagnostics.iter().filter(|found| matches!(found.code, Code::Gap | Code::Overlap));
        assert!(with_examples.all(|finding| example_is_real(table, finding)), "seed {seed}");
        faulty += usize::from(seen.has_gap || seen.has_overlap);
    }
    assert!(faulty >= 4, "{faulty}");
}
