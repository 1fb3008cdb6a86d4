//! A workflow that is interpreted, from its files or from the snapshot in a record.

use std::fmt;
use std::sync::Arc;

use spine_core::budget::Budget;
use spine_core::json::{self, Json};
use spine_core::policy::{self, Indexed, Trial};
use spine_core::read::{self, Faults};
use spine_core::value::Value;
use spine_core::{error, text};

use super::decision::Decision;
use super::graph::Graph;
use super::interpreted::{self, Interpreted};
use super::pass::{Halted, Pass};
use super::plan::Plan;
use super::run::{self, Step};
use super::trace::Trace;
use crate::{Date, Error, ErrorKind, Timestamp};

/// A workflow that was not compiled into the program. Clones share it.
#[derive(Clone)]
pub struct Workflow(Arc<Plan>);

/// Valid facts of record, for the [`Workflow`] that read them. Clones share them.
#[derive(Clone, Debug)]
pub struct Facts(Arc<Read>);

#[derive(Debug)]
struct Read {
    values: Vec<Value>,
    json: String,
    dropped: Vec<String>,
    snapshot_sha256: String,
}

impl Facts {
    /// The keys that the workflow does not declare. No table, agent or record sees them.
    #[must_use]
    pub fn dropped(&self) -> &[String] {
        &self.0.dropped
    }
}

/// The outputs of each node of a [`Workflow`].
#[derive(Clone)]
pub struct Verdicts {
    workflow: Arc<policy::Policy>,
    /// One for each field of its scope. A table node's is an object, or a list of them.
    values: Vec<Value>,
}

impl Verdicts {
    /// Whether a node's `only_if` was not true. It then has no outputs.
    #[must_use]
    pub fn is_skipped(&self, node: &str) -> bool {
        let place = self.workflow.position(node).filter(|&place| self.workflow.nodes[place].decision().is_some());
        place.is_some_and(|place| self.at(place).is_null())
    }

    /// A node's output. For a node that gives a list, use [`each`](Self::each).
    #[must_use]
    pub fn output(&self, node: &str, name: &str) -> Option<crate::Value<'_>> {
        self.find(node, name).and_then(|(value, place)| output(value, place))
    }

    /// The output for each item of a `for_each` node, or for each hit of a table that lists them.
    #[must_use]
    pub fn each(&self, node: &str, name: &str) -> Option<Vec<crate::Value<'_>>> {
        let (Value::List(items), place) = self.find(node, name)? else { return None };
        items.iter().map(|item| output(item, place)).collect()
    }

    fn find(&self, id: &str, name: &str) -> Option<(&Value, usize)> {
        let place = self.workflow.position(id)?;
        Some((self.at(place), self.workflow.nodes[place].decision()?.outputs.position(name)?))
    }

    fn at(&self, place: usize) -> &Value {
        &self.values[self.workflow.slot_of(policy::Source::Node(place))]
    }
}

fn output(outputs: &Value, place: usize) -> Option<crate::Value<'_>> {
    if let Value::Object(outputs) = outputs { Some(crate::Value::of(&outputs[place])) } else { None }
}

