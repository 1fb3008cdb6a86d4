//! Where a decision leads, worked out before it is stored.

use spine_core::policy::Trial;
use spine_project::hosting::{self, Decided, Objection};
use spine_runtime::{Decision, Timestamp};

use super::{Case, Handover, Next, Question};
use crate::problem::{Problem, Result};

/// A decision that its node permits, and where it leaves the case.
pub struct Considered {
    pub(super) case: Case,
    pub(super) node: String,
    pub(super) is_override: bool,
    pub handover: Handover,
}

impl Question {
    /// It stores nothing. The decision was made with `Decision::by(&caller.name)`.
    pub fn consider(self, decision: &Decision) -> Result<Considered> {
        let Self { case, policy, ask } = self;
        let node = ask.node().to_owned();
        let Decided { is_override, step } = hosting::decide(ask, decision, Timestamp::now()).map_err(objected)?;
        let handover = Handover::of(&case, Next::of(&policy, &case, step));
        Ok(Considered { case, node, is_override, handover })
    }

    pub fn look_ahead(&self, decision: &Decision) -> Result<[Trial; 2]> {
        hosting::look_ahead(&self.ask, decision).map_err(refusal)
    }
}

fn objected(objection: Objection) -> Problem {
    match objection {
        Objection::NotPermitted(why) => refusal(why),
        Objection::LaterFailure { node, why } => {
            let mut problem = Problem::invalid("/outputs", &why).at_node(Some(&node));
            problem.detail = why;
            problem
        }
    }
}

/// The inbox shows the detail to a person, so it has no pointer in it.
fn refusal(why: spine_runtime::Error) -> Problem {
    let mut problem = Problem::rejected("", &why);
    problem.detail = why.to_string();
    problem
}
