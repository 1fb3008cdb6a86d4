//! Replaying a record from nothing but itself. A parked run is resumed in the same way.
//!
//! Only what came from outside is read back: facts, answers, decisions and times. Everything else
//! is computed again, and the record that results must be the one that was stored.

use std::sync::{Arc, Mutex, PoisonError};

use spine_core::json::{self, Json, Kind, ObjectWriter};
use spine_core::record::Record;
use spine_core::{digest, error, read, text, workflow};

use super::decision::Decision;
use super::entries::Answer;
use super::graph::Graph;
use super::loaded::Workflow;
use super::pass::Stop;
use super::record::{DEPTH, Ending, FORMAT, Status};
use super::review::Family;
use super::run::{Evaluated, Run, Step};
use crate::{Error, ErrorKind, Timestamp};

/// Checked snapshots that are kept, so that replaying many records checks each policy once.
const CACHED: usize = 16;

/// A record that is whole, and whose every node came out as it was recorded.
#[derive(Clone, Debug)]
pub struct Replayed {
    status: Status,
    record: Record,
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
        let (compiled, began_with) = (&graph.plan().workflow, stored.workflow()?);
        if began_with.name() != compiled.name {
            return Err(damaged(&format!("this is a run of `{}`, not of `{}`", began_with.name(), compiled.name)));
        }
        match stored.text("snapshot_sha256")? == compiled.snapshot_sha256 {
            true => stored.resume(graph).map(Resumed::Current),
            false => stored.resume(began_with).map(Resumed::Earlier),
        }
    })
}

impl Replayed {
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
        let tape = json::parse_to_depth(self.record.as_json(), DEPTH).ok().filter(|_| self.status == Status::Completed);
        let entries = tape.iter().filter_map(|tape| tape.root().get("nodes")).flat_map(Json::items);
        let verdicts = entries
            .filter(|entry| entry.get("table_id").is_some())
            .filter_map(|entry| Some((entry.get("id")?.string(), entry)));
        json::written(|out| json::write_object(verdicts, out, write_verdict))
    }
}

/// The `outputs` of a `for_each` node are lists, as the nodes above read them.
fn write_verdict(entry: Json<'_>, out: &mut String) {
    let mut verdict = ObjectWriter::new(out);
    entry.members().for_each(|(key, value)| verdict.raw(&key.string(), value.source()));
    if let Some(items) = entry.get("items") {
        let outputs = items.items().filter_map(|item| item.get("outputs"));
        let names = outputs.clone().take(1).flat_map(Json::members).map(|(name, _)| (name.string(), name.string()));
        json::write_object(names, verdict.key("outputs"), |name, out| {
            json::write_array(outputs.clone().filter_map(|outputs| outputs.get(&name)), out, Json::write_canonical);
        });
    }
    verdict.end();
}

fn damaged(why: &str) -> Error {
    error::new(ErrorKind::DamagedRecord, why)
}

fn opened<T>(bytes: &[u8], with: impl FnOnce(Stored<'_>) -> Result<T, Error>) -> Result<T, Error> {
    let text = text::decode(bytes).map_err(|error| damaged(&read::undecodable(&error).to_string()))?;
    let tape =
        json::parse_to_depth(&text, DEPTH).map_err(|error| damaged(&read::malformed(&text, &error).to_string()))?;
    if let Some(&offset) = tape.duplicates().first() {
        return Err(damaged(&format!("the key at `{}` appears twice", tape.root().pointer_to(offset))));
    }
    match tape.root().get("format").and_then(Json::as_str) {
        Some(format) if format == FORMAT => with(Stored(tape.root())),
        Some(format) => Err(damaged(&format!(
            "the record's format is `{}`, and this Spine reads only `{FORMAT}`",
            text::clip(&format)
        ))),
        None => Err(damaged("this is not a record: it has no `format`")),
    }
}

/// A record, or one of its parts.
#[derive(Clone, Copy)]
struct Stored<'a>(Json<'a>);

