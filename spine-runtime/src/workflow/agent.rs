//! The step at which a model's answer comes in, through a gate.

use std::borrow::Cow;

use spine_core::json::{self, Json, Kind};
use spine_core::read::{self, Faults};
use spine_core::record::Record;
use spine_core::{error, text};

use super::entries::Answer;
use super::graph::Graph;
use super::loaded::Workflow;
use super::pass::Question;
use super::record::Status;
use super::review::{Family, WorkUnit};
use super::run::{Run, Step};
use crate::{Error, ErrorKind, Timestamp};

/// A run that is waiting for one or more agents.
pub struct AskAgent<G: Graph = Workflow> {
    run: Box<Run<G>>,
    /// If a draft is wanted: what it is to be about.
    draft_for: Option<Question>,
}

/// What to ask one agent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The id of the node.
    pub node: String,
    /// The path of its `agent.yaml`, relative to the workflow's file.
    pub agent: String,
    /// What the agent may see, as JSON with sorted keys.
    pub facts: String,
    /// The JSON Schema of the answer.
    pub schema: String,
    /// Whether the answer is only advice to a person.
    pub is_draft: bool,
    /// Set if a review is wanted, not an agent's answer. `agent` is then empty, and the reply must be
    /// [`Reply::reviewed`] or [`Reply::supplied`].
    pub work_unit: Option<WorkUnit>,
}

/// An agent's answer, before the gate. Plain text converts to one.
#[derive(Clone, Debug)]
pub struct Reply<'a> {
    bytes: Cow<'a, [u8]>,
    model: Option<String>,
    prompt_sha256: Option<String>,
    is_supplied: bool,
    family: Option<Family>,
}

impl<'a> Reply<'a> {
    /// An answer that is recorded with the model that gave it, and a digest of the prompt.
    #[must_use]
    pub fn from_model(text: &'a str, model: &str, prompt_sha256: &str) -> Self {
        Self { model: Some(model.to_owned()), prompt_sha256: Some(prompt_sha256.to_owned()), ..text.into() }
    }

    /// The result of a review, `{"answer", "confidence", "status"}`. It is recorded with the id of its
    /// work unit and the head of that unit's hash chain.
    #[must_use]
    pub fn reviewed(json: &'a str, work_unit_sha256: &str, chain_head: &str) -> Self {
        let family = Family { work_unit_sha256: work_unit_sha256.to_owned(), chain_head: chain_head.to_owned() };
        Self { family: Some(family), ..json.into() }
    }

    /// A stored answer. It crosses the same gate, and is recorded as supplied.
    #[must_use]
    pub fn supplied(json: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { is_supplied: true, ..json.into() }
    }
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Reply<'a> {
    fn from(text: &'a T) -> Self {
        Self { bytes: Cow::Borrowed(text.as_ref()), model: None, prompt_sha256: None, is_supplied: false, family: None }
    }
}

impl From<String> for Reply<'_> {
    fn from(text: String) -> Self {
        Self { bytes: Cow::Owned(text.into_bytes()), ..Self::from("") }
    }
}

impl<G: Graph> AskAgent<G> {
    pub(super) fn new(run: Box<Run<G>>, draft_for: Option<Question>) -> Self {
        Self { run, draft_for }
    }

    fn waiting(&self) -> impl Iterator<Item = usize> {
        self.run.unanswered().chain(self.draft_for.as_ref().map(|question| question.node))
    }

    fn first(&self) -> usize {
        self.waiting().next().unwrap_or_default()
    }

    /// The node that [`answer`](Self::answer) answers.
    #[must_use]
    pub fn node(&self) -> &str {
        self.run.graph.plan().id(self.first())
    }

    /// What to ask that node's agent.
    #[must_use]
    pub fn request(&self) -> Request {
        self.request_of(self.first())
    }

    /// Every request that is open. They do not depend on each other, so they can be made at once.
    #[must_use]
    pub fn requests(&self) -> Vec<Request> {
        self.waiting().map(|node| self.request_of(node)).collect()
    }

    fn request_of(&self, place: usize) -> Request {
        let node = self.run.graph.plan().node(place);
        let agent = node.agent.as_ref().expect("only a node with an agent is waited for");
        let facts = json::written(|out| {
            if G::HAS_DRAFTS_OR_REVIEWS
                && let Some(question) = &self.draft_for
            {
                self.run.write_for_drafter(question, out);
            } else {
                let mut seen = self.run.facts_by_name();
                seen.retain(|(name, _)| agent.sees.iter().any(|fact| fact == name));
                json::write_sorted(seen, out, |json, out| out.push_str(&json));
            }
        });
        Request {
            node: node.id.to_string(),
            agent: agent.path.to_string(),
            facts,
            schema: agent.schema.to_string(),
            is_draft: self.draft_for.is_some(),
            work_unit: if G::HAS_DRAFTS_OR_REVIEWS { self.run.work_unit(place) } else { None },
        }
    }

