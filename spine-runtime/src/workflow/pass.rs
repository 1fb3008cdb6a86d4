//! One pass over a workflow's tables. It can also write each node's entry in the record.

#![allow(missing_docs)]

use spine_core::error::{self, Error};
use spine_core::value::Value;
use spine_core::{json, read};

use super::decision::{Determination, Made};
use super::entries::{self, Answer, HumanEntry};
use super::plan::Plan;
use crate::__private::{Listing, TableOutputs};
use crate::{Aggregate, FromJson, Hits, Verdict};

/// Why a pass ended before the last node.
pub enum Stop {
    Failed(Error),
    Person(Box<Question>),
}

/// What a table recommends to a person.
pub struct Question {
    pub(super) node: usize,
    pub(super) rule: Option<u32>,
    pub(super) outputs: Vec<Value>,
}

/// A table's result, compiled or interpreted.
pub trait Ruling {
    fn rule(&self) -> Option<u32>;
    /// In a table that collects: the rules that match, and whether the default applied.
    fn collected(&self) -> Option<(Vec<u32>, bool)> {
        None
    }
    /// Writes an object with sorted keys.
    fn write_outputs(&self, out: &mut String);
    /// The outputs, in the table's order. Only a person is shown them, and never by a table that collects.
    fn values(&self) -> Vec<Value> {
        Vec::new()
    }
}

/// The outputs of a human node, for the engine to test and to show.
pub trait Values {
    fn values(&self) -> Vec<Value>;
}

impl<O: TableOutputs + Values> Ruling for Verdict<O> {
    fn rule(&self) -> Option<u32> {
        self.matched_rule_index()
    }

    fn write_outputs(&self, out: &mut String) {
        self.outputs.write(out);
    }

    fn values(&self) -> Vec<Value> {
        self.outputs.values()
    }
}

impl<O: Listing, const WORDS: usize, const COMPUTED: usize> Ruling for Hits<O, WORDS, COMPUTED> {
    fn rule(&self) -> Option<u32> {
        None
    }

    fn collected(&self) -> Option<(Vec<u32>, bool)> {
        Some((self.matched_rules().collect(), self.is_default()))
    }

    fn write_outputs(&self, out: &mut String) {
        Hits::write_outputs(self, out);
    }
}

impl<O: TableOutputs, const WORDS: usize> Ruling for Aggregate<O, WORDS> {
    fn rule(&self) -> Option<u32> {
        None
    }

    fn collected(&self) -> Option<(Vec<u32>, bool)> {
        Some((self.matched_rules().collect(), self.is_default()))
    }

    fn write_outputs(&self, out: &mut String) {
        self.outputs.write(out);
    }
}

/// Takes the values of a table's columns, if a record is being written.
pub struct Trace<'a>(Option<&'a mut String>);

impl Trace<'_> {
    #[inline]
    pub fn off() -> Self {
        Self(None)
    }

    #[inline]
    pub fn columns(&mut self, write: impl FnOnce(&mut String)) {
        if let Some(out) = &mut self.0 {
            out.clear();
            write(out);
        }
    }
}

/// What has been given to one node.
#[derive(Default)]
pub(super) struct Given {
    /// An edge node's answer, or a human node's draft.
    pub answer: Option<Answer>,
    pub is_draft_skipped: bool,
    pub decision: Option<Made>,
}

pub struct Pass<'a> {
    plan: &'a Plan,
    given: &'a [Given],
    /// The record's list of nodes, up to the next entry.
    entries: Option<&'a mut String>,
    columns: String,
}

impl<'a> Pass<'a> {
    pub(super) fn new(plan: &'a Plan, given: &'a [Given], entries: Option<&'a mut String>) -> Self {
        let columns = String::with_capacity(if entries.is_some() { 256 } else { 0 });
        Self { plan, given, entries, columns }
    }

