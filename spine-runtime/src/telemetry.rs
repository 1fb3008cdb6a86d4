//! A [`tracing`] span for each run and node, with the field names that `tracing-opentelemetry` exports.
//!
//! ```no_run
//! # use spine_runtime::Record;
//! # use spine_runtime::telemetry::{PersonalValues, RunTrace};
//! # fn traced(call_agent: impl FnOnce(), record: &Record) {
//! let mut trace = RunTrace::start("refunds", PersonalValues::Omitted);
//! trace.node("reading").in_scope(call_agent); // the agent's span is a child of its node's
//! trace.finish(record);
//! # }
//! ```
//!
//! Spans are filled in from the record, so a trace says nothing that the record does not. With no
//! subscriber, the record is not read.

use std::collections::BTreeMap;

use spine_core::json::{self, Json};
use spine_core::policy::Policy;
use tracing::Span;
use tracing::field::Empty;

use crate::Record;
use crate::workflow::view::{self, Entry, EntryKind, ErrorView, RecordView, TableView};

/// Whether spans hold facts, answers, drafts, column values, outputs, annotations, names, reasons,
/// prompts' digests and error messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PersonalValues {
    /// Spans hold them.
    Included,
    /// Spans hold only ids, versions, rule numbers, flags, error codes, and the digests of the policy and the record.
    Omitted,
}

/// The spans of one run.
#[derive(Debug)]
pub struct RunTrace {
    run: Span,
    /// The nodes that were opened before the run ended.
    open: BTreeMap<String, Span>,
    values: PersonalValues,
}

impl RunTrace {
    /// Opens the span of a run of the named workflow, as a child of the current span.
    #[must_use]
    pub fn start(workflow: &str, values: PersonalValues) -> Self {
        let run = tracing::info_span!(
            target: "spine",
            "run",
            otel.name = format!("run {workflow}"),
            otel.status_description = Empty,
            "error.type" = Empty,
            spine.workflow.name = workflow,
            spine.workflow.version = Empty,
            spine.snapshot.sha256 = Empty,
            spine.record.sha256 = Empty,
            spine.run.status = Empty,
            spine.facts = Empty,
        );
        Self { run, open: BTreeMap::new(), values }
    }

    /// The span of the run.
    #[must_use]
    pub fn span(&self) -> &Span {
        &self.run
    }

    /// The span of a node. Enter it, on any thread, while its agent or person is being asked.
    #[must_use]
    pub fn node(&mut self, id: &str) -> Span {
        if self.run.is_disabled() {
            return Span::none();
        }
        self.open.entry(id.to_owned()).or_insert_with(|| node_span(&self.run, id)).clone()
    }

    /// Fills in and closes every span. The record may be of a completed, failed or parked run.
    pub fn finish(mut self, record: &Record) {
        if self.run.is_disabled() {
            return;
        }
        let Ok(tape) = view::parse(record.as_json()) else { return };
        self.run.record("spine.record.sha256", record.sha256());
        let record = RecordView::new(tape.root());
        self.run.record("spine.workflow.version", record.workflow_version().as_deref());
        self.run.record("spine.snapshot.sha256", record.snapshot_sha256().ok().as_deref());
        self.run.record("spine.run.status", record.status().ok().map(|status| status.as_str()));
        if self.is_personal() {
            record_json(&self.run, "spine.facts", record.facts().ok());
        }
        let error = record.error();
        let mut failed = error.as_ref();
        for entry in record.entries() {
            let span = self.take(&entry.id);
            fill_node(&span, &entry);
            if let Some(table) = entry.table() {
                self.fill_table(&span, &table);
            }
            if self.is_personal() {
                fill_personal(&span, &entry);
            }
            if let Some(error) = failed.take_if(|error| error.node == entry.id) {
                self.fail(&span, error);
            }
        }
        if let Some(error) = failed {
            let span = self.take(&error.node);
            fill_from_snapshot(&span, &error.node, record);
            self.fail(&span, error);
        }
        if let Some(error) = &error {
            self.fail(&self.run, error);
        }
    }

    fn take(&mut self, id: &str) -> Span {
        self.open.remove(id).unwrap_or_else(|| node_span(&self.run, id))
    }

    fn is_personal(&self) -> bool {
        self.values == PersonalValues::Included
    }

    fn fill_table(&self, span: &Span, table: &TableView<'_>) {
        span.record("spine.table.id", &*table.id);
        span.record("spine.table.version", &*table.version);
        span.record("spine.table.review", table.review.as_deref());
        let members = table.provenance.members().map(|(key, value)| (key.string(), value));
        let members = members.filter(|(key, _)| self.is_personal() || key != "reviewed_by");
        let provenance = json::written(|out| json::write_object(members, out, Json::write_canonical));
        span.record("spine.table.provenance", provenance);
    }

    /// A description is what sets a span's status to error. Messages quote values, and codes do not.
    fn fail(&self, span: &Span, error: &ErrorView<'_>) {
        let description = if self.is_personal() { &error.message } else { &error.code };
        span.record("error.type", &*error.code).record("otel.status_description", &**description);
    }
}

