//! Stored links read back as they were, and no change to one goes unseen.

use spine_core::digest::sha256;
use spine_review::Answer::{No, Yes};
use spine_review::{Adjustment, Break, Link, Unit, agent_sha256};

use crate::{NOW, open, review};

fn closed() -> Unit {
    let mut unit = open(2, 5, "0.95", 60);
    for review in [review("a", 80, Yes), review("b", 70, No), review("c", 90, Yes)] {
        unit.answer(review).unwrap();
    }
    unit
}

fn history() -> Vec<Adjustment> {
    let (lesson, mut chain) = (closed().lessons().remove(0), Vec::new());
    (0..4).for_each(|_| chain.push(Adjustment::after(chain.last(), &lesson)));
    chain
}

pub fn hashed(body: String) -> Link {
    Link { sha256: sha256(&body), body }
}

pub fn audit(links: &[Link], first: u64) -> Result<Option<Adjustment>, Break> {
    (first..).zip(links).try_fold(None, |before, (sequence, link)| {
        let adjustment = Adjustment::read(link, sequence)?;
        adjustment.follows(before.as_ref()).map(|()| Some(adjustment))
    })
}

/// Each way to change one byte of one link, with its hash left alone and then made to fit.
fn alterations(links: &[Link]) -> impl Iterator<Item = (u64, bool, Vec<Link>)> {
    let bytes = links.iter().enumerate().flat_map(|(place, link)| (0..link.body.len()).map(move |at| (place, at)));
    bytes.flat_map(|(place, at)| {
        let mut body = links[place].body.clone().into_bytes();
        body[at] ^= 1;
        let forged = hashed(String::from_utf8(body).unwrap());
        [(false, Link { sha256: links[place].sha256.clone(), ..forged.clone() }), (true, forged)].map(|(fits, link)| {
            let mut links = links.to_vec();
            links[place] = link;
            (place as u64 + 1, fits, links)
        })
    })
}

#[test]
fn any_change_to_a_family_is_found() {
    let unit = closed();
    let restore = |links: &[Link]| Unit::restore(links, unit.sha256(), unit.head());
    assert_eq!(restore(unit.links()).unwrap(), unit);
    for (sequence, fits, links) in alterations(unit.links()) {
        let found = restore(&links).unwrap_err().sequence;
        assert!(found == sequence || (fits && found == sequence + 1), "{sequence} was found at {found}");
    }
    let picked = |places: &[usize]| places.iter().map(|&place| unit.links()[place].clone()).collect::<Vec<_>>();
    for (places, sequence) in
        [(&[][..], 1), (&[1, 2, 3], 1), (&[0, 2, 3], 2), (&[0, 2, 1, 3], 2), (&[0, 1, 2], 3), (&[0, 1, 2, 3, 3], 5)]
    {
        assert_eq!(restore(&picked(places)).unwrap_err().sequence, sequence, "{places:?}");
    }
}

#[test]
fn a_verdict_that_does_not_follow_is_found_even_if_every_hash_fits() {
    let unit = closed();
    let mut links = unit.links().to_vec();
    links[3] = hashed(links[3].body.replace(r#""best_answer":"yes""#, r#""best_answer":"no""#));
    let found = Unit::restore(&links, unit.sha256(), &links[3].sha256).unwrap_err();
    assert_eq!(found.to_string(), r#"the chain breaks at link 4: its `best_answer` should be "yes""#);
}

#[test]
fn any_change_to_a_competency_is_found_and_a_pruned_one_verifies() {
    let chain = history();
    let links: Vec<Link> = chain.iter().map(|adjustment| adjustment.link.clone()).collect();
    assert_eq!(audit(&links, 1).unwrap().as_ref(), chain.last());
    assert_eq!(audit(&links[2..], 3).unwrap().as_ref(), chain.last());
    assert_eq!(audit(&links[2..], 2).unwrap_err().reason, "its `sequence` should be 2");
    for (sequence, fits, links) in alterations(&links).filter(|(sequence, ..)| *sequence < 4) {
        let found = audit(&links, 1).unwrap_err().sequence;
        assert!(found == sequence || (fits && found == sequence + 1), "{sequence} was found at {found}");
    }
}

#[test]
fn a_fork_learns_as_its_parent_would_have() {
    let chain = history();
    let fork = chain[1].fork("child", NOW);
    assert_eq!((fork.sequence, fork.previous.as_ref()), (1, Some(&chain[1].link.sha256)));
    assert_eq!(Adjustment::after(Some(&fork), &chain[2].lesson).score, chain[2].score);
    assert_eq!(audit(std::slice::from_ref(&fork.link), 1).unwrap(), Some(fork));
}

#[test]
fn a_name_is_hashed_with_its_salt_and_project() {
    assert_eq!(agent_sha256("s", "p", "ada"), sha256(r#"["s","p","ada"]"#));
    assert_ne!(agent_sha256("s", "pa", "da"), agent_sha256("s", "p", "ada"));
}

/// Never regenerate these files: chains that users have stored must go on verifying.
pub fn stored(name: &str) -> Vec<Link> {
    let bodies = std::fs::read_to_string(format!("tests/review/stored/{name}.jsonl")).unwrap();
    bodies.lines().map(|body| hashed(body.to_owned())).collect()
}

pub fn restore(links: &[Link]) -> Result<Unit, Break> {
    Unit::restore(links, &links[0].sha256, &links[links.len() - 1].sha256)
}

#[test]
fn stored_chains_still_verify() {
    for name in ["family", "family-2", "family-1-then-2"] {
        let unit = restore(&stored(name)).unwrap();
        assert!(unit.evaluation().is_closed() && unit.reviews().len() > 2, "{name}");
    }
    for (name, first) in
        [("competency", 1), ("competency-2", 1), ("competency-2-faded", 226), ("competency-1-then-2", 1)]
    {
        assert!(audit(&stored(name), first).unwrap().unwrap().sequence > 2, "{name}");
    }
}
