//! Compiled schemas, held to the schema interpreter: the same values pass, and the rest have the same faults.

use spine_core::{json, read};
use spine_generated::schemas::SEALED;
use spine_source::Loader;

use crate::engines::{self, Engines};

#[test]
fn values_that_are_read_or_built_fare_as_in_the_interpreter() {
    let folder = engines::written("schemas");
    // Those that are read and those that are built, each refused and then accepted.
    let mut counts = [[0; 2]; 2];
    for sealed in SEALED {
        let table = Loader::runnable_table(&folder.join(format!("{}.dmn.yaml", sealed.name))).unwrap();
        let shape = &table.facts.fields[0].shape;
        for value in std::fs::read_to_string(folder.join(format!("{}.values", sealed.name))).unwrap().split("\n\n") {
            let (facts, context) = (format!(r#"{{"v": {value}}}"#), format!("{} on {value}", sealed.name));
            let compiled = (sealed.read)(&facts);
            assert_eq!(compiled.as_ref().err(), table.read_facts(facts.as_bytes()).err().as_ref(), "{context}");
            counts[0][usize::from(compiled.is_ok())] += 1;
            if let Ok([recorded, _]) = &compiled {
                assert_eq!(*recorded, json::parse(value).unwrap().root().canonical(), "{context}");
                // Only the interpreter passes over a key that is no fact.
                assert_eq!((sealed.read)(&format!(r#"{{"other": 1, "v": {value}}}"#)), compiled, "{context}");
            }

            let Ok((written, built)) = read::from_bytes(value.as_bytes(), sealed.build) else { continue };
            let expected = read::from_bytes(written.as_bytes(), |json, faults| shape.read(json, faults));
            assert_eq!(built.as_ref().err(), expected.err().as_ref(), "{context}");
            counts[1][usize::from(built.is_ok())] += 1;
            if built.is_ok() {
                assert_eq!(built, (sealed.read)(&format!(r#"{{"v": {written}}}"#)), "{context}");
            }
        }
    }
    assert!(counts.as_flattened().iter().all(|&count| count > 1_000), "{counts:?}");
}

#[test]
fn what_the_libraries_types_rule_out_is_refused_at_its_place() {
    let (all, facts) = Engines::fixture("hiring");
    for (valid, invalid, pointer) in [
        (r#""2.50""#, r#""n/a""#, "/hire/price"),
        ("[1, 2.5]", "[1.5, 2]", "/hire/size/0"),
        (r#"{"a": 1}"#, r#"{"c": 1}"#, "/hire/extras/c"),
        (r#""08:30""#, r#""08:30:00Z""#, "/hire/opens"),
        (r#""count": 2"#, r#""count": 2, "pair": ["a", 1]"#, "/hire/pair/0"),
        ("1.5,", "1e300,", "/hire/rate"),
    ] {
        let error = all.agreed(&facts[0].replace(valid, invalid)).unwrap_err();
        assert_eq!((error.code(), &*error.faults()[0].pointer), ("invalid-facts", pointer));
    }
}
