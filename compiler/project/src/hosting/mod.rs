//! What any host of durable cases does at a step of a run, so that a case ends alike on each.

mod person;

pub use person::{Decided, Objection, decide, look_ahead, question};
use spine_core::json;
use spine_core::policy::lifecycle::Disposal;
use spine_runtime::workflow::view::{self, RecordView};
use spine_runtime::workflow::{AskAgent, Replayed, Reply, Request};
use spine_runtime::{Error, ErrorKind, Step, Timestamp};

/// Gives a run each answer in `edges`, a JSON object by node, for as long as it waits for one.
pub fn supply(mut step: Step, edges: &str, now: Timestamp) -> Result<Step, Error> {
    loop {
        let Step::Agent(ask) = step else { return Ok(step) };
        let Some((request, text)) = supplied(&ask, edges) else { return Ok(Step::Agent(ask)) };
        step = answer(ask, &request.node, request.is_draft, Reply::supplied(&text), now)?;
    }
}

fn supplied(ask: &AskAgent, edges: &str) -> Option<(Request, String)> {
    let edges = json::parse(edges).ok()?;
    let edges = edges.root();
    edges.members().next()?;
    ask.requests().into_iter().find_map(|request| {
        let text = edges.get(&request.node)?.source().to_owned();
        Some((request, text))
    })
}

/// A draft is only advice, so the person is asked without one that the gate rejects.
pub fn answer(ask: AskAgent, node: &str, is_draft: bool, reply: Reply<'_>, at: Timestamp) -> Result<Step, Error> {
    let before = is_draft.then(|| ask.park());
    match (ask.answer_node(node, reply, at), before) {
        (Err(error), Some(parked)) if error.kind() == ErrorKind::GateRejected => match spine_runtime::resume(parked)? {
            Step::Agent(ask) => ask.skip_draft(),
            _ => Err(error),
        },
        (step, _) => step,
    }
}

/// What the workflow's `lifecycle` makes of a completed run, and its word for why.
///
/// It is read from a replay, so nothing is emitted that its record would not bear out.
pub fn disposal(replayed: &Replayed) -> Result<(Disposal, Option<String>), Error> {
    let policy = replayed.policy();
    if policy.lifecycle.outcomes.is_empty() {
        return Ok((Disposal::Emit, None));
    }
    let tape = view::parse(replayed.record().as_json())?;
    let record = RecordView::new(tape.root());
    let mapping = policy.mapping_for(|node| record.entry(node)?.kind.verdict()?.outputs())?;
    Ok(mapping.map_or((Disposal::Emit, None), |mapping| (mapping.then, mapping.reason.clone())))
}