impl<'a> Stored<'a> {
    fn get(self, key: &str) -> Result<Json<'a>, Error> {
        self.0.get(key).ok_or_else(|| damaged(&format!("`{key}` is missing")))
    }

    fn text(self, key: &str) -> Result<String, Error> {
        self.get(key)?.as_str().map(Into::into).ok_or_else(|| damaged(&format!("`{key}` is not a string")))
    }

    fn time(self, key: &str) -> Result<Timestamp, Error> {
        self.text(key)?.parse().map_err(|_| damaged(&format!("`{key}` is not a time")))
    }

    fn workflow(self) -> Result<Workflow, Error> {
        static KNOWN: Mutex<Vec<Workflow>> = Mutex::new(Vec::new());
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let (snapshot, sha256) = (self.get("snapshot")?, self.text("snapshot_sha256")?);
        let cached = known().iter().find(|workflow| workflow.plan().workflow.snapshot_sha256 == sha256).cloned();
        let is_same_text =
            cached.as_ref().is_some_and(|workflow| workflow.plan().workflow.snapshot == snapshot.source());
        if !is_same_text && digest::sha256(snapshot.canonical()) != sha256 {
            return Err(damaged("the snapshot does not match `snapshot_sha256`"));
        }
        if let Some(workflow) = cached {
            return Ok(workflow);
        }
        let workflow =
            Workflow::from_checked(Arc::new(workflow::Workflow::from_snapshot(snapshot).map_err(|why| damaged(&why))?));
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
        let facts = read::from_json(self.get("facts")?, |json, faults| graph.read_facts(json, faults));
        let mut run = Run::new(
            graph,
            facts.map_err(|why| damaged(&format!("the facts do not fit their schemas: {why}")))?,
            self.time("started_at")?,
        );
        run.updated_at = self.time("updated_at")?;
        for entry in self.get("nodes")?.items().map(Stored) {
            let id = entry.text("id")?;
            entry.give_to(&mut run, &id).map_err(|why| error::at_node(why, ErrorKind::DamagedRecord, &id, ""))?;
        }
        let status = self.text("status")?;
        let status = Status::ALL
            .into_iter()
            .find(|known| known.as_str() == status)
            .ok_or_else(|| damaged("`status` is not one that Spine writes"))?;
        let ended = Some(Stored(self.get("error")?)).filter(|error| !error.0.is_null());
        let ended = ended
            .map(|error| Ok::<_, Error>([error.text("code")?, error.text("message")?, error.text("node")?]))
            .transpose()?;
        let ending = ended.as_ref().map(|[code, message, node]| Ending { code, message, node });
        let (record, evaluated) = run.record_and_result(status, ending.as_ref());
        self.compare(&record)?;
        if !run.could_end_so(evaluated, status, ending.as_ref()) {
            return Err(damaged(&format!(
                "the run is recorded as `{}`, but does not end that way when it is replayed",
                status.as_str()
            )));
        }
        Ok((run, Replayed { status, record }))
    }

    /// Gives a run whatever one entry says that its node was given.
    fn give_to<G: Graph>(self, run: &mut Run<G>, id: &str) -> Result<(), Error> {
        let workflow = &run.graph.plan().workflow;
        let node = workflow.position(id).ok_or_else(|| damaged("the workflow has no such node"))?;
        let (is_edge, has_agent) = (workflow.nodes[node].decision().is_none(), workflow.nodes[node].agent().is_some());
        let answered = if is_edge { Some(self.0) } else { self.0.get("draft").filter(|_| has_agent) };
        run.given[node].is_draft_skipped = answered.is_some_and(|draft| draft.kind() == Kind::String);
        if let Some(entry) = answered.filter(|entry| entry.kind() == Kind::Object).map(Stored) {
            let text = read::from_json(entry.get("answer")?, |json, faults| run.gate(node, json, faults))?;
            let (model, prompt_sha256) = (entry.text("model").ok(), entry.text("prompt_sha256").ok());
            let is_supplied = entry.get("supplied")?.as_bool().unwrap_or_default();
            let family = entry.text("work_unit_sha256").ok().zip(entry.text("chain_head").ok());
            let family = family.map(|(work_unit_sha256, chain_head)| Family { work_unit_sha256, chain_head });
            run.given[node].answer =
                Some(Answer { text, at: entry.time("at")?, model, prompt_sha256, is_supplied, family });
        }
        let Some(stored) = self.0.get("decision").filter(|decision| !decision.is_null()) else { return Ok(()) };
        let decision =
            Decision::recorded(stored, self.get("outputs")?).ok_or_else(|| damaged("the decision is incomplete"))?;
        match run.evaluate(None) {
            Some(Err(Stop::Person(question))) if question.node == node => {
                let made = run.permit(&decision, &question, Stored(stored).time("at")?);
                run.given[node].decision = Some(made.map_err(|why| {
                    damaged(&format!("the decision is not one that the node permits: {}", why.message))
                })?);
                Ok(())
            }
            _ => Err(damaged("a decision is recorded, but the replay does not stop here for one")),
        }
    }

    /// Names the first part that differs from the record which the replay wrote.
    fn compare(self, replayed: &Record) -> Result<(), Error> {
        if self.0.source() == replayed.as_json() || self.0.canonical() == replayed.as_json() {
            return Ok(());
        }
        let tape = json::parse_to_depth(replayed.as_json(), DEPTH).map_err(|error| damaged(&error.message))?;
        let (mut recorded, mut computed) = (self.get("nodes")?.items(), Stored(tape.root()).get("nodes")?.items());
        while let (ours, theirs) = (recorded.next(), computed.next())
            && let Some(entry) = theirs.or(ours)
        {
            let why = match ours.zip(theirs) {
                Some((ours, theirs)) => difference(ours, theirs, ""),
                None => Some(
                    if ours.is_some() {
                        "it is recorded, but the replay does not reach it"
                    } else {
                        "its entry is missing"
                    }
                    .to_owned(),
                ),
            };
            if let Some(why) = why {
                return Err(error::at_node(damaged(&why), ErrorKind::DamagedRecord, &Stored(entry).text("id")?, ""));
            }
        }
        let why = difference(self.0, tape.root(), "sha256");
        Err(damaged(why.as_deref().unwrap_or("the record does not match its `sha256`: a value has been changed")))
    }
}

/// The first member, but for `ignored`, in which two objects differ.
fn difference(recorded: Json<'_>, replayed: Json<'_>, ignored: &str) -> Option<String> {
    let keys = replayed.members().chain(recorded.members()).map(|(key, _)| key.string()).filter(|key| key != ignored);
    keys.into_iter().find_map(|key| {
        let [ours, theirs] =
            [recorded, replayed].map(|object| object.get(&key).map_or_else(|| "absent".to_owned(), Json::canonical));
        (ours != theirs)
            .then(|| format!("`{key}` is recorded as {}, but replays as {}", text::clip(&ours), text::clip(&theirs)))
    })
}

impl<G: Graph> Run<G> {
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
