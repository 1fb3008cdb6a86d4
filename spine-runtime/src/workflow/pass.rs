//! One pass over a workflow's tables. It can also write each node's entry in the record.
//!
//! A pass stops at the first failure, or at the first person who must be asked. It writes nothing after that,
//! but may go on evaluating, so that invariants can be checked as if everyone accepted.
//!
//! One that writes holds the record to its limit, to the byte. One that does not keeps an upper bound, which is
//! nearly always enough. Its steps are inlined into each node, where they come to a few instructions.

#![allow(missing_docs)]

use std::borrow::Cow;

use spine_core::budget::Budget;
use spine_core::error::{self, Error};
use spine_core::json;
use spine_core::language::{Language, Meaning};
use spine_core::policy::outline::NodeOutline;
use spine_core::value::Value;

use super::decision::{Asked, Made};
use super::entries::{self, HumanEntry};
use super::given::Given;
use super::plan::Plan;
use super::ruling::{Ruling, Values};
use super::trace::{Columns, Trace};
use crate::__private::TableOutputs;
use crate::{FromJson, Verdict};

/// Room is made for no more verdicts than this before they have been paid for.
const MOST_RESERVED: usize = 1024;

/// A node has no verdict. The pass knows why.
#[derive(Clone, Copy, Debug)]
pub struct Halted;

/// Why a run goes no further for now.
pub enum Stop {
    Failed(Error),
    Person(Question),
}

/// What a table recommends to a person.
pub struct Question {
    pub(super) node: usize,
    pub(super) rule: Option<u32>,
    pub(super) annotation: Option<Cow<'static, str>>,
    /// Set if the pass [keeps them](Pass::keep_recommendation). Generated code gives objects by name here.
    pub(super) outputs: Option<Vec<Value>>,
}

/// The record's list of nodes, while it is written.
struct Writer<'a> {
    out: &'a mut String,
    limit: usize,
    has_shared_columns: bool,
    /// Where the entries of the tables start, and where that of the current node does.
    start: usize,
    node_start: usize,
    columns: Columns,
}

pub struct Pass<'a> {
    /// `None` outside a run.
    given: Option<&'a [Given]>,
    writer: Option<Box<Writer<'a>>>,
    budget: Budget,
    /// The bytes that tables have written. If nothing is written, a bound on all but what outputs compute.
    size: u64,
    failure: Option<Error>,
    /// The place of the node whose person must be asked.
    waiting: Option<usize>,
    question: Option<Question>,
    has_broken_invariant: bool,
    keeps_recommendation: bool,
}

