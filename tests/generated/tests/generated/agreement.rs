//! Generated code, the run-time index and the row scan give the same verdicts and errors.

use std::collections::BTreeMap;

use spine_core::index::bits::{NARROW, WIDE};
use spine_generated::{BY_MACRO, FIXTURES, RANDOM};

use crate::engines::{self, Engines};

#[test]
fn random_tables_agree_at_their_cell_boundaries() {
    let (folder, mut seen) = (engines::written("random"), BTreeMap::new());
    for engine in RANDOM {
        let all = Engines::load(&folder, engine);
        for facts in engines::facts(&folder, engine) {
            let kind = match all.agreed(&facts) {
                Ok(verdict) if verdict.contains(r#""is_default":true"#) => "default",
                Ok(_) => "rule",
                Err(error) => error.code(),
            };
            *seen.entry(kind).or_insert(0) += 1;
        }
    }
    println!("{} tables, {} cases: {seen:?}", RANDOM.len(), seen.values().sum::<u32>());
    let every_kind = ["arithmetic", "default", "invalid-facts", "invalid-output", "multiple-match", "no-match", "rule"];
    assert_eq!(seen.into_keys().collect::<Vec<_>>(), every_kind);
}

#[test]
fn random_tables_reach_every_form_of_generated_code() {
    let code = std::fs::read_to_string(engines::written("random.rs")).unwrap();
    let forms = [
        "_class = if",
        "rt::Key::<",
        &format!("find::<{NARROW},"),
        &format!("find::<{WIDE},"),
        "rt::winner(",
        "is_unique: true",
        "is_unique: false",
        "+ usize::from(",
        "keys::Buckets",
        "keys::search_exactly",
        "words::position",
        "words::Words",
        "words::alphabetical",
    ];
    let dense: String = code.split_whitespace().collect();
    for form in forms {
        assert!(dense.contains(&form.replace(' ', "")), "no table uses {form}");
    }
    assert!(
        dense.split("chunks:").skip(1).any(|rest| !rest.split(',').nth(1).unwrap().ends_with(":0")),
        "no rows are shared"
    );
}

#[test]
fn fixtures_agree_by_both_routes_whatever_is_changed_in_their_facts() {
    let folder = engines::fixtures();
    let mut verdicts = 0;
    for engine in FIXTURES.iter().chain(BY_MACRO) {
        let all = Engines::load(&folder, engine);
        for facts in engines::facts(&folder, engine) {
            assert_eq!(
                all.agreed(&facts).is_ok(),
                engine.name != "no_rules",
                "{}: {:?}",
                engine.name,
                all.agreed(&facts)
            );
            verdicts += engines::variations(&facts).iter().filter(|varied| all.agreed(varied).is_ok()).count();
        }
    }
    assert!(verdicts > 1_800, "{verdicts}");
}

#[test]
fn a_batch_gives_what_single_calls_do() {
    for (folder, group) in [(engines::written("random"), RANDOM), (engines::fixtures(), FIXTURES)] {
        for engine in group {
            let [batch, single] = (engine.batch)(&engines::facts(&folder, engine));
            assert!(!batch.is_empty(), "{} has no valid facts", engine.name);
            assert_eq!(batch, single, "{}", engine.name);
        }
    }
}
