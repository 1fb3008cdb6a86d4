//! The hand-written versions decide as Spine does, or timing them would mean nothing.

use spine_benches::{by_hand, calls, rows};
use spine_dmn::samples::food_benefit::Waiting;
use spine_runtime::Outcome;

#[test]
fn shipping_and_affordability_agree() {
    for order in rows::orders() {
        let verdict = calls::ship(&order).unwrap();
        assert_eq!(by_hand::shipping(&order), Ok((verdict.matched_rule_index().unwrap(), verdict.outputs.fee)));
    }
    for application in rows::applications() {
        let outputs = calls::afford(&application).unwrap().outputs;
        assert_eq!(by_hand::affordability(&application), Ok((outputs.decision, &*outputs.reason)));
    }
}

#[test]
fn the_benefit_agrees() {
    for mut household in calls::households() {
        let mut outcome = None;
        calls::decide_benefit(&mut household, |decided| outcome = decided.clone().ok());
        let (benefit, reasons) = match outcome.unwrap() {
            Outcome::Decided(verdicts) => (verdicts.determination.outputs.benefit, verdicts.reasons),
            Outcome::Waiting(Waiting::Determination { determination, reasons, .. }) => {
                (determination.recommended().benefit, reasons)
            }
            Outcome::Waiting(other) => panic!("{other:?}"),
        };
        let by_hand = by_hand::benefit(household.as_ref().unwrap()).unwrap();
        let codes = Vec::from_iter(reasons.iter().map(|reason| reason.outputs.code.as_str()));
        assert_eq!((by_hand.benefit, by_hand.reasons.iter().map(|(code, _)| *code).collect()), (benefit, codes));
    }
}
