//! One pass over a workflow's tables. It can also write each node's entry in the record.
//!
//! A pass that writes holds the record to its limit, to the byte. One that does not keeps an upper
//! bound, which is nearly always enough, and stops if it is not so that the run can be measured.

#![allow(missing_docs)]

use spine_core::budget::Budget;
use spine_core::error::{self, Error};
use spine_core::language::Meaning;
use spine_core::value::Value;
use spine_core::{json, read};

use super::decision::{Determination, Made};
use super::entries::{self, Answer, HumanEntry};
use super::plan::Plan;
use super::trace::{Columns, Trace};
use crate::__private::{Listing, TableOutputs};
use crate::{Aggregate, FromJson, Hits, Verdict};

/// Room is made for no more verdicts than this before they have been paid for.
const MOST_RESERVED: usize = 1024;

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
    /// How many rules match, in a table that collects.
    fn hits(&self) -> usize {
        0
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

    fn hits(&self) -> usize {
        self.matched_rules().count()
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

    fn hits(&self) -> usize {
        self.matched_rules().count()
    }

    fn write_outputs(&self, out: &mut String) {
        self.outputs.write(out);
    }
}

/// What has been given to one node.
#[derive(Default)]
pub(super) struct Given {
    /// An edge node's answer, or a human node's draft.
    pub answer: Option<Answer>,
    /// For an edge node: whether its `only_if` is not true, so that it takes no answer.
    pub is_skipped: bool,
    pub is_draft_skipped: bool,
    pub decision: Option<Made>,
}

pub struct Pass<'a> {
    plan: &'a Plan,
    given: &'a [Given],
    /// The record's list of nodes, up to the next entry.
    entries: Option<&'a mut String>,
    columns: Columns,
    budget: Budget,
    /// The bytes that tables have written. If nothing is written, a bound on all but what outputs compute.
    size: u64,
}

impl<'a> Pass<'a> {
    #[inline]
    pub(super) fn new(plan: &'a Plan, given: &'a [Given], entries: Option<&'a mut String>) -> Self {
        let own = String::with_capacity(if entries.is_some() { 256 } else { 0 });
        let size = if entries.is_some() { 0 } else { plan.heading_bytes };
        let budget = Budget::in_language(plan.workflow.language);
        Self { plan, given, entries, columns: Columns { own, shared: String::new() }, budget, size }
    }

    /// For a pass that writes nothing: whether the record might pass its limit. Its result then means nothing.
    #[inline]
    pub(super) fn must_be_measured(&self) -> bool {
        // The entry of a human node has its outputs twice.
        let most = self.size.saturating_add(self.budget.most_output_bytes()).saturating_mul(2);
        most > self.plan.record_limit as u64
    }

