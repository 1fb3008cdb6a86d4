//! Where a decision leads, worked out before it is stored.

use spine_core::policy::Trial;
use spine_runtime::workflow::view::RecordView;
use spine_runtime::{Decision, ErrorKind, Timestamp};

use super::{Case, Handover, Next, Question};
use crate::problem::{Problem, Result};
use crate::snapshots;

/// A decision that its node permits, and where it leaves the case.
pub struct Considered {
    pub(super) case: Case,
    pub(super) node: String,
    pub(super) is_override: bool,
    pub handover: Handover,
}

impl Question {
    /// It stores nothing. The decision was made with `Decision::by(&caller.name)`.
    ///
    /// An override that makes a later table fail is refused, since the person can still choose another.
    pub fn consider(self, decision: &Decision) -> Result<Considered> {
        self.ask.check(decision).map_err(refusal)?;
        // Only an override needs a reason.
        let is_override = self.ask.check(&decision.clone().reason("")).is_err();
        if is_override {
            self.require_no_failure_ahead(decision)?;
        }
        let Self { case, policy, ask } = self;
        let node = ask.node().to_owned();
        let handover = Handover::of(&case, Next::of(&policy, &case, ask.decide(decision, Timestamp::now())));
        if is_override {
            require_no_failure_now(&handover)?;
        }
        Ok(Considered { case, node, is_override, handover })
    }

    /// What every node gives after that decision, and after accepting, if everyone who is asked later accepts.
    pub fn look_ahead(&self, decision: &Decision) -> Result<[Trial; 2]> {
        let outputs = self.table().outputs.iter();
        let accepting = outputs.fold(Decision::by("anyone"), |all, output| all.confirm(&output.name));
        Ok([self.ask.look_ahead(decision).map_err(refusal)?, self.ask.look_ahead(&accepting).map_err(refusal)?])
    }

    /// The run may stop for another person before it comes to the table that fails. One that fails anyway is theirs to mend.
    fn require_no_failure_ahead(&self, decision: &Decision) -> Result<()> {
        let [overridden, accepted] = self.look_ahead(decision)?;
        for (place, node) in self.policy.checked.nodes.iter().enumerate() {
            if let (Some(Err(error)), Some(Ok(_))) = (&overridden.verdicts[place], &accepted.verdicts[place]) {
                return Err(failure(&node.id, error.code()));
            }
        }
        Ok(())
    }
}

fn require_no_failure_now(handover: &Handover) -> Result<()> {
    let tape = snapshots::parse(handover.record().unwrap_or("{}"))?;
    match RecordView::new(tape.root()).error() {
        Some(error) => Err(failure(&error.node, &error.code)),
        None => Ok(()),
    }
}

/// The table's own message is left out. It is for the policy's author, and may quote facts that this person is not shown.
fn failure(node: &str, code: &str) -> Problem {
    let hows = [
        (ErrorKind::NoMatch, "has no rule that applies"),
        (ErrorKind::MultipleMatch, "has rules that disagree"),
        (ErrorKind::Arithmetic, "cannot be calculated, as happens with a division by zero"),
        (ErrorKind::InvalidOutput, "gives a value that the policy does not allow"),
    ];
    let how = hows.into_iter().find(|(kind, _)| kind.code() == code).map_or("fails", |(_, how)| how);
    let why = format!("with these values the later table `{node}` {how}: choose others");
    let mut problem = Problem::invalid("/outputs", &why).at_node(Some(node));
    problem.detail = why;
    problem
}

/// The inbox shows the detail to a person, so it has no pointer in it.
fn refusal(why: spine_runtime::Error) -> Problem {
    let mut problem = Problem::rejected("", &why);
    problem.detail = why.to_string();
    problem
}