fn fill_node(span: &Span, entry: &Entry<'_>) {
    span.record("spine.node.kind", entry.kind.as_str());
    if let Some(verdict) = entry.kind.verdict() {
        span.record("spine.rule.index", verdict.rule().map(i64::from));
        span.record("spine.rule.is_default", verdict.is_default());
    }
    match &entry.kind {
        EntryKind::Edge(answer) | EntryKind::Review(answer) => {
            span.record("spine.answer.model", answer.model.as_deref());
            span.record("spine.answer.supplied", answer.is_supplied);
        }
        EntryKind::ForEach(items) => {
            let rules: Vec<_> = items.iter().map(|item| item.rule().map(i64::from)).collect();
            span.record("spine.rule.indexes", crate::to_json(&rules));
        }
        EntryKind::Human(human) => {
            span.record("spine.draft.model", human.draft.as_ref().and_then(|draft| draft.model.as_deref()));
            span.record("spine.decision.asked", human.is_asked);
            span.record("spine.decision.is_override", entry.decision().map(|made| made.is_override));
        }
        EntryKind::Policy(_) | EntryKind::Skipped { .. } => {}
    }
}

fn fill_personal(span: &Span, entry: &Entry<'_>) {
    if let Some(verdict) = entry.kind.verdict() {
        // It says in words what the facts were, or what came of them.
        span.record("spine.rule.annotation", verdict.annotation().as_deref());
        record_json(span, "spine.columns", verdict.columns());
        record_json(span, "spine.verdict", verdict.outputs());
    }
    match &entry.kind {
        EntryKind::Edge(answer) | EntryKind::Review(answer) => {
            // It has no salt, so it would confirm a guess at the facts.
            span.record("spine.answer.prompt_sha256", answer.prompt_sha256.as_deref());
            record_json(span, "spine.answer.value", Some(answer.value));
        }
        EntryKind::ForEach(items) => {
            record_json(span, "spine.columns", items.shared_columns);
            record_json(span, "spine.items", Some(items.json));
        }
        EntryKind::Human(human) => {
            record_json(span, "spine.draft.value", human.draft.as_ref().map(|draft| draft.value));
            record_json(span, "spine.recommendation", Some(human.recommendation));
            if let Some(made) = &human.decision {
                span.record("spine.decision.by", &*made.decided_by);
                span.record("spine.decision.reason", made.reason.as_deref());
            }
        }
        EntryKind::Policy(_) | EntryKind::Skipped { .. } => {}
    }
}

fn record_json(span: &Span, field: &str, value: Option<Json<'_>>) {
    let Some(value) = value.filter(|value| !value.is_null()) else { return };
    // Anything else stays JSON, so that no decimal becomes a float.
    match (value.as_str(), value.as_bool(), value.source().parse::<i64>()) {
        (Some(text), ..) => span.record(field, &*text),
        (_, Some(flag), _) => span.record(field, flag),
        (.., Ok(integer)) => span.record(field, integer),
        _ => span.record(field, value.source()),
    };
}

/// A node that failed has no entry, so what it is comes from the snapshot.
fn fill_from_snapshot(span: &Span, id: &str, record: RecordView<'_>) {
    let Ok(Ok(workflow)) = record.snapshot().map(Policy::from_snapshot) else { return };
    let Some(node) = workflow.position(id).map(|place| &workflow.nodes[place]) else { return };
    let kind = match node.decision() {
        None if node.work_unit().is_some() => "review",
        None => "edge",
        Some(decision) if decision.human.is_some() => "human",
        Some(decision) if decision.for_each.is_some() => "for_each",
        Some(_) => "policy",
    };
    span.record("spine.node.kind", kind);
    if let Some(decision) = node.decision() {
        span.record("spine.table.id", decision.table.id.as_str());
        span.record("spine.table.version", decision.table.version.as_str());
    }
}

fn node_span(run: &Span, id: &str) -> Span {
    tracing::info_span!(
        target: "spine",
        parent: run,
        "node",
        otel.name = format!("node {id}"),
        otel.status_description = Empty,
        "error.type" = Empty,
        spine.node.id = id,
        spine.node.kind = Empty,
        spine.table.id = Empty,
        spine.table.version = Empty,
        spine.table.provenance = Empty,
        spine.table.review = Empty,
        spine.rule.index = Empty,
        spine.rule.indexes = Empty,
        spine.rule.annotation = Empty,
        spine.rule.is_default = Empty,
        spine.answer.value = Empty,
        spine.answer.model = Empty,
        spine.answer.prompt_sha256 = Empty,
        spine.answer.supplied = Empty,
        spine.draft.value = Empty,
        spine.draft.model = Empty,
        spine.columns = Empty,
        spine.items = Empty,
        spine.verdict = Empty,
        spine.recommendation = Empty,
        spine.decision.asked = Empty,
        spine.decision.by = Empty,
        spine.decision.is_override = Empty,
        spine.decision.reason = Empty,
    )
}
