//! Replaying a record from nothing but itself. A parked run is resumed in the same way.
//!
//! Only what came from outside is read back: facts, answers, decisions and times. Everything else
//! is computed again, and the record that results must be the one that was stored.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use spine_core::json::{self, Json};
use spine_core::record::Record;
use spine_core::{digest, error, policy, read, text};

use super::decision::Decision;
use super::entries::Answer;
use super::graph::Graph;
use super::loaded::Workflow;
use super::pass::Stop;
use super::record::{DEPTH, Ending, Status};
use super::review::Family;
use super::run::{Evaluated, Run, Step};
use super::view::{self, RawEntry, RecordView, damaged};
use crate::{Error, ErrorKind};

/// Checked snapshots that are kept, so that replaying many records checks each policy once.
const CACHED: usize = 16;

/// A record that is whole, and whose every node came out as it was recorded.
#[derive(Clone)]
pub struct Replayed {
    status: Status,
    record: Record,
    policy: Arc<policy::Policy>,
}

/// A parked run, taken up again.
#[must_use = "a run goes on only when its step is answered"]
#[derive(Debug)]
pub enum Resumed<G: Graph> {
    /// It began under the policy that is compiled into this program.
    Current(Step<G>),
    /// It began under another version, and goes on under that one, from its snapshot.
    Earlier(Step),
}

/// Recomputes every node of a record from the record alone. No agent is called.
///
/// # Errors
///
/// [`ErrorKind::DamagedRecord`] if any value was changed or removed, naming the first node that
/// differs. Indentation and the order of keys do not matter.
pub fn replay(record: impl AsRef<[u8]>) -> Result<Replayed, Error> {
    opened(record.as_ref(), |stored| stored.restore(stored.workflow()?).map(|(_, replayed)| replayed))
}

/// Takes up a parked run under the policy that it began with, which it carries.
///
/// A hash shows damage, not authorship: resume only what comes from storage that you trust.
///
/// # Errors
///
/// As [`replay`], or if the run is not waiting.
pub fn resume(parked: impl AsRef<[u8]>) -> Result<Step, Error> {
    opened(parked.as_ref(), |stored| stored.resume(stored.workflow()?))
}

/// Resumes with the compiled graph if the run began under the same snapshot.
pub fn resume_compiled<G: Graph>(graph: G, parked: &[u8]) -> Result<Resumed<G>, Error> {
    opened(parked, |stored| {
        let (compiled, began_with) = (&graph.plan().outline, stored.workflow()?);
        if began_with.name() != compiled.name {
            return Err(damaged(&format!("this is a run of `{}`, not of `{}`", began_with.name(), compiled.name)));
        }
        match stored.0.snapshot_sha256()? == compiled.snapshot_sha256 {
            true => stored.resume(graph).map(Resumed::Current),
            false => stored.resume(began_with).map(Resumed::Earlier),
        }
    })
}

impl std::fmt::Debug for Replayed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Replayed").field("status", &self.status).field("record", &self.record).finish_non_exhaustive()
    }
}

impl Replayed {
    /// The policy in the record's snapshot.
    #[doc(hidden)]
    #[must_use]
    pub fn policy(&self) -> &Arc<policy::Policy> {
        &self.policy
    }

    /// How far the run got.
    #[must_use]
    pub fn status(&self) -> Status {
        self.status
    }

    /// The record in canonical form, as the replay wrote it again.
    #[must_use]
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// The entry of each node that gives a verdict, as a JSON object keyed by node.
    ///
    /// It is empty unless the run completed: a partial verdict is never final.
    #[must_use]
    pub fn verdicts_json(&self) -> String {
        let tape = view::parse(self.record.as_json()).expect("a replay writes JSON");
        json::written(|out| RecordView::new(tape.root()).write_verdicts(out))
    }
}

fn opened<T>(bytes: &[u8], with: impl FnOnce(Stored<'_>) -> Result<T, Error>) -> Result<T, Error> {
    let text = text::decode(bytes).map_err(|error| damaged(&read::undecodable(&error).to_string()))?;
    let tape =
        json::parse_to_depth(&text, DEPTH).map_err(|error| damaged(&read::malformed(&text, &error).to_string()))?;
    if let Some(&offset) = tape.duplicates().first() {
        return Err(damaged(&format!("the key at `{}` appears twice", tape.root().pointer_to(offset))));
    }
    let record = RecordView::new(tape.root());
    record.check_format()?;
    with(Stored(record))
}

/// A record that has yet to be shown whole.
#[derive(Clone, Copy)]
struct Stored<'a>(RecordView<'a>);

