//! Nodes that run in another order. A run ends at the first that fails, so its error may change,
//! and so may whether a person is asked before that.

use spine_core::error::{Error, ErrorKind};
use spine_core::policy::{Policy, Response};
use spine_core::text;
use spine_core::value::Value;

use super::Diff;
use crate::network::{Case, Ending, Example, Found, Network, Run, Search, Stage, Subject, Tried};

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

pub fn compare(versions: [&Policy; 2], diff: &mut Diff) {
    let swapped = swapped(versions);
    if swapped.is_empty() {
        return;
    }
    let networks = versions.map(network);
    let mut searches = networks.each_ref().map(Search::new);
    for pair @ [first, second] in swapped {
        let heading = format!("`{second}` now runs before `{first}`");
        // Each stops one version, so it has all that it reads there. It needs that in the other too.
        let reads_no_more = |node, side: usize| {
            let before = below(versions[1 - side], node);
            below(versions[side], node).iter().all(|read| before.contains(read))
        };
        let found = if reads_no_more(first, 1) {
            both_stop(versions, 1, pair, &mut searches[1])
        } else if reads_no_more(second, 0) {
            both_stop(versions, 0, pair, &mut searches[0])
        } else {
            Err(Found::Doubt)
        };
        match found {
            Ok(shown) => diff.differences.push(format!("{heading}, so {shown}")),
            Err(Found::No) => {}
            Err(_) => diff.unproven.push(format!("{heading}, so a run that both stop may end another way")),
        }
    }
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

fn network(workflow: &Policy) -> Network<'_> {
    let subject = Subject(workflow);
    let mut builder = subject.builder();
    for part in subject.parts() {
        builder.add(&part, &|expr| expr);
    }
    builder.finish()
}

/// A node, and the table nodes whose verdicts it needs.
fn below<'a>(workflow: &'a Policy, node: &str) -> Vec<&'a str> {
    Subject(workflow).parts_below([node]).into_iter().map(|part| part.name).collect()
}

/// How a run may stop where a node ends in this way.
fn stop(stage: &Stage<'_>, case: &Case) -> Option<Stop> {
    match case.ending {
        Ending::Overridden => Some(Stop::Person),
        Ending::Decided | Ending::Collected => {
            let is_checked = stage.part.table.invariants.iter().any(|one| one.is_checked_at_run_time);
            is_checked.then_some(Stop::Error(ErrorKind::BrokenInvariant))
        }
        _ => case.ending.error().map(Stop::Error),
    }
}

/// Looks in one version for a case that the two nodes stop in different ways, and says what becomes of it.
fn both_stop(versions: [&Policy; 2], side: usize, pair: [&str; 2], search: &mut Search<'_>) -> Result<String, Found> {
    let stages = &search.network.stages;
    let name = |at: usize| stages[at].part.name;
    let needed = pair.map(|node| below(versions[side], node)).concat();
    let needed: Vec<usize> = (0..stages.len()).filter(|&at| needed.contains(&name(at))).collect();
    let first = stages.iter().filter(|stage| stage.part.name == pair[0]);
    let mut stops: Vec<Stop> = Vec::new();
    for stop in first.flat_map(|stage| stage.cases.iter().filter_map(|case| stop(stage, case))) {
        if !stops.contains(&stop) {
            stops.push(stop);
        }
    }
    let shows = |example: &Example, _: &Run<'_>| difference(versions, example);
    let mut worst = Found::No;
    for ours in stops {
        let state = search.start(|at, case| match name(at) {
            name if name == pair[0] => stop(&stages[at], case) == Some(ours),
            name if name == pair[1] => stop(&stages[at], case).is_some_and(|theirs| theirs != ours),
            _ => case.is_verdict(&stages[at]) || case.ending == Ending::Overridden,
        });
        let mut question = Tried { subject: Subject(versions[side]), shows: &shows, shown: None };
        let found = search.find(state, &needed, &mut question);
        if let Some(shown) = question.shown {
            return Ok(shown);
        }
        if found != Found::No {
            worst = found;
        }
    }
    Err(worst)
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
    let run = Subject(workflow).run(example).ok()?;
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
