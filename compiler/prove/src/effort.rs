//! How hard to search. Work is counted, not timed, so that a build gives the same result on every machine.

use spine_core::index::cover::Steps;

/// The steps of one question with a budget of 1. They take a few seconds.
const STEPS: usize = 85_000_000;

#[derive(Clone, Copy)]
pub struct Effort<'a> {
    /// For a build, which is repeated after every edit. It spares the searches that no generated code depends on.
    pub is_brief: bool,
    /// How many times the usual steps each question may take.
    pub budget: u32,
    /// It is told what is being searched, whenever that changes.
    pub watch: &'a dyn Fn(&str),
}

impl Default for Effort<'_> {
    fn default() -> Self {
        Self { is_brief: false, budget: 1, watch: &|_| {} }
    }
}

impl Effort<'_> {
    /// The environment variable that gives the budget, to the command and to a build.
    pub const VARIABLE: &'static str = "SPINE_PROOF_BUDGET";
    const MOST_BUDGET: u32 = 10_000;

    /// A budget as a user writes it, or why it is none.
    pub fn parse_budget(text: &str) -> Result<u32, String> {
        let budget = text.trim().parse().ok().filter(|budget| (1..=Self::MOST_BUDGET).contains(budget));
        budget.ok_or_else(|| format!("a budget is a whole number from 1 to {}, such as 10", Self::MOST_BUDGET))
    }

    /// One of so many equal shares of a question's steps.
    pub(crate) fn share(&self, shares: usize) -> Steps {
        Steps((STEPS / shares).saturating_mul(self.budget as usize))
    }
}