impl Stored<'_> {
    fn workflow(self) -> Result<Workflow, Error> {
        static KNOWN: Mutex<Vec<Workflow>> = Mutex::new(Vec::new());
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let (snapshot, sha256) = (self.0.snapshot()?, self.0.snapshot_sha256()?);
        let cached = known().iter().find(|workflow| workflow.plan().outline.snapshot_sha256 == sha256).cloned();
        let is_same_text =
            cached.as_ref().is_some_and(|workflow| workflow.plan().outline.snapshot == snapshot.source());
        if !is_same_text && digest::sha256(snapshot.canonical()) != sha256 {
            return Err(damaged("the snapshot does not match `snapshot_sha256`"));
        }
        if let Some(workflow) = cached {
            return Ok(workflow);
        }
        let workflow =
            Workflow::from_checked(Arc::new(policy::Policy::from_snapshot(snapshot).map_err(|why| damaged(&why))?));
        let mut known = known();
        known.insert(0, workflow.clone());
        known.truncate(CACHED);
        Ok(workflow)
    }

    fn resume<G: Graph>(self, graph: G) -> Result<Step<G>, Error> {
        match self.restore(graph)? {
            (run, Replayed { status: Status::Waiting, .. }) => run.advance(),
            (_, Replayed { status, .. }) => {
                Err(damaged(&format!("the run is not waiting: its status is `{}`", status.as_str())))
            }
        }
    }

    fn restore<G: Graph>(self, graph: G) -> Result<(Box<Run<G>>, Replayed), Error> {
        let facts = read::from_json(self.0.facts()?, |json, faults| graph.read_facts(json, faults));
        let mut run = Run::new(
            graph,
            facts.map_err(|why| damaged(&format!("the facts do not fit their schemas: {why}")))?,
            self.0.started_at()?,
        );
        run.updated_at = self.0.updated_at()?;
        for entry in self.0.raw_entries()? {
            let id = entry.id()?;
            run.give(&id, entry).map_err(|why| error::at_node(why, ErrorKind::DamagedRecord, &id, ""))?;
        }
        let status = self.0.status()?;
        let error = self.0.checked_error()?;
        let ending =
            error.as_ref().map(|error| Ending { code: &error.code, message: &error.message, node: &error.node });
        let (record, evaluated) = run.record_and_result(status, ending.as_ref());
        self.compare(&record)?;
        if !run.could_end_so(evaluated, status, ending.as_ref()) {
            return Err(damaged(&format!(
                "the run is recorded as `{}`, but does not end that way when it is replayed",
                status.as_str()
            )));
        }
        let policy = run.graph.plan().policy().clone();
        Ok((run, Replayed { status, record, policy }))
    }

    /// Names the first part that differs from the record which the replay wrote.
    fn compare(self, replayed: &Record) -> Result<(), Error> {
        let stored = self.0.json();
        if stored.source() == replayed.as_json() || stored.canonical() == replayed.as_json() {
            return Ok(());
        }
        let tape = json::parse_to_depth(replayed.as_json(), DEPTH).map_err(|error| damaged(&error.message))?;
        let replayed = RecordView::new(tape.root());
        let (mut recorded, mut computed) = (self.0.raw_entries()?, replayed.raw_entries()?);
        while let (ours, theirs) = (recorded.next(), computed.next())
            && let Some(entry) = theirs.or(ours)
        {
            let why = match (ours, theirs) {
                (Some(RawEntry(ours)), Some(RawEntry(theirs))) => {
                    let keys = theirs.members().chain(ours.members());
                    difference(ours, theirs, keys.map(|(key, _)| key.string()))
                }
                (Some(_), None) => Some("it is recorded, but the replay does not reach it".to_owned()),
                (None, _) => Some("its entry is missing".to_owned()),
            };
            if let Some(why) = why {
                return Err(error::at_node(damaged(&why), ErrorKind::DamagedRecord, &entry.id()?, ""));
            }
        }
        let keys = replayed.covered().chain(self.0.covered());
        let why = difference(stored, replayed.json(), keys.map(|(key, _)| key));
        Err(damaged(why.as_deref().unwrap_or("the record does not match its `sha256`: a value has been changed")))
    }
}

