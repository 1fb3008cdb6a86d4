//! Nodes that run in another order. A run ends at the first that fails, so its error may change,
//! and so may whether a person is asked before that.

use spine_core::error::{Error, ErrorKind};
use spine_core::feel::survey::survey;
use spine_core::policy::{Node, Policy, Response};
use spine_core::text;
use spine_core::value::Value;

use super::Diff;
use crate::example::{Draft, Example, Run};
use crate::lower::{CaseId, Cause, Lowering};
use crate::search::{Answer, Goal, Question, Search};
use crate::term::Lit;

/// Why a run does not go straight on from a node.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    Person,
    Error(ErrorKind),
}

/// What the order of the nodes can change about a run.
#[derive(PartialEq, Eq)]
struct Course<'a> {
    /// The nodes at which a person is asked, sorted.
    asked: Vec<&'a str>,
    error: Option<ErrorKind>,
}

pub fn compare(search: &mut Search<'_>, diff: &mut Diff) {
    let (world, steps) = (search.world, &mut search.effort.share(1));
    let versions = [0, 1].map(|side| world.versions[side].policy);
    if doubtful_edges(versions[0], versions[1]) != doubtful_edges(versions[1], versions[0]) {
        let doubt = "edge nodes whose `only_if` may fail have changed places, so a run may end in another error";
        diff.unproven.push(doubt.to_owned());
    }
    for [first, second] in swapped(versions) {
        let heading = format!("`{second}` now runs before `{first}`");
        // Each stops the version in which it comes first, and they stop it in different ways.
        let goal = |lowering: &mut Lowering<'_>| {
            let cases = [0, 1].map(|side| lowering.case(side, true));
            let (ours, theirs) = (stops(lowering, cases[0], first), stops(lowering, cases[1], second));
            let pairs = ours.iter().flat_map(|a| theirs.iter().filter(|b| a.1 != b.1).map(|b| (a.0, b.0)));
            let ways: Vec<Lit> = pairs.map(|(a, b)| lowering.terms.and(a, b)).collect();
            Goal { condition: lowering.terms.any(ways), cases: vec![cases[1]] }
        };
        let confirm = |drafts: &[Draft]| difference(versions, &world.example(&drafts[0]));
        match search.ask(&Question { goal: &goal, confirm: &confirm }, steps) {
            Answer::Never => {}
            Answer::Found(_, shown) => diff.differences.push(format!("{heading}, so {shown}")),
            Answer::Open(_) => diff.unproven.push(format!("{heading}, so a run that both stop may end another way")),
        }
        if steps.0 == 0 {
            return diff.unproven.push("the comparison of the order of the nodes ran out of steps".to_owned());
        }
    }
}

/// Of the edge nodes that both versions have, those whose `only_if` may fail, in order.
fn doubtful_edges<'a>(own: &'a Policy, other: &Policy) -> Vec<&'a str> {
    let may_fail = |node: &Node| node.only_if().is_some_and(|only_if| survey(&only_if.in_scope, &[]).may_go_wrong());
    let edges = own.edges().map(|(node, _)| node);
    let in_both = |node: &&Node| other.position(&node.id).is_some_and(|place| may_fail(&other.nodes[place]));
    edges.filter(|node| may_fail(node)).filter(in_both).map(|node| node.id.as_str()).collect()
}

/// The pairs of table nodes that have changed places, each in its old order.
fn swapped([old, new]: [&Policy; 2]) -> Vec<[&str; 2]> {
    let new_place = |id: &str| new.position(id).filter(|&place| new.nodes[place].decision().is_some());
    let nodes: Vec<(&str, usize)> =
        old.decisions().filter_map(|(_, node, _)| Some((node.id.as_str(), new_place(&node.id)?))).collect();
    let mut pairs = Vec::new();
    for (at, &(first, place)) in nodes.iter().enumerate() {
        pairs.extend(nodes[at..].iter().filter(|(_, other)| *other < place).map(|&(second, _)| [first, second]));
    }
    pairs
}

/// Each way in which a node may stop a run, and when it does.
fn stops(lowering: &mut Lowering<'_>, case: CaseId, id: &str) -> Vec<(Lit, Stop)> {
    let policy = lowering.policy(case);
    let Some((place, _, decision)) = policy.decisions().find(|(_, node, _)| node.id == id) else { return Vec::new() };
    let node = lowering.node(case, place);
    let mut stops = vec![(node.asks_a_person, Stop::Person)];
    for &(when, cause) in node.failure.0.iter().filter(|(_, cause)| !Cause::is_set_aside(*cause)) {
        stops.push((lowering.terms.and(node.is_reached, when), Stop::Error(cause.kind())));
    }
    for invariant in decision.table.invariants.iter().filter(|invariant| invariant.is_checked_at_run_time) {
        let is_broken = node.some_use(lowering, |lowering, one| {
            let all = [!one.failure.any(&mut lowering.terms), lowering.breaks(&decision.table, one, invariant)];
            lowering.terms.all(all)
        });
        stops.push((is_broken, Stop::Error(ErrorKind::BrokenInvariant)));
    }
    stops
}

/// In words, if the two versions take another course when each person accepts.
fn difference(versions: [&Policy; 2], example: &Example) -> Option<String> {
    let example = Example { overrides: Vec::new(), ..example.clone() };
    let old = course(versions[0], &example)?;
    let new = course(versions[1], &example)?;
    let more: String = example.more().into_iter().map(|(key, json)| format!("; {key}: {json}")).collect();
    (old != new).then(|| format!("a run that gave {old} gives {new} (facts: {}{more})", example.facts))
}

fn course<'a>(workflow: &'a Policy, example: &Example) -> Option<Course<'a>> {
    let run = Run::new(workflow, example).ok()?;
    let given = run.values()[..workflow.facts.fields.len() + workflow.edges().count()].to_vec();
    let mut asked = Vec::new();
    let evaluation = workflow.evaluate(given, |place: usize, _: &[Value]| {
        asked.push(workflow.nodes[place].id.as_str());
        Ok(Some(Response::Accepts))
    });
    asked.sort_unstable();
    Some(Course { asked, error: evaluation.error().map(Error::kind) })
}

impl std::fmt::Display for Course<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.error {
            Some(error) => write!(f, "the error `{}`", error.code())?,
            None => f.write_str("its verdicts")?,
        }
        if self.asked.is_empty() {
            return Ok(());
        }
        write!(f, " after asking a person at {}", text::list(self.asked.iter().map(|node| format!("`{node}`"))))
    }
}
