//! The ladder, the formula, and who may answer.

use spine_random::Rng;
use spine_review::Answer::{No, Yes};
use spine_review::Verdict::{AddReview, Continue, Halt, Resolve};
use spine_review::{Adjustment, Cause, Probability, Refusal, Review, Scores, Terms, Trend};

use crate::{NOW, open, percent, review, scores};

#[test]
fn the_ladder_continues_adds_a_review_and_then_resolves_or_halts() {
    let mut unit = open(2, 3, "0.9", 50);
    assert_eq!(unit.answer(review("a", 95, No)).unwrap().verdict, Continue, "confident, but below the minimum");
    assert_eq!(unit.answer(review("b", 95, Yes)).unwrap().verdict, AddReview);
    assert_eq!((unit.evaluation().answer, unit.evaluation().result()), (No, None), "a tie is no");
    let mut doubtful = unit.clone();
    assert_eq!(unit.answer(review("c", 90, No)).unwrap().verdict, Resolve, "the threshold itself is enough");
    assert_eq!(unit.evaluation().result().unwrap(), r#"{"answer":"no","confidence":0.9,"status":"resolved"}"#);
    assert_eq!(doubtful.answer(review("c", 89, Yes)).unwrap().verdict, Halt);
    assert_eq!(doubtful.evaluation().result().unwrap(), r#"{"answer":"yes","confidence":0.89,"status":"halted"}"#);
}

#[test]
fn confidence_agrees_with_log_odds_and_is_never_rounded_up() {
    let mut rng = Rng(7);
    for _ in 0..200 {
        let log_odds = |share: u32| (f64::from(share) / f64::from(100 - share)).ln();
        let (count, prior) = (1 + rng.below(30) as u32, 1 + rng.below(99) as u32);
        let (mut unit, mut expected) = (open(count, count + 1, "1", prior), log_odds(prior));
        for reviewer in 0..count {
            let [passes, stops] = [(); 2].map(|()| 1 + rng.below(99) as u32);
            let answer = rng.pick(&[Yes, No]);
            let [if_right, if_wrong] = if answer == Yes { [passes, 100 - stops] } else { [100 - passes, stops] };
            expected += (f64::from(if_right) / f64::from(if_wrong)).ln();
            // One slot is left, since a halt may be called a tie.
            unit.answer(Review::new(&reviewer.to_string(), scores(passes, stops), answer, NOW)).unwrap();
        }
        let found = unit.evaluation();
        let shortfall = 1e6 / (1.0 + (-expected.abs()).exp()) - f64::from(found.confidence.millionths());
        assert!((-1e-6..=1.000_001).contains(&shortfall), "{found:?} against log odds of {expected}");
        assert!(expected.abs() < 1e-9 || (expected > 0.0) == (found.answer == Yes));
        assert_eq!(found.verdict, AddReview, "only a trainer is certain");
    }
}

#[test]
fn unreviewed_work_is_approved_and_teaches_nothing() {
    let unit = open(0, 0, "0.99", 10);
    assert_eq!((unit.evaluation().verdict, unit.evaluation().answer, unit.lessons()), (Resolve, Yes, vec![]));
    assert_eq!(open(0, 3, "0.9", 95).evaluation().verdict, Resolve, "a good record can stand in for review");
    assert_eq!(open(0, 3, "0.9", 5).evaluation().verdict, AddReview, "a bad one cannot");
}

#[test]
fn a_refused_answer_changes_nothing() {
    let mut unit = open(2, 5, "0.9", 50);
    let slot = |reviewer, slot| {
        let mut review = review(reviewer, 90, Yes);
        review.slot = Some(slot);
        review
    };
    unit.answer(slot("a", 2)).unwrap();
    let before = unit.clone();
    assert_eq!(unit.answer(slot("writer", 1)), Err(Refusal::OwnWork));
    assert_eq!(unit.answer(slot("a", 1)), Err(Refusal::AnsweredAlready));
    for taken_or_unopened in [0, 2, 3] {
        assert_eq!(unit.answer(slot("b", taken_or_unopened)), Err(Refusal::SlotNotFree));
    }
    assert_eq!(unit, before);
    unit.answer(slot("b", 1)).unwrap();
    assert_eq!((unit.answer(review("c", 90, No)), unit.free_slots().count()), (Err(Refusal::Closed), 0));
}

#[test]
fn a_trainer_wins_outright_and_teaches_fastest() {
    let taught = |last: Review| {
        let mut unit = open(4, 4, "0.5", 70);
        for review in [review("a", 70, Yes), review("b", 70, Yes), review("c", 70, No), last] {
            unit.answer(review).unwrap();
        }
        (unit.evaluation(), unit.lessons().iter().map(|lesson| Adjustment::after(None, lesson)).collect::<Vec<_>>())
    };
    let (evaluation, adjustments) = taught(Review::by_trainer("t", No, NOW));
    assert_eq!((evaluation.verdict, evaluation.answer, evaluation.confidence), (Resolve, No, Probability::CERTAIN));
    let trends: Vec<_> = adjustments.iter().map(|it| (it.lesson.agent.as_str(), it.trend)).collect();
    let (down, up) = (Trend::Regressing, Trend::Improving);
    assert_eq!(trends, [("a", down), ("b", down), ("c", up), ("writer", down)]);
    assert_eq!([adjustments[2].score, adjustments[3].score], [percent(85), percent(35)]);
    let (_, by_expert) = taught(review("t", 99, No));
    assert!(by_expert[0].score > adjustments[0].score && by_expert[2].score < percent(85));
    assert_eq!(open(5, 5, "1", 70).answer(Review::by_trainer("t", Yes, NOW)).unwrap().verdict, Resolve);
}

#[test]
fn a_lone_reviewer_gains_nothing() {
    let mut unit = open(1, 1, "0.5", 95);
    unit.answer(review("a", 70, Yes)).unwrap();
    let [reviewer, producer] = [0, 1].map(|place| Adjustment::after(None, &unit.lessons()[place]));
    assert_eq!((reviewer.score, reviewer.weight, reviewer.trend), (Probability::NEWCOMER, 4, Trend::Stable));
    assert_eq!((producer.lesson.cause, producer.trend), (Cause::Produced, Trend::Improving));

    // Nor does one whose only company is a coin.
    let mut unit = open(2, 2, "0.5", 50);
    unit.answer(review("a", 70, Yes)).and_then(|_| unit.answer(review("coin", 50, Yes))).unwrap();
    assert_eq!(Adjustment::after(None, &unit.lessons()[0]).score, Probability::NEWCOMER);
}

#[test]
fn each_of_several_skills_moves_with_the_evidence_and_not_towards_their_mean() {
    // A trainer finds the reviewer right, or wrong, with as much right work as wrong.
    let record = |is_right: bool| {
        let mut latest = None;
        for (truth, other) in [(Yes, No), (No, Yes)].repeat(3) {
            let mut unit = open(2, 2, "0.5", 70);
            unit.answer(review("a", 70, if is_right { truth } else { other })).unwrap();
            unit.answer(Review::by_trainer("t", truth, NOW)).unwrap();
            latest = Some(Adjustment::after(latest.as_ref(), &unit.lessons()[0]));
        }
        latest.unwrap()
    };
    let skills = [record(true), record(false)];
    let trends = |own| {
        // It answers at the mean of a good skill and a bad one, and the rest of the evidence says yes.
        let standing = Scores::standing(skills.each_ref().map(|latest| latest.scores));
        let mut unit = open(2, 2, "0.5", 60);
        unit.answer(Review::new("a", standing, own, NOW)).unwrap();
        unit.answer(review("b", 70, Yes)).unwrap();
        skills.each_ref().map(|latest| Adjustment::after(Some(latest), &unit.lessons()[0]).trend)
    };
    assert_eq!(trends(Yes), [Trend::Improving; 2]);
    assert_eq!(trends(No), [Trend::Regressing; 2]);
}

#[test]
fn invalid_terms_name_their_field() {
    let terms = |minimum, maximum, confidence: &str| Terms::new(minimum, maximum, confidence.parse().unwrap());
    assert_eq!(terms(3, 2, "0.5").unwrap_err().field, "minimum_reviews");
    assert_eq!(terms(1, 101, "0.5").unwrap_err().field, "maximum_reviews");
    for confidence in ["-0.001", "1.001", "95"] {
        assert_eq!(terms(1, 2, confidence).unwrap_err().field, "minimum_confidence");
    }
    for names in [&[][..], &["a", "a"], &[""], &[" a"], &["a\0"]] {
        let names = names.iter().map(|&name| name.to_owned()).collect();
        assert_eq!(terms(1, 2, "1").unwrap().reviewed_in(names).unwrap_err().field, "reviewer_competency_names");
    }
}