impl Workflow {
    /// Reads a workflow with its tables and schemas. No proofs are run, so a gap, an overlap or a
    /// false `expect` is an error in the run that meets it.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or has a fault, a table is unreviewed, or a model could write an output.
    #[cfg(feature = "load")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self, crate::load::LoadError> {
        spine_source::Loader::runnable_workflow(path.as_ref())
            .map(Self::from_checked)
            .map_err(crate::load::LoadError::new)
    }

    #[doc(hidden)]
    #[must_use]
    pub fn from_checked(workflow: Arc<policy::Policy>) -> Self {
        let plan = Plan::loaded(workflow);
        // Indexed now, so that the first run does not wait for it.
        plan.indexed();
        Self(Arc::new(plan))
    }

    #[doc(hidden)]
    #[must_use]
    pub fn indexed(&self) -> &Arc<Indexed> {
        self.0.indexed()
    }

    /// The edge nodes whose `only_if` is not true of these facts.
    #[doc(hidden)]
    #[must_use]
    pub fn skipped_edges(&self, facts: &Facts) -> Vec<&str> {
        let workflow = self.0.policy();
        let called = workflow.edges_called(&facts.0.values).unwrap_or_default();
        workflow.edges().zip(called).filter(|(_, is_called)| !is_called).map(|((node, _), _)| &*node.id).collect()
    }

    /// The workflow's `name`.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.0.policy().name
    }

    /// The workflow's `version`.
    #[must_use]
    pub fn version(&self) -> &str {
        &self.0.policy().version
    }

    /// Reads the facts from JSON text or bytes, and enforces their schemas.
    ///
    /// # Errors
    ///
    /// As [`from_json`](crate::from_json).
    pub fn read_facts(&self, json: impl AsRef<[u8]>) -> Result<Facts, Error> {
        read::from_bytes(json.as_ref(), |json, faults| Graph::read_facts(self, json, faults))
    }

    /// Whether a node could permit a decision, as far as that is known before the run.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidDecision`], saying what is wrong.
    pub fn check_decision(&self, node: &str, decision: &Decision) -> Result<(), Error> {
        let mut humans = self.0.policy().decisions().filter(|(_, _, declared)| declared.human.is_some());
        let unknown = format!(
            "it is not a human node: {}",
            text::suggest(node, humans.clone().map(|(_, human, _)| human.id.as_str()))
        );
        let declared = humans
            .find(|(_, human, _)| human.id == node)
            .map(|(_, _, declared)| declared)
            .ok_or(spine_core::error::fault("", unknown));
        declared
            .and_then(|declared| decision.changes(declared))
            .map(|_| ())
            .map_err(|why| error::invalid_decision(node, why))
    }

    /// The facts, and then the answers. Tables run only when each edge node that has none is skipped.
    fn given(&self, facts: &Facts, answers: &[Option<Value>]) -> Vec<Value> {
        let answer = |node: usize| answers.get(node).cloned().flatten().unwrap_or(Value::Null);
        let mut values = Vec::with_capacity(facts.0.values.len() + self.0.outline.nodes.len());
        values.extend_from_slice(&facts.0.values);
        values.extend((0..self.0.outline.edges).map(answer));
        values
    }

    /// Starts a run. The caller supplies the time, and answers each step until it is done.
    ///
    /// # Errors
    ///
    /// If the facts were read by another workflow, or a table fails before the run needs anything.
    pub fn start(&self, facts: Facts, now: Timestamp) -> Result<Step, Error> {
        if facts.0.snapshot_sha256 != self.0.policy().snapshot_sha256 {
            return Err(error::new(ErrorKind::InvalidFacts, "these facts were read by another workflow"));
        }
        run::start(self.clone(), facts, now)
    }
}

impl Graph for Workflow {
    type Facts = Facts;
    type Verdicts = Verdicts;
    type Answers = Vec<Option<Value>>;

    fn plan(&self) -> &Plan {
        &self.0
    }

    fn read_facts(&self, json: Json<'_>, faults: &mut Faults) -> Option<Facts> {
        let workflow = self.0.policy();
        let values = workflow.facts.read(json, faults)?;
        let (kept, dropped): (Vec<_>, Vec<_>) = json
            .members()
            .map(|(key, value)| (key.string(), value))
            .partition(|(key, _)| workflow.facts.position(key).is_some());
        let dropped = dropped.into_iter().map(|(key, _)| key.into_owned()).collect();
        let json = json::written(|out| json::write_sorted(kept, out, Json::write_canonical));
        Some(Facts(Arc::new(Read { values, json, dropped, snapshot_sha256: workflow.snapshot_sha256.clone() })))
    }

