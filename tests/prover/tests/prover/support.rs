//! Policies that are given as text, and claims whose truth is known.

use std::sync::Arc;

use spine_core::Decimal;
use spine_core::diagnostic::Code;
use spine_core::policy::{Policy, Trial};
use spine_project::diff::Diff;
use spine_project::{Checked, Effort, Example, Loader, Style, check};
use spine_random::Rng;

/// Names and texts.
pub type Files = Vec<(&'static str, String)>;

pub fn seeds(usual: u64) -> impl Iterator<Item = Rng> {
    let count = std::env::var("SPINE_CASES").map_or(usual, |count| count.parse().unwrap());
    (0..count).map(Rng)
}

pub fn checked(files: &Files) -> Checked {
    let files = files.iter().map(|(name, text)| (format!("policy/{name}").into(), text.clone().into()));
    check(Loader::in_memory(files), &["policy".into()], &[])
}

pub fn policy(files: &Files) -> Arc<Policy> {
    let checked = checked(files);
    let is_valid = checked.diagnostics.iter().all(|diagnostic| diagnostic.code.is_finding());
    assert!(is_valid, "{}", checked.render(Style::Plain));
    checked.policies[0].policy.clone()
}

/// By the row scan.
pub fn trial(policy: &Policy, facts: &str) -> Trial {
    Example { facts: facts.to_owned(), edges: Vec::new(), overrides: Vec::new() }.trial(policy).unwrap()
}

/// Whether the one invariant is proved or refuted. `None` if it is left open.
pub fn settled(files: &Files) -> Option<bool> {
    let checked = checked(files);
    let errors: Vec<Code> = checked.diagnostics.iter().map(|found| found.code).filter(|code| code.is_error()).collect();
    match errors[..] {
        [] => Some(true),
        [Code::Invariant] => Some(false),
        [Code::UnprovenInvariant] => None,
        _ => panic!("{}", checked.render(Style::Plain)),
    }
}

/// Whether two versions are equivalent. `None` if that is left open.
pub fn is_equivalent(old: &Policy, new: &Policy) -> Option<bool> {
    let diff = Diff::new(old, new, Effort::default());
    let is_shown = diff.changes.iter().any(|change| change.example.is_some());
    if is_shown { Some(false) } else { diff.is_equivalent().then_some(true) }
}

#[derive(Default)]
pub struct Tally {
    claims: usize,
    open: usize,
}

impl Tally {
    pub fn add(&mut self, answer: Option<bool>, truth: bool, files: &Files) {
        let texts: Vec<&str> = files.iter().map(|(_, text)| text.as_str()).collect();
        assert_ne!(answer, Some(!truth), "the prover is wrong about:\n{}", texts.join("\n---\n"));
        self.claims += 1;
        self.open += usize::from(answer.is_none());
    }

    /// Claims that the output `y` stays between the ends of its values, and that it never takes one of them.
    pub fn add_ends_and_a_value(&mut self, mut values: Vec<Decimal>, rng: &mut Rng, with: impl Fn(&str) -> Files) {
        values.sort();
        values.dedup();
        let (least, most) = (values[0], values[values.len() - 1]);
        for (cell, truth) in [(format!("[{least}..{most}]"), true), (format!("!= {}", rng.pick(&values)), false)] {
            let files = with(&format!("{{name: i, expect: {{y: '{cell}'}}}}"));
            self.add(settled(&files), truth, &files);
        }
    }

    pub fn assert_that_few_are_open(&self, most_percent: usize) {
        let Self { claims, open } = self;
        println!("{open} of {claims} claims are open");
        assert!(open * 100 <= claims * most_percent, "{open} of {claims} claims are open");
    }
}