    /// Takes the answer for [`node`](Self::node) through its gate, and goes on.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::GateRejected`] for prose or an object that does not fit, or the error of a table
    /// that then fails. Either ends the run, and holds its record.
    pub fn answer<'a>(self, reply: impl Into<Reply<'a>>, now: Timestamp) -> Result<Step<G>, Error> {
        let node = self.first();
        self.answer_at(node, reply.into(), now)
    }

    /// The same for any of the open [`requests`](Self::requests).
    ///
    /// # Errors
    ///
    /// As [`answer`](Self::answer). An answer for a node that is not waiting is rejected too.
    pub fn answer_node<'a>(
        mut self,
        node: &str,
        reply: impl Into<Reply<'a>>,
        now: Timestamp,
    ) -> Result<Step<G>, Error> {
        match self.place_of(node) {
            Some(place) => self.answer_at(place, reply.into(), now),
            None => {
                let why = format!("an answer was given for `{}`, which is not waiting for one", text::clip(node));
                Err(self.run.end_at(self.first(), ErrorKind::GateRejected, &why, now))
            }
        }
    }

    fn place_of(&self, node: &str) -> Option<usize> {
        self.waiting().find(|&place| self.run.graph.plan().id(place) == node)
    }

    fn answer_at(mut self, node: usize, reply: Reply<'_>, now: Timestamp) -> Result<Step<G>, Error> {
        self.run.updated_at = now;
        // A driver that knows nothing of reviews must not let a model mark its own work.
        if self.run.graph.plan().node(node).review_of.is_some() && !reply.is_supplied && reply.family.is_none() {
            let why = "a review's result must come from its work unit, or be supplied";
            return Err(self.run.end_at(node, ErrorKind::GateRejected, why, now));
        }
        match read::from_bytes(&reply.bytes, |json, faults| self.run.gate(node, json, faults)) {
            Ok(text) => {
                let Reply { model, prompt_sha256, is_supplied, family, .. } = reply;
                self.run.given_mut(node).answer =
                    Some(Answer { text, at: now, model, prompt_sha256, is_supplied, family });
                self.run.advance()
            }
            Err(faults) => Err(self.run.end(error::at_node(
                faults,
                ErrorKind::GateRejected,
                self.run.graph.plan().id(node),
                "the gate rejected the answer: ",
            ))),
        }
    }

    /// Goes on to the person without a draft, and records that. An edge node cannot be skipped:
    /// the run then waits as before.
    ///
    /// # Errors
    ///
    /// As [`answer`](Self::answer).
    pub fn skip_draft(mut self) -> Result<Step<G>, Error> {
        if let Some(question) = &self.draft_for {
            self.run.given_mut(question.node).is_draft_skipped = true;
        }
        self.run.advance()
    }

    /// Ends the run because a node's agent could not be reached. The error holds the record.
    #[must_use]
    pub fn unreachable(self, node: &str, why: &str, now: Timestamp) -> Error {
        self.give_up(node, ErrorKind::AgentUnreachable, why, now)
    }

    /// Ends the run because a node's agent gave nothing to gate, such as a refusal or half an answer.
    #[must_use]
    pub fn reject(self, node: &str, why: &str, now: Timestamp) -> Error {
        self.give_up(node, ErrorKind::GateRejected, why, now)
    }

    /// Ends the run for a reason that is no fault of an agent's. The error holds the record.
    #[must_use]
    pub fn cancel(mut self, why: &str, now: Timestamp) -> Error {
        self.run.end_at(self.first(), ErrorKind::Cancelled, why, now)
    }

    fn give_up(mut self, node: &str, kind: ErrorKind, why: &str, now: Timestamp) -> Error {
        let node = self.place_of(node).unwrap_or_else(|| self.first());
        self.run.end_at(node, kind, why, now)
    }

    /// The run so far, with its snapshot, to store and [`resume`](super::resume) later.
    #[must_use]
    pub fn park(&self) -> Record {
        self.run.record(Status::Waiting, None)
    }
}

impl<G: Graph> Run<G> {
    /// The text to record, if the answer fits. Of a draft, only the permitted fields are kept.
    pub(super) fn gate(&mut self, node: usize, json: Json<'_>, faults: &mut Faults) -> Option<String> {
        if G::HAS_DRAFTS_OR_REVIEWS && node >= self.graph.plan().outline.edges {
            return self.draft(node, json, faults);
        }
        self.graph.gate(node, json, &mut self.answers, faults);
        self.check_review(node, json, faults)?;
        Some(json.source().to_owned())
    }

    fn draft(&self, node: usize, json: Json<'_>, faults: &mut Faults) -> Option<String> {
        let draft = self.graph.plan().policy().nodes[node].human()?.draft.as_ref()?;
        if json.kind() != Kind::Object {
            return faults.expected("an object", json);
        }
        let fields: Vec<_> = draft
            .fields
            .iter()
            .filter_map(|name| Some((name, json.get(name).or_else(|| faults.missing(json, name))?)))
            .collect();
        Some(json::written(|out| json::write_object(fields, out, Json::write_canonical)))
    }
}
