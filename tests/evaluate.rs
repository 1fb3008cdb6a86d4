//! A service that decides whole workflows and writes records, but never replays one.

use spine_runtime::{Decimal, Error, ErrorKind, Outcome, Step, Timestamp, from_json};

mod policy {
    spine_runtime::include_tables!("tests/evaluate");
}

use policy::payout::{self, Facts, Verdicts, Waiting};
use policy::schemas::{Claim, ClaimFields};

fn facts(base: i64, has_stub: bool) -> Facts {
    Facts { claim: Claim::new(ClaimFields { has_stub, base }).unwrap() }
}

fn amount(outcome: Result<Outcome<Verdicts, Waiting>, Error>) -> Decimal {
    let Ok(Outcome::Decided(verdicts)) = outcome else { panic!("{outcome:?}") };
    verdicts.amount.outputs.value
}

#[test]
fn an_answer_counts_just_where_its_node_is_not_skipped() {
    let answer = from_json(r#"{"weekly": 25}"#).unwrap();
    assert_eq!(amount(payout::evaluate(&facts(100, true), Some(&answer))), 125.into());
    assert_eq!(amount(payout::evaluate(&facts(100, false), Some(&answer))), 100.into());
    assert_eq!(amount(payout::evaluate(&facts(100, false), None)), 100.into());
    let error = payout::evaluate(&facts(100, true), None).unwrap_err();
    assert_eq!((error.kind(), error.node()), (ErrorKind::GateRejected, Some("reading")));
}

#[test]
fn a_case_that_needs_a_person_has_a_recommendation_and_the_verdicts_below_it() {
    let outcome = payout::evaluate(&facts(1_001, false), None);
    let Ok(Outcome::Waiting(Waiting::Approval { amount, approval })) = outcome else { panic!("{outcome:?}") };
    assert_eq!((amount.outputs.value, approval.recommended().is_paid), (1_001.into(), false));
    assert_eq!((approval.matched_rule_index(), approval.matched_rule_annotation()), (Some(2), Some("Large")));
}

#[test]
fn a_broken_invariant_stands_before_a_person_as_it_does_in_a_run() {
    let evaluated = payout::evaluate(&facts(7_319, false), None).unwrap_err();
    let run = payout::start(facts(7_319, false), Timestamp::UNIX_EPOCH).unwrap_err();
    assert_eq!((evaluated.kind(), evaluated.node()), (ErrorKind::BrokenInvariant, Some("amount")));
    assert_eq!(evaluated.to_string(), run.to_string());
}

#[test]
#[cfg(target_os = "linux")]
fn it_links_no_parser_of_expressions() {
    let Ok(Step::Agent(ask)) = payout::start(facts(1_000, true), Timestamp::UNIX_EPOCH) else {
        panic!("it does not ask")
    };
    let Ok(Step::Person(ask)) = ask.answer(r#"{"weekly": 25}"#, Timestamp::UNIX_EPOCH) else {
        panic!("it does not wait")
    };
    assert!(ask.park().as_json().contains(r#""value":1025"#));

    // The message is put together here, so that this test does not bring it into the program.
    let message = ["an expression", "cannot", "read"].join(" ");
    assert!(std::fs::read_to_string("compiler/core/src/feel/parse/mod.rs").unwrap().contains(&message));
    let program = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    assert!(!String::from_utf8_lossy(&program).contains(&message));
}