    fn write_facts(&self, facts: &Facts, out: &mut String) {
        out.push_str(&facts.0.json);
    }

    fn gate(&self, node: usize, json: Json<'_>, answers: &mut Self::Answers, faults: &mut Faults) {
        answers.resize(self.0.outline.edges, None);
        answers[node] = self.0.policy().nodes[node].read_answer(json, faults);
    }

    fn day(&self, facts: &Facts) -> Option<Date> {
        self.0.policy().dated.as_ref()?.day_of(&facts.0.values)
    }

    fn check_date(&self, facts: &Facts) -> Result<(), Error> {
        self.0.policy().check_date(&facts.0.values)
    }

    fn is_called(&self, node: usize, facts: &Facts, budget: &Budget) -> Result<bool, Error> {
        self.0.policy().nodes[node].applies(&facts.0.values, budget)
    }

    fn loaded_trial<'a>(
        &self,
        facts: &Facts,
        answers: &Self::Answers,
        decided: impl Fn(usize) -> Option<&'a [Value]>,
    ) -> Option<Trial> {
        Some(self.0.indexed().trial(self.given(facts, answers), decided))
    }

    fn evaluate(&self, facts: &Facts, answers: &Self::Answers, pass: &mut Pass<'_>) -> Result<Verdicts, Halted> {
        let workflow = self.0.policy();
        pass.keep_recommendation();
        let values = self.walk(self.given(facts, answers), pass);
        if workflow.has_unproved() {
            let checked = match &values {
                Ok(values) if !pass.has_failed() => workflow.check_unproved_in(values),
                _ => {
                    let trial = self.indexed().trial(self.given(facts, answers), |node| pass.overridden(node));
                    workflow.check_unproved(&trial)
                }
            };
            checked.unwrap_or_else(|broken| pass.break_invariant(broken));
        }
        Ok(Verdicts { workflow: workflow.clone(), values: values? })
    }
}

impl Workflow {
    /// Whoever has not decided yet is taken to accept.
    ///
    /// Each value is what [`policy::Decision::seen_above`] gives. A table that lists its hits has neither a `for_each`
    /// nor a person.
    fn walk(&self, given: Vec<Value>, pass: &mut Pass<'_>) -> Result<Vec<Value>, Halted> {
        self.0.policy().walk(given, |place, decision, visit| {
            let node = self.0.node(place);
            if decision.only_if.is_some() && !pass.runs(node, |budget| visit.applies(budget))? {
                return Ok(Value::Null);
            }
            let facts = visit.facts();
            let evaluator = self.indexed().evaluator(place);
            if let Some(items) = facts.items() {
                let run = |item, trace: &mut Trace<'_>| interpreted::decide(evaluator, facts.with(item), trace);
                let each = pass.each(node, items.iter(), run)?;
                return Ok(Value::List(each.into_iter().map(|ruling| Value::Object(ruling.1.outputs)).collect()));
            }
            let facts = facts.without_item();
            if decision.table.hit_policy.is_listing() {
                let listed = pass.table(node, |trace| interpreted::list(evaluator, facts, trace))?;
                return Ok(Value::list(listed.1.hits));
            }
            let run = |trace: &mut Trace<'_>| interpreted::decide(evaluator, facts, trace);
            if decision.human.is_none() {
                return Ok(Value::Object(pass.table(node, run)?.1.outputs));
            }
            let stops_for = |ruling: &Interpreted<'_>| decision.stops_for(&ruling.1.outputs);
            Ok(Value::Object(match pass.human(node, false, stops_for, run)? {
                (_, Some(made)) if made.is_override => made.outputs.clone(),
                (recommendation, _) => recommendation.1.outputs,
            }))
        })
    }
}

impl fmt::Debug for Workflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workflow").field("name", &self.name()).field("version", &self.version()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Verdicts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.workflow.decisions().map(|(place, node, _)| (&node.id, self.at(place)))).finish()
    }
}