/// Decides a case outside any run.
#[inline]
pub fn evaluated<T>(decide: impl FnOnce(&mut Pass<'_>) -> Result<T, Halted>) -> Result<T, Error> {
    let mut pass = Pass::with(None, None, 0, Language::CURRENT);
    let decided = decide(&mut pass);
    if let Some(error) = pass.failure {
        return Err(error);
    }
    decided.map_err(|Halted| unreachable!("a node halts only by failing, or above one that failed"))
}

impl<'a> Pass<'a> {
    #[inline(always)]
    fn with(given: Option<&'a [Given]>, writer: Option<Box<Writer<'a>>>, size: u64, language: Language) -> Self {
        Self {
            given,
            writer,
            budget: Budget::in_language(language),
            size,
            failure: None,
            waiting: None,
            question: None,
            has_broken_invariant: false,
            keeps_recommendation: false,
        }
    }

    /// Compiled outputs have to be converted for this, so they are not kept until someone asks.
    pub(super) fn keep_recommendation(&mut self) {
        self.keeps_recommendation = true;
    }

    #[inline(always)]
    pub(super) fn new(plan: &Plan, given: &'a [Given], entries: Option<&'a mut String>) -> Self {
        let language = plan.outline.language;
        let size = if entries.is_some() { 0 } else { plan.outline.heading_bytes };
        let writer = entries.map(|out| {
            let (start, limit) = (out.len(), plan.record_limit());
            let columns = Columns { own: String::with_capacity(256), shared: String::new(), room: limit };
            let has_shared_columns = language.has(Meaning::SharedColumns);
            Box::new(Writer { out, limit, has_shared_columns, start, node_start: start, columns })
        });
        Self::with(Some(given), writer, size, language)
    }

    /// For a pass that writes nothing: whether the record might pass its limit. Its result then means nothing.
    #[inline]
    pub(super) fn must_be_measured(&self, plan: &Plan) -> bool {
        // The entry of a human node has its outputs twice.
        let most = self.size.saturating_add(self.budget.most_output_bytes()).saturating_mul(2);
        most > plan.record_limit() as u64
    }

    /// Why the run has no verdicts, if it has none.
    #[inline]
    pub(super) fn stop(&mut self) -> Option<Stop> {
        self.failure.take().map(Stop::Failed).or_else(|| self.question.take().map(Stop::Person))
    }

    #[inline]
    fn has_stopped(&self) -> bool {
        self.failure.is_some() || self.waiting.is_some()
    }

    #[inline]
    pub(super) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub(super) fn overridden(&self, node: usize) -> Option<&'a [Value]> {
        Given::at(self.given.unwrap_or_default(), node).overridden()
    }

    #[inline]
    pub fn waits_at(&self, node: &NodeOutline) -> bool {
        self.waiting == Some(node.place)
    }

    /// The error names its node already. A node that fails has no entry.
    #[cold]
    pub fn fail(&mut self, error: Error) -> Halted {
        if !self.has_stopped() {
            self.failure = Some(error);
            if let Some(writer) = &mut self.writer {
                writer.out.truncate(writer.node_start);
            }
        }
        Halted
    }

    /// The first such error stands before whatever else stops the pass, and leaves no table an entry.
    #[cold]
    pub fn break_invariant(&mut self, error: Error) {
        if !std::mem::replace(&mut self.has_broken_invariant, true) {
            self.failure = Some(error);
            if let Some(writer) = &mut self.writer {
                writer.out.truncate(writer.start);
            }
        }
    }

    #[inline]
    fn begin(&mut self) {
        if let Some(writer) = &mut self.writer {
            writer.node_start = writer.out.len();
            writer.columns.shared.clear();
        }
    }

    /// Evaluates a table once, and pays for it. `on_broken` takes the first invariant of its own that it breaks.
    #[inline(always)]
    fn run<R: Ruling>(
        &mut self,
        node: &NodeOutline,
        is_first: bool,
        on_broken: fn(&mut Self, Error),
        run: impl FnOnce(&mut Trace<'_>) -> Result<R, Error>,
    ) -> Result<R, Halted> {
        let columns = self.writer.as_mut().map(|writer| &mut writer.columns);
        let mut trace = Trace::new(&self.budget, columns, is_first);
        let ruling = run(&mut trace);
        let text_bytes = trace.text_bytes;
        if let Some(error) = trace.broken {
            on_broken(self, node.locate(error));
        }
        let ruling = ruling.map_err(|error| self.fail(node.locate(error)))?;

        let (table, hits) = (&node.table, ruling.hits());
        table.cost.pay(&table.id, hits, &self.budget).map_err(|error| self.fail(node.locate(error)))?;
        match &self.writer {
            None => {
                self.size += table.cost.bytes + table.cost.bytes_for_a_hit * hits as u64;
                self.size += json::MOST_ESCAPED * text_bytes as u64;
            }
            Some(writer) if text_bytes > writer.columns.room => self.too_large(node),
            Some(_) => {}
        }
        Ok(ruling)
    }

    /// Adds to the record, if one is being written and has room.
    #[inline]
    fn write(&mut self, node: &NodeOutline, write: impl FnOnce(&mut Writer<'_>)) {
        if self.writer.is_some() {
            self.write_now(node, write);
        }
    }

    #[cold]
    fn write_now(&mut self, node: &NodeOutline, write: impl FnOnce(&mut Writer<'_>)) {
        let has_stopped = self.has_stopped();
        let Some(writer) = self.writer.as_mut().filter(|_| !has_stopped) else { return };
        let start = writer.out.len();
        write(writer);
        self.size = self.size + writer.out.len() as u64 - start as u64;
        writer.columns.room = writer.limit.saturating_sub(self.size as usize);
        if self.size > writer.limit as u64 {
            self.too_large(node);
        }
    }

    #[cold]
    fn too_large(&mut self, node: &NodeOutline) {
        let limit = self.writer.as_ref().map_or(0, |writer| writer.limit);
        self.fail(node.locate(error::record_too_large(&node.table.id, limit)));
    }

    /// Whether a node's `only_if` is true. If not, the node is recorded as skipped.
    #[inline]
    pub fn runs(
        &mut self,
        node: &NodeOutline,
        applies: impl FnOnce(&Budget) -> Result<bool, Error>,
    ) -> Result<bool, Halted> {
        self.begin();
        let runs = applies(&self.budget).map_err(|error| self.fail(node.locate(error)))?;
        if !runs {
            self.write(node, |writer| entries::skipped(node, false, writer.out));
        }
        Ok(runs)
    }

    #[inline(always)]
    pub fn table<R: Ruling>(
        &mut self,
        node: &NodeOutline,
        run: impl FnOnce(&mut Trace<'_>) -> Result<R, Error>,
    ) -> Result<R, Halted> {
        self.begin();
        let ruling = self.run(node, true, |pass, error| _ = pass.fail(error), run)?;
        self.write(node, |writer| entries::policy(node, &writer.columns.own, &ruling, writer.out));
        Ok(ruling)
    }

    /// Keeps a verdict for every item, so that two equal items count twice.
    #[inline]
    pub fn each<T, R: Ruling>(
        &mut self,
        node: &NodeOutline,
        items: impl Iterator<Item = T>,
        mut run: impl FnMut(T, &mut Trace<'_>) -> Result<R, Error>,
    ) -> Result<Vec<R>, Halted> {
        let before_items = |writer: &mut Writer<'_>| {
            entries::before_items(node, writer.has_shared_columns.then_some(&writer.columns.shared), writer.out);
        };
        self.begin();
        self.budget.shared.clear();
        let mut rulings = Vec::with_capacity(items.size_hint().0.min(MOST_RESERVED));
        for item in items {
            let is_first = rulings.is_empty();
            let ruling = self.run(node, is_first, |pass, error| _ = pass.fail(error), |trace| run(item, trace))?;
            self.write(node, |writer| {
                if is_first {
                    before_items(writer);
                }
                entries::item(node, &writer.columns.own, &ruling, writer.out);
            });
            rulings.push(ruling);
        }
        self.write(node, |writer| {
            if rulings.is_empty() {
                before_items(writer);
            }
            entries::after_items(node, writer.out);
        });
        Ok(rulings)
    }

    /// The recommendation, and the person's decision if there is one.
    ///
    /// `looks_ahead` says that the workflow checks invariants of its own at run time. The table's are then among them.
    #[inline(always)]
    pub(super) fn human<R: Ruling + Values>(
        &mut self,
        node: &NodeOutline,
        looks_ahead: bool,
        stops_for: impl FnOnce(&R) -> bool,
        run: impl FnOnce(&mut Trace<'_>) -> Result<R, Error>,
    ) -> Result<(R, Option<&'a Made>), Halted> {
        self.begin();
        let on_broken = if looks_ahead { Self::break_invariant } else { |pass: &mut Self, error| _ = pass.fail(error) };
        let ruling = self.run(node, true, on_broken, run)?;
        let given = Given::at(self.given.unwrap_or_default(), node.place);
        let is_waiting = given.decision.is_none() && stops_for(&ruling);

        // It counts as if nothing had been given: a draft or a decision must not undo the entry that holds it.
        let entry = |given, is_waiting, writer: &mut Writer<'_>| {
            entries::human(node, &HumanEntry { columns: &writer.columns.own, given, is_waiting }, &ruling, writer.out);
        };
        self.write(node, |writer| entry(Given::NOTHING, false, writer));
        if !self.has_stopped() {
            if let Some(writer) = &mut self.writer {
                writer.out.truncate(writer.node_start);
                entry(given, is_waiting, writer);
            }
            if is_waiting {
                self.wait_at(node, &ruling);
            }
        }
        Ok((ruling, given.decision.as_ref()))
    }

    #[inline]
    fn wait_at(&mut self, node: &NodeOutline, ruling: &(impl Ruling + Values)) {
        self.waiting = Some(node.place);
        if self.given.is_some() {
            let (rule, annotation) = (ruling.rule(), ruling.kept_annotation());
            let outputs = self.keeps_recommendation.then(|| ruling.values());
            self.question = Some(Question { node: node.place, rule, annotation, outputs });
        }
    }

    #[inline(always)]
    pub fn ask<O: TableOutputs + Values + FromJson>(
        &mut self,
        node: &NodeOutline,
        looks_ahead: bool,
        stops_for: impl FnOnce(&Verdict<O>) -> bool,
        run: impl FnOnce(&mut Trace<'_>) -> Result<Verdict<O>, Error>,
    ) -> Result<Asked<'a, O>, Halted> {
        let (recommendation, made) = self.human(node, looks_ahead, stops_for, run)?;
        let overridden = match made.filter(|made| made.is_override) {
            Some(made) => Some(self.overriding(node, made)?),
            None => None,
        };
        Ok(Asked { recommendation, overridden, made })
    }

    #[cold]
    fn overriding<O: FromJson>(&mut self, node: &NodeOutline, made: &Made) -> Result<O, Halted> {
        crate::from_json(&made.json).map_err(|error| self.fail(node.locate(error)))
    }
}