    /// Evaluates a table once, and pays for it.
    #[inline]
    fn run<R: Ruling>(
        &mut self,
        node: usize,
        is_first: bool,
        run: impl FnOnce(&mut Trace<'_>) -> Result<R, Error>,
    ) -> Result<R, Stop> {
        let room = (self.plan.record_limit as u64).saturating_sub(self.size) as usize;
        let columns = if self.entries.is_some() { Some(&mut self.columns) } else { None };
        let mut trace = Trace::new(&self.budget, columns, room, is_first);
        let ruling = run(&mut trace);
        let text_bytes = trace.text_bytes;
        let ruling = ruling.map_err(|error| self.failed(node, error))?;

        let table = &self.plan.decision(node).table;
        let hits = ruling.hits();
        table.pay(hits, &self.budget).map_err(|error| self.failed(node, error))?;
        let is_over = if self.entries.is_some() {
            text_bytes > room
        } else {
            self.size += table.cost.bytes + table.cost.bytes_for_a_hit * hits as u64;
            self.size += json::MOST_ESCAPED * text_bytes as u64;
            self.must_be_measured()
        };
        if is_over { Err(self.too_large(node)) } else { Ok(ruling) }
    }

    /// Adds to the record, if one is being written and has room.
    #[inline]
    fn write(&mut self, node: usize, write: impl FnOnce(&Plan, &Columns, &mut String)) -> Result<(), Stop> {
        let Some(out) = &mut self.entries else { return Ok(()) };
        let start = out.len();
        write(self.plan, &self.columns, out);
        self.size += (out.len() - start) as u64;
        if self.size > self.plan.record_limit as u64 {
            out.truncate(start);
            return Err(self.too_large(node));
        }
        Ok(())
    }

    fn written(&self) -> usize {
        self.entries.as_ref().map_or(0, |out| out.len())
    }

    #[cold]
    fn too_large(&self, node: usize) -> Stop {
        self.failed(node, error::record_too_large(&self.plan.decision(node).table.id, self.plan.record_limit))
    }

    #[cold]
    fn failed(&self, node: usize, error: Error) -> Stop {
        Stop::Failed(self.plan.workflow.error_at(node, error))
    }

    /// Whether a node's `only_if` is true. If not, the node is recorded as skipped.
    #[inline]
    pub fn runs(&mut self, node: usize, applies: impl FnOnce(&Budget) -> Result<bool, Error>) -> Result<bool, Stop> {
        let runs = applies(&self.budget).map_err(|error| self.failed(node, error))?;
        if !runs {
            self.write(node, |plan, _, out| entries::skipped(plan, node, out))?;
        }
        Ok(runs)
    }

    #[inline]
    pub fn policy<R: Ruling>(
        &mut self,
        node: usize,
        run: impl FnOnce(&mut Trace<'_>) -> Result<R, Error>,
    ) -> Result<R, Stop> {
        let ruling = self.run(node, true, run)?;
        self.write(node, |plan, columns, out| entries::policy(plan, node, &columns.own, &ruling, out))?;
        Ok(ruling)
    }

    /// Keeps a verdict for every item, so that two equal items count twice.
    #[inline]
    pub fn each<T, R: Ruling>(
        &mut self,
        node: usize,
        items: impl Iterator<Item = T>,
        run: impl FnMut(T, &mut Trace<'_>) -> Result<R, Error>,
    ) -> Result<Vec<R>, Stop> {
        let start = self.written();
        self.columns.shared.clear();
        let rulings = self.items(node, items, run);
        self.budget.shared.clear();
        // A node that fails has no entry.
        if let (Err(_), Some(out)) = (&rulings, &mut self.entries) {
            out.truncate(start);
        }
        rulings
    }

    #[inline]
    fn items<T, R: Ruling>(
        &mut self,
        node: usize,
        items: impl Iterator<Item = T>,
        mut run: impl FnMut(T, &mut Trace<'_>) -> Result<R, Error>,
    ) -> Result<Vec<R>, Stop> {
        let before_items = |plan: &Plan, columns: &Columns, out: &mut String| {
            let shared = plan.workflow.language.has(Meaning::SharedColumns).then_some(columns.shared.as_str());
            entries::before_items(plan, node, shared, out);
        };
        let mut rulings = Vec::with_capacity(items.size_hint().0.min(MOST_RESERVED));
        for item in items {
            let ruling = self.run(node, rulings.is_empty(), |trace| run(item, trace))?;
            if rulings.is_empty() {
                self.write(node, before_items)?;
            }
            self.write(node, |plan, columns, out| entries::item(plan, node, &columns.own, &ruling, out))?;
            rulings.push(ruling);
        }
        if rulings.is_empty() {
            self.write(node, before_items)?;
        }
        self.size = self.size.saturating_sub(u64::from(self.drop_comma()));
        self.write(node, |plan, _, out| entries::after_items(plan, node, out))?;
        Ok(rulings)
    }

    /// Takes back the comma after the last item, and says whether there was one.
    fn drop_comma(&mut self) -> bool {
        self.entries.as_mut().is_some_and(|out| out.ends_with(',') && out.pop().is_some())
    }

    /// The recommendation, and the person's decision unless nobody has to be asked.
    pub(super) fn human<R: Ruling>(
        &mut self,
        node: usize,
        run: impl FnOnce(&mut Trace<'_>) -> Result<R, Error>,
    ) -> Result<(R, Option<&'a Made>), Stop> {
        let (ruling, given) = (self.run(node, true, run)?, &self.given[node]);
        let undecided = given.decision.is_none().then(|| ruling.values());
        let waiting = undecided.filter(|values| self.plan.decision(node).stops_for(values));

        // It counts as if nothing had been given: a draft or a decision must not undo the entry that holds it.
        let start = self.written();
        self.write(node, |plan, columns, out| {
            let entry = HumanEntry { columns: &columns.own, given: &Given::default(), is_waiting: false };
            entries::human(plan, node, &entry, &ruling, out);
        })?;
        if let Some(out) = &mut self.entries {
            out.truncate(start);
            let entry = HumanEntry { columns: &self.columns.own, given, is_waiting: waiting.is_some() };
            entries::human(self.plan, node, &entry, &ruling, out);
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

/// Tables only run once every edge node has its answer, or is skipped.
#[inline]
pub fn answered<T>(answer: Option<&T>) -> Result<&T, Stop> {
    answer.ok_or_else(|| Stop::Failed(error::new(crate::ErrorKind::GateRejected, "an edge node has no answer")))
}
