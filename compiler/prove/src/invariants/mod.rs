//! Proving invariants, or finding a case that breaks one.
//!
//! A proof is about what the tables give. A person's override is held to the invariant when it is made.

mod finding;
mod monotonic;
mod refusals;
mod rise;

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::index::cover::Steps;
use spine_core::invariant::{Claim, Invariant};
use spine_core::policy::Policy;

use crate::Status;
use crate::example::{Draft, Example, Run};
use crate::lower::{CaseId, Cause, Lowering};
use crate::search::{Answer, Doubt, Goal, Question, Search};
use crate::term::Lit;
use crate::world::{World, at_or_below, invariants, nodes_of};
use refusals::Refusal;

/// A brief search has one of so many shares of the steps, and is not begun where there are too many rules.
const BRIEF_SHARES: usize = 100;
const MOST_RULES_OF_A_BRIEF_SEARCH: usize = 1_000;

/// The status of each of the policy's own invariants, in order.
pub fn check(search: &mut Search<'_>, report: &mut Diagnostics) -> Vec<Status> {
    invariants(search.world.policy()).iter().map(|invariant| prove(search, invariant, report)).collect()
}

pub fn prove(search: &mut Search<'_>, invariant: &Invariant, report: &mut Diagnostics) -> Status {
    let proof = Proof::new(search.world, invariant);
    let is_brief = search.effort.is_brief && invariant.is_checked_at_run_time;
    let tables = proof.nodes.iter().filter_map(|&place| proof.policy.nodes[place].decision());
    if is_brief && tables.map(|decision| decision.table.rules.len()).sum::<usize>() > MOST_RULES_OF_A_BRIEF_SEARCH {
        return Status::CheckedAtRunTime;
    }
    (search.effort.watch)(&format!("the invariant \"{}\"", invariant.name));
    let steps = &mut search.effort.share(if is_brief { BRIEF_SHARES } else { 1 });
    let ended = match &invariant.claim {
        Claim::Expect(_) => proof.expectations(search, steps),
        Claim::Monotonic(claim) => proof.monotonic(claim, search, steps),
    };
    let (status, finding) = match ended {
        Ok(()) => match proof.never_applies(search) {
            Some(dead) => (Status::NeverApplies, Some(dead)),
            None => (Status::Proved, None),
        },
        Err(finding) => match finding.code {
            Code::UnprovenInvariant if invariant.is_checked_at_run_time => (Status::CheckedAtRunTime, None),
            Code::UnprovenInvariant => (Status::Unproven, Some(finding)),
            Code::Invariant => (Status::False, Some(finding)),
            _ => (Status::NotAnalysed, Some(finding)),
        },
    };
    report.0.extend(finding);
    status
}

struct Proof<'a> {
    world: &'a World<'a>,
    policy: &'a Policy,
    invariant: &'a Invariant,
    /// The table nodes that it rests on.
    nodes: Vec<usize>,
    refusals: Vec<Refusal<'a>>,
}

/// A case, and what became of it.
type Tried<'a> = (Example, Run<'a>);

impl<'a> Proof<'a> {
    fn new(world: &'a World<'a>, invariant: &'a Invariant) -> Self {
        let policy = world.policy();
        let read: Vec<usize> = invariant.terms().flat_map(|term| nodes_of(policy, term)).collect();
        let nodes = if policy.lone_table().is_some() { vec![0] } else { at_or_below(policy, &read) };
        Self { world, policy, invariant, refusals: refusals::outside(policy, &nodes), nodes }
    }

    /// Whether a case is one that the invariant is about. Facts that a column refuses are no case at all.
    fn is_given(&self, lowering: &mut Lowering<'_>, case: CaseId) -> Lit {
        let is_a_case =
            lowering.is_in_question(case, &self.nodes, |cause| cause == Cause::Refused || cause.is_set_aside());
        let mut all = vec![is_a_case, lowering.meets(case, &self.invariant.given)];
        all.extend(self.refusals.iter().map(|refusal| !refusal.stops(lowering, case)));
        lowering.terms.all(all)
    }

