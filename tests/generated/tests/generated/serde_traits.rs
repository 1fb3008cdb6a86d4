//! serde's traits on generated types: exact through JSON text, and validating.

use spine_generated::fixtures::{calculation, schemas, total};

#[test]
fn every_digit_survives_serde_json() {
    let text = r#"{"net":250.49999999999999999999,"rate":0.1}"#;
    let input: calculation::Input = serde_json::from_str(text).unwrap();
    assert_eq!(input.net.to_string(), "250.49999999999999999999");
    assert_eq!(serde_json::to_string(&input).unwrap(), text);
    let nested: Vec<Option<calculation::Input>> = serde_json::from_reader(format!("[{text},null]").as_bytes()).unwrap();
    assert_eq!(nested, [Some(input), None]);
}

#[test]
fn deserialising_enforces_the_schema() {
    let error = serde_json::from_str::<total::Input>(r#"{"rate": 1.5, "colour": "red"}"#).unwrap_err();
    assert!(error.to_string().starts_with("/rate: must be at most 1, but is 1.5"), "{error}");
    let error = serde_json::from_value::<schemas::Rate>((-1).into()).unwrap_err();
    assert_eq!(error.to_string(), "must be at least 0, but is -1");
}

#[test]
fn part_of_a_schema_validates_itself() {
    let error =
        serde_json::from_str::<schemas::ClaimCard>(r#"{"kind": "card", "fee": -1, "digits": "1234", "zone": "home"}"#);
    assert!(error.unwrap_err().to_string().starts_with("/fee: must be at least 0"));
}

#[test]
fn a_verdict_serialises_as_its_own_json() {
    let verdict = total::decide(&serde_json::from_str(r#"{"rate": 0.505, "colour": "red"}"#).unwrap());
    assert_eq!(serde_json::to_string(&verdict).unwrap(), decisions::to_json(&verdict));
    assert_eq!(serde_json::to_value(&verdict).unwrap()["outputs"]["points"], 51.5);
}
