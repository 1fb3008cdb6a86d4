//! The generated types, used as a service uses them.

use decisions::{Decimal, ErrorKind, from_json, to_json};
use spine_compiler::Compilation;
use spine_generated::fixtures::{pydantic, roots, rt, schemas, schemas_2, total};

use crate::engines;

#[test]
fn a_total_table_decides_facts_built_by_hand() {
    let rate = schemas::Rate::new(Some(Decimal::new(75, 2))).unwrap();
    let verdict = total::decide(&total::Input { rate, colour: schemas::Colour::Red });
    assert_eq!((verdict.outputs.points, &*verdict.outputs.reason), (76.into(), "high"));
    assert_eq!((verdict.matched_rule_index(), verdict.matched_rule_annotation()), (Some(2), Some("Red earns more")));
    assert_eq!((verdict.table_id(), verdict.table_version(), verdict.is_default()), ("total", "1", false));
}

#[test]
fn a_value_built_by_hand_is_held_to_its_schema() {
    assert_eq!(schemas::Rate::new(Some(2.into())).unwrap_err().to_string(), "must be at most 1, but is 2");
    let mut fields = claim().into_inner();
    fields.amount = (-1).into();
    assert_eq!(schemas::Claim::new(fields).unwrap_err().faults()[0].pointer, "/amount");
}

#[test]
fn a_variant_built_by_hand_cannot_pass_as_another() {
    // Without its tag, this `a` would be valid as a `b`, which has no bound.
    let sly = schemas::EitherValue::A(schemas::EitherA { kind: None, size: -1 });
    assert_eq!(schemas::Either::new(sly).unwrap_err().faults()[0].pointer, "/kind");
}

#[test]
fn a_column_range_holds_for_facts_built_by_hand() {
    let mut input: rt::Input = from_json(include_str!("../../fixtures/rt.jsonl").lines().next().unwrap()).unwrap();
    input.verdict.super_ = decisions::Date::constant(2019, 12, 31);
    let error = rt::evaluate(&input).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidFacts);
    assert!(error.to_string().starts_with("`Verdict.super` of `rt` is date(\"2019-12-31\")"), "{error}");
}

#[test]
fn tables_share_the_enum_of_a_schema() {
    let input: roots::Input = from_json(include_str!("../../fixtures/roots.jsonl").lines().next().unwrap()).unwrap();
    let colour = roots::evaluate(&input).unwrap().outputs.colour;
    let verdict = total::decide(&total::Input { rate: from_json("1").unwrap(), colour });
    assert_eq!(verdict.matched_rule_index(), Some(3));
    assert_eq!(("green".parse(), colour.to_string()), (Ok(colour), "green".to_owned()));
}

#[test]
fn a_table_named_schemas_gets_another_module() {
    assert_eq!(schemas_2::evaluate(&schemas_2::Input {}).unwrap().outputs.answer, 42);
}

#[test]
fn facts_survive_being_written_and_read_again() {
    let claim = claim();
    assert_eq!(claim.amount, Decimal::new(10010, 2));
    assert_eq!(from_json::<schemas::Claim>(to_json(&claim)).unwrap(), claim);
    assert_eq!(schemas::Claim::new(claim.clone().into_inner()).unwrap(), claim);
}

#[test]
fn the_same_files_give_the_same_code() {
    let compilation = Compilation::of(&engines::fixtures(), &[], 1);
    let from_another_process = std::fs::read_to_string(engines::written("fixtures.rs")).unwrap();
    assert!(
        compilation.formatted().replace("use ::spine_runtime::__private", "use super::__spine") == from_another_process
    );
}

fn claim() -> schemas::Claim {
    from_json::<pydantic::Input>(include_str!("../../fixtures/pydantic.jsonl").lines().next().unwrap()).unwrap().claim
}
