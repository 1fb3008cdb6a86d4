//! What a run knows of its workflow, worked out once.

#![allow(missing_docs)]

use std::sync::{Arc, OnceLock};

use spine_core::json::{self, ObjectWriter};
use spine_core::language::Meaning;
use spine_core::limits;
use spine_core::policy::{Decision, Indexed, Node, Policy};
use spine_core::table::Table;

/// The keys and punctuation of an entry that has no items.
const HEADING_BYTES: u64 = 256;

#[derive(Debug)]
pub struct Plan {
    pub(super) workflow: Arc<Policy>,
    /// The edge nodes are the first this many.
    pub(super) edges: usize,
    /// For each node, the JSON of its table's provenance and of the state of its review.
    pub(super) provenance: Vec<(String, &'static str)>,
    /// For each node that has an agent, the schema of its answer.
    pub(super) schemas: Vec<String>,
    /// The most bytes that tables may write in a record.
    pub(super) record_limit: usize,
    /// No fewer bytes than the entries take to name their nodes and tables.
    pub(super) heading_bytes: u64,
    indexed: OnceLock<Arc<Indexed>>,
}

impl Plan {
    pub(super) fn new(workflow: Arc<Policy>) -> Self {
        let provenance: Vec<(String, &str)> = workflow
            .nodes
            .iter()
            .map(|node| node.decision().map(|decision| provenance(&decision.table)).unwrap_or_default())
            .collect();
        let gates = workflow.edges().map(|(_, edge)| edge.gate.text.clone());
        let drafts = workflow.decisions().map(|(_, node, _)| {
            node.human().and_then(|human| human.draft.as_ref()).map(|draft| draft_schema(&draft.fields))
        });
        let schemas = gates.chain(drafts.map(Option::unwrap_or_default)).collect();
        // Language 1 had no limit, but no record of more than this could ever be read back.
        let record_limit = if workflow.language.has(Meaning::Budget) { limits::RECORD } else { limits::BYTES };
        let heading = |(place, node, decision): (usize, &Node, &Decision)| {
            let names = node.id.len() + decision.table.id.len() + decision.table.version.len();
            let names = names + node.only_if().map_or(0, |only_if| only_if.formula.text.len());
            provenance[place].0.len() as u64 + json::MOST_ESCAPED * names as u64 + HEADING_BYTES
        };
        let heading_bytes = workflow.decisions().map(heading).sum();
        Self {
            edges: workflow.edges().count(),
            provenance,
            schemas,
            record_limit,
            heading_bytes,
            indexed: OnceLock::new(),
            workflow,
        }
    }

    /// A compiled workflow needs it only for a trial, where the budget does not allow for a scan of every rule.
    pub(super) fn indexed(&self) -> &Arc<Indexed> {
        self.indexed.get_or_init(|| Arc::new(Indexed::new(self.workflow.clone())))
    }

    pub(super) fn id(&self, node: usize) -> &str {
        &self.workflow.nodes[node].id
    }

    pub(super) fn decision(&self, node: usize) -> &Decision {
        self.workflow.nodes[node].decision().expect("only a node with a table is evaluated")
    }
}

fn provenance(table: &Table) -> (String, &'static str) {
    let review =
        table.provenance.is_bound().map_or("null", |is_bound| if is_bound { r#""bound""# } else { r#""unbound""# });
    (json::written(|out| json::write_sorted(table.provenance.entries(), out, json::write_string)), review)
}

fn draft_schema(fields: &[String]) -> String {
    json::written(|out| {
        let mut schema = ObjectWriter::new(out);
        schema.string("type", "object");
        json::write_object(fields.iter().map(|field| (field, ())), schema.key("properties"), |(), out| {
            out.push_str(r#"{"type":"string"}"#)
        });
        json::write_array(fields, schema.key("required"), |field, out| json::write_string(field, out));
        schema.raw("additionalProperties", "false");
        schema.end();
    })
}

/// The snapshot that generated code carries. It is read on first use.
pub struct Compiled {
    sha256: &'static str,
    snapshot: &'static str,
    plan: OnceLock<Plan>,
}

impl Compiled {
    pub const fn new(sha256: &'static str, snapshot: &'static str) -> Self {
        Self { sha256, snapshot, plan: OnceLock::new() }
    }

    #[inline]
    pub fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| {
            let tape = json::parse_to_depth(self.snapshot, super::record::DEPTH).map_err(|error| error.message);
            match tape.and_then(|tape| Policy::from_snapshot(tape.root())) {
                Ok(workflow) if workflow.snapshot_sha256 == self.sha256 => Plan::new(Arc::new(workflow)),
                other => unreachable!("a compiled snapshot does not load, which is a bug in Spine: {:?}", other.err()),
            }
        })
    }
}