    /// The same, by running it.
    fn given(&self, draft: &Draft) -> Option<Tried<'a>> {
        let example = self.world.example(draft);
        let run = Run::new(self.policy, &example).ok()?;
        let is_a_case = !self.nodes.iter().any(|&place| run.is_set_aside(place))
            && !self.refusals.iter().any(|refusal| refusal.stopped(&run));
        (is_a_case && self.invariant.is_given(|term| run.value(term))).then_some((example, run))
    }

    /// An error is an outcome too: where `given` holds, the tables must give what is expected.
    fn expectations(&self, search: &mut Search<'_>, steps: &mut Steps) -> Result<(), Diagnostic> {
        let goal = |lowering: &mut Lowering<'_>| {
            let case = lowering.case(0, false);
            let (is_given, is_as_expected) =
                (self.is_given(lowering, case), lowering.meets(case, self.invariant.expected()));
            let starts = !lowering.start_failure(case).any(&mut lowering.terms);
            let holds = lowering.terms.and(starts, is_as_expected);
            Goal { condition: lowering.terms.and(is_given, !holds), cases: vec![case] }
        };
        let confirm = |drafts: &[Draft]| self.unmet(&self.given(&drafts[0])?);
        self.settle(search, &Question { goal: &goal, confirm: &confirm }, steps)
    }

    /// An error is a finding that the invariant is false, or is unproven.
    fn settle(
        &self,
        search: &mut Search<'_>,
        question: &Question<'_, Diagnostic>,
        steps: &mut Steps,
    ) -> Result<(), Diagnostic> {
        let (drafts, finding) = match search.ask(question, steps) {
            Answer::Never => return Ok(()),
            Answer::Open(doubt) => return Err(self.unproven(&doubt)),
            Answer::Found(drafts, finding) => (drafts, finding),
        };
        // The best example is one that the rest of the policy decides too.
        let rest: Vec<usize> =
            self.policy.decisions().map(|(place, ..)| place).filter(|place| !self.nodes.contains(place)).collect();
        let whole = |drafts: &[Draft]| {
            let is_whole = |draft: &Draft| {
                let run = Run::new(self.policy, &self.world.example(draft));
                run.is_ok_and(|run| rest.iter().all(|&place| !matches!(run.verdict(place), Some(Err(_)))))
            };
            (question.confirm)(drafts).filter(|_| rest.is_empty() || drafts.iter().all(is_whole))
        };
        let whole_goal = |lowering: &mut Lowering<'_>| {
            let Goal { condition, cases } = (question.goal)(lowering);
            let mut all = vec![condition];
            for (&case, &place) in cases.iter().flat_map(|case| rest.iter().map(move |place| (case, place))) {
                let node = lowering.node(case, place);
                all.push(lowering.terms.implies(node.is_reached, node.has_verdict));
            }
            Goal { condition: lowering.terms.all(all), cases }
        };
        let better = match whole(&drafts) {
            Some(finding) => Some((drafts.clone(), finding)),
            None => search.example(&Question { goal: &whole_goal, confirm: &whole }, &mut search.effort.share(8)),
        };
        Err(match better {
            Some((drafts, finding)) => search.polished(drafts, finding, &whole).1,
            None => search.polished(drafts, finding, question.confirm).1,
        })
    }

    /// A `given` that only an override can meet is not dead.
    fn never_applies(&self, search: &mut Search<'_>) -> Option<Diagnostic> {
        let span = self.invariant.given.first()?.term.span;
        let goal = |lowering: &mut Lowering<'_>| {
            let case = lowering.case(0, true);
            Goal { condition: self.is_given(lowering, case), cases: vec![case] }
        };
        let steps = &mut search.effort.share(8);
        let is_dead = match search.effort.is_brief {
            true => search.rules_out(&goal, steps),
            false => matches!(
                search.ask(&Question { goal: &goal, confirm: &|drafts| self.given(&drafts[0]) }, steps),
                Answer::Never
            ),
        };
        let message = format!("the invariant \"{}\" never applies", self.invariant.name);
        let finding = Diagnostic::new(Code::DeadInvariant, span, message, "correct its `given`, or remove it");
        is_dead.then(|| finding.label("no case meets all of these"))
    }

    fn unproven(&self, doubt: &Doubt) -> Diagnostic {
        let help = match self.invariant.claim {
            Claim::Expect(_) => "narrow its `given`, or add `check: run_time`",
            Claim::Monotonic(_) => "narrow its `given`, or state it of each table on the way",
        };
        doubt.explain(self.cannot_be_proved(doubt.cause(), help))
    }

    fn cannot_be_proved(&self, label: String, help: &str) -> Diagnostic {
        let message = format!("the invariant \"{}\" cannot be proved", self.invariant.name);
        Diagnostic::new(Code::UnprovenInvariant, self.invariant.span, message, help).label(label)
    }
}
