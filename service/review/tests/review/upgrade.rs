//! Chains that were begun when there was one score.

use spine_review::Answer::{No, Yes};
use spine_review::{Adjustment, Cause, Link, Replay, Reweighing};

use crate::chains::{audit, hashed, restore, stored};
use crate::{NOW, open, percent, review, scores};

fn with(mut links: Vec<Link>, next: &Adjustment) -> Vec<Link> {
    links.push(next.link.clone());
    links
}

#[test]
fn an_open_unit_is_finished_at_the_standings_that_its_next_review_gives() {
    let mut unit = restore(&stored("family")[..3]).unwrap();
    assert!(unit.predates_two_scores());
    // Both answers so far were no, from reviewers who turn out to say nothing else.
    let mut next = review("c", 80, Yes);
    next.reweighing = Some(Reweighing { prior: percent(50), reviewers: vec![scores(1, 99); 2] });
    let found = unit.answer(next.clone()).unwrap();
    assert_eq!((found.answer, found.confidence), (Yes, percent(80)));
    assert_eq!(restore(unit.links()).unwrap(), unit);

    let mut new = open(2, 2, "0.9", 20);
    assert_eq!(new.answer(next).unwrap().confidence, percent(50), "a unit with two scores is never reweighed");
}

#[test]
fn a_chain_is_rebuilt_once_from_the_answers() {
    let mut latest = audit(&stored("competency"), 1).unwrap().unwrap();
    let mut unit = open(2, 2, "0.5", 99);
    unit.answer(review(&latest.lesson.agent, 99, Yes)).unwrap();
    unit.answer(review("b", 10, Yes)).unwrap();
    let mut replay = Replay::default();
    replay.learn(&unit);

    let rebuilt = replay.rebuilt(&latest, NOW).unwrap();
    assert_eq!((rebuilt.lesson.cause, rebuilt.scores), (Cause::Rebuilt, None), "that unit was in another skill");
    assert_eq!(audit(&with(stored("competency"), &rebuilt), 1).unwrap().as_ref(), Some(&rebuilt));
    assert_eq!(replay.rebuilt(&rebuilt, NOW), None);
    assert_eq!(rebuilt.follows(Some(&rebuilt)).unwrap_err().reason, "only a chain with one score can be rebuilt");

    latest.lesson.competency = "reviewing".to_owned();
    let score = replay.rebuilt(&latest, NOW).unwrap().score;
    assert_eq!(score.to_string(), "0.745405", "as for two newcomers, whatever scores the unit recorded");
}

#[test]
fn a_chain_that_is_not_rebuilt_goes_on_from_its_one_score() {
    let latest = audit(&stored("competency"), 1).unwrap().unwrap();
    let mut unit = open(1, 1, "0.5", 70);
    unit.answer(review("a", 70, No)).unwrap();
    let next = Adjustment::after(Some(&latest), &unit.lessons()[0]);
    assert_eq!((next.scores, next.weight), (latest.scores, latest.weight), "a lone review has no weight");
    assert_eq!(audit(&with(stored("competency"), &next), 1).unwrap(), Some(next));
    assert_eq!(latest.fork("child", NOW).score, latest.score);
}

#[test]
fn no_chain_goes_back_to_one_score() {
    let older = |mut links: Vec<Link>| {
        let last = links.pop().unwrap();
        links.push(hashed(last.body.replace("spine-review/2", "spine-review/1")));
        links
    };
    let reason = "it is in an older format than the link before";
    assert_eq!(restore(&older(stored("family-2"))).unwrap_err().reason, reason);
    let old = audit(&stored("competency"), 1).unwrap().unwrap();
    assert_eq!(old.follows(Some(&old.fork("child", NOW))).unwrap_err().reason, reason);
}
