//! Reviewers who give one answer whatever the work.

use spine_review::Answer::{No, Yes};
use spine_review::Verdict::{AddReview, Halt, Resolve};
use spine_review::{Adjustment, Answer, Review, Terms, Unit};

use crate::engine::Engine;
use crate::panel::{Order, Outcome, Panel};
use crate::{NOW, open, percent, review, scores};

fn always(answer: Answer) -> Review {
    let scores = if answer == Yes { scores(99, 1) } else { scores(1, 99) };
    Review::new("always", scores, answer, NOW)
}

fn answered(mut unit: Unit, reviews: impl IntoIterator<Item = Review>) -> Unit {
    for review in reviews {
        unit.answer(review).unwrap();
    }
    unit
}

#[test]
fn a_reviewer_who_always_says_yes_does_not_take_over_in_any_order() {
    for order in Order::ALL {
        let runs: Vec<_> = (1..=4).map(|seed| Panel::WITH_ALWAYS_YES.run(order, seed)).collect();
        let mean = |figure: fn(&Outcome) -> f64| runs.iter().map(figure).sum::<f64>() / runs.len() as f64;
        let wrong = mean(Outcome::wrong_approved);
        let right = mean(Outcome::right_resolved);
        assert!(wrong <= 5.0 && right >= 85.0, "{order:?} approves {wrong}% of wrong work and {right}% of right");
        for Outcome { scores, .. } in &runs {
            assert!(scores[2] < percent(55) && scores[0].min(scores[1]) > percent(80), "{order:?}: {scores:?}");
        }
    }
}

#[test]
fn an_answer_that_is_always_given_moves_nothing_and_is_no_second_opinion() {
    for (answer, prior) in [(Yes, 60), (No, 40)] {
        let mut unit = open(2, 3, "0.9", prior);
        assert_eq!(unit.answer(always(answer)).unwrap().confidence, percent(60));
        let confident = unit.answer(review("a", 95, answer)).unwrap();
        assert!(confident.confidence > percent(90));
        assert_eq!(confident.verdict, AddReview);
        assert_eq!(unit.answer(review("b", 70, answer)).unwrap().verdict, Resolve);
    }
    let full = answered(open(2, 2, "0.9", 60), [always(Yes), review("a", 95, Yes)]);
    assert_eq!(full.evaluation().verdict, Resolve, "with no slot left, the confidence decides");
}

#[test]
fn a_halt_with_too_few_who_judge_does_not_approve_work_over_a_no() {
    let result = |reviews: Vec<Review>| {
        let count = reviews.len() as u32;
        let found = answered(open(count, count, "0.99", 75), reviews).evaluation();
        (found.verdict, found.answer, found.confidence)
    };
    let split = |others: &[Review]| result([&[review("a", 90, Yes), review("b", 90, No)], others].concat());
    assert_eq!(split(&[always(Yes)]), (Halt, No, percent(50)));
    assert_eq!(split(&[always(No)]), (Halt, No, percent(50)));
    assert_eq!(split(&[]), (Halt, Yes, percent(75)), "nobody leans");
    assert_eq!(split(&[always(Yes), review("c", 75, Yes)]), (Halt, Yes, percent(90)), "the no is outvoted");
    assert_eq!(result(vec![always(No), review("a", 75, Yes)]), (Halt, Yes, percent(90)), "that no is no objection");
}

#[test]
fn after_a_long_run_of_right_work_two_answers_of_no_still_stop_wrong_work() {
    let mut engine = Engine::default();
    let mut both_say = |answer| {
        let unit = engine.open("writer", Terms::new(2, 2, "0.9".parse().unwrap()).unwrap());
        let unit = answered(unit, ["a", "b"].map(|name| engine.review(name, answer)));
        engine.learn(&unit);
        unit.evaluation()
    };
    for _ in 0..1000 {
        assert_eq!(both_say(Yes).verdict, Resolve);
    }
    let stopped = both_say(No);
    assert_eq!((stopped.verdict, stopped.answer), (Resolve, No));
}

#[test]
fn good_work_in_a_skill_buys_no_trust_as_its_reviewer() {
    let unit = answered(open(2, 2, "0.5", 70), [review("a", 70, No), Review::by_trainer("t", Yes, NOW)]);
    let reviewed = Adjustment::after(None, &unit.lessons()[0]);
    let produced = Adjustment::after(Some(&reviewed), &unit.lessons()[1]);
    assert!(produced.score > reviewed.score);
    assert_eq!(produced.scores, reviewed.scores);
}