/// The first of these members in which two objects differ.
fn difference<'a>(
    recorded: Json<'_>,
    replayed: Json<'_>,
    mut keys: impl Iterator<Item = Cow<'a, str>>,
) -> Option<String> {
    keys.find_map(|key| {
        let [ours, theirs] =
            [recorded, replayed].map(|object| object.get(&key).map_or_else(|| "absent".to_owned(), Json::canonical));
        (ours != theirs)
            .then(|| format!("`{key}` is recorded as {}, but replays as {}", text::clip(&ours), text::clip(&theirs)))
    })
}

impl<G: Graph> Run<G> {
    /// Takes whatever one entry says that its node was given.
    fn give(&mut self, id: &str, entry: RawEntry<'_>) -> Result<(), Error> {
        let workflow = self.graph.plan().policy().clone();
        let node = workflow.position(id).ok_or_else(|| damaged("the workflow has no such node"))?;
        let mut answer = None;
        if workflow.nodes[node].decision().is_none() {
            answer = self.takes_answer(node).then(|| entry.answer()).transpose()?;
        } else if workflow.nodes[node].agent().is_some() {
            answer = entry.draft()?;
            self.given_mut(node).is_draft_skipped = entry.is_draft_skipped();
        }
        if let Some(answer) = answer {
            let family = answer.work_unit_sha256.zip(answer.chain_head);
            let text = read::from_json(answer.value, |json, faults| self.gate(node, json, faults))?;
            self.given_mut(node).answer = Some(Answer {
                text,
                at: answer.at,
                model: answer.model.map(Cow::into_owned),
                prompt_sha256: answer.prompt_sha256.map(Cow::into_owned),
                is_supplied: answer.is_supplied,
                family: family.map(|(unit, head)| Family { work_unit_sha256: unit.into(), chain_head: head.into() }),
            });
        }
        let Some(decision) = entry.decision()? else { return Ok(()) };
        match self.evaluate(None) {
            Some(Err(Stop::Person(question))) if question.node == node => {
                let made = self.permit(&Decision::recorded(&decision), &question, decision.at);
                self.given_mut(node).decision = Some(made.map_err(|why| {
                    damaged(&format!("the decision is not one that the node permits: {}", why.message))
                })?);
                Ok(())
            }
            _ => Err(damaged("a decision is recorded, but the replay does not stop here for one")),
        }
    }

    /// Whether a run that was given just this could have ended as its record says.
    fn could_end_so(&self, evaluated: Evaluated<G>, status: Status, ending: Option<&Ending<'_>>) -> bool {
        let plan = self.graph.plan();
        let (agents, person): (Vec<usize>, _) = match evaluated {
            Some(Ok(_)) => return status == Status::Completed && ending.is_none(),
            Some(Err(Stop::Failed(error))) => {
                return status == Status::Failed
                    && ending.is_some_and(|ending| ending.code == error.code() && Some(ending.node) == error.node());
            }
            Some(Err(Stop::Person(question))) if self.needs_draft(question.node) => (vec![question.node], None),
            Some(Err(Stop::Person(question))) => (Vec::new(), Some(question.node)),
            None => (self.unanswered().collect(), None),
        };
        let Some(ending) = ending else { return status == Status::Waiting };
        let is = |kind: ErrorKind, of: Status, nodes: &[usize]| {
            ending.code == kind.code() && status == of && nodes.iter().any(|&node| plan.id(node) == ending.node)
        };
        is(ErrorKind::GateRejected, Status::Failed, &agents)
            || is(ErrorKind::AgentUnreachable, Status::Failed, &agents)
            || is(ErrorKind::Cancelled, Status::Failed, &agents)
            || is(ErrorKind::InvalidDecision, Status::Failed, person.as_slice())
            || is(ErrorKind::NoDetermination, Status::NoDetermination, person.as_slice())
    }
}