    #[inline]
    fn run<R>(&mut self, node: usize, run: impl FnOnce(&mut Trace<'_>) -> Result<R, Error>) -> Result<R, Stop> {
        run(&mut Trace(self.entries.is_some().then_some(&mut self.columns))).map_err(|error| self.failed(node, error))
    }

    #[cold]
    fn failed(&self, node: usize, error: Error) -> Stop {
        let kind = error.kind();
        Stop::Failed(error::at_node(error, kind, self.plan.id(node), ""))
    }

    #[inline]
    pub fn policy<R: Ruling>(
        &mut self,
        node: usize,
        run: impl FnOnce(&mut Trace<'_>) -> Result<R, Error>,
    ) -> Result<R, Stop> {
        let ruling = self.run(node, run)?;
        if let Some(out) = &mut self.entries {
            entries::policy(self.plan, node, &self.columns, &ruling, out);
        }
        Ok(ruling)
    }

    /// Keeps a verdict for every item, so that two equal items count twice.
    #[inline]
    pub fn each<T, R: Ruling>(
        &mut self,
        node: usize,
        items: impl Iterator<Item = T>,
        mut run: impl FnMut(T, &mut Trace<'_>) -> Result<R, Error>,
    ) -> Result<Vec<R>, Stop> {
        let (mut rulings, mut written) = (Vec::with_capacity(items.size_hint().0), String::new());
        for item in items {
            let ruling = self.run(node, |trace| run(item, trace))?;
            if self.entries.is_some() {
                entries::item(self.plan, node, &self.columns, &ruling, &mut written);
            }
            rulings.push(ruling);
        }
        if let Some(out) = &mut self.entries {
            entries::for_each(self.plan, node, &written, out);
        }
        Ok(rulings)
    }

    /// The recommendation, and the person's decision unless nobody has to be asked.
    pub(super) fn human<R: Ruling>(
        &mut self,
        node: usize,
        run: impl FnOnce(&mut Trace<'_>) -> Result<R, Error>,
    ) -> Result<(R, Option<&'a Made>), Stop> {
        let (ruling, given) = (self.run(node, run)?, &self.given[node]);
        let when = self.plan.decision(node).human.as_ref().map_or(&[][..], |human| &human.when);
        let undecided = given.decision.is_none().then(|| ruling.values());
        let waiting = undecided.filter(|values| when.iter().all(|(output, cell)| cell.accepts(&values[*output])));
        if let Some(out) = &mut self.entries {
            entries::human(
                self.plan,
                node,
                &HumanEntry { columns: &self.columns, given, is_waiting: waiting.is_some() },
                &ruling,
                out,
            );
        }
        match waiting {
            Some(values) => {
                let shape = &self.plan.decision(node).outputs;
                // Generated code gives objects by name, and decisions are compared by position.
                let read_back = || {
                    read::from_bytes(json::written(|out| ruling.write_outputs(out)).as_bytes(), |json, faults| {
                        shape.read(json, faults)
                    })
                    .ok()
                };
                let has_structures = shape.fields.iter().any(|output| output.shape.as_scalar().is_none());
                let outputs = has_structures.then(read_back).flatten().unwrap_or(values);
                Err(Stop::Person(Box::new(Question { node, rule: ruling.rule(), outputs })))
            }
            None => Ok((ruling, given.decision.as_ref())),
        }
    }

    pub fn determination<O: TableOutputs + Values + FromJson + Clone>(
        &mut self,
        node: usize,
        run: impl FnOnce(&mut Trace<'_>) -> Result<Verdict<O>, Error>,
    ) -> Result<Determination<O>, Stop> {
        let (recommendation, made) = self.human(node, run)?;
        let outputs = match made.filter(|made| made.is_override) {
            Some(made) => {
                let json = json::written(|out| self.plan.decision(node).table.write_outputs(&made.outputs, out));
                crate::from_json(json).map_err(|error| self.failed(node, error))?
            }
            None => recommendation.outputs.clone(),
        };
        Ok(Determination::new(outputs, recommendation, made))
    }
}

/// Tables only run once every edge node has its answer.
#[inline]
pub fn answered<T>(answer: Option<&T>) -> Result<&T, Stop> {
    answer.ok_or_else(|| Stop::Failed(error::new(crate::ErrorKind::GateRejected, "an edge node has no answer")))
}
