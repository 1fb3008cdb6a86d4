//! What a run and its record need of a policy, without its expressions.
//!
//! Generated code holds an outline as static data, so that running it takes no parser and no checker.

use std::borrow::Cow;

use super::{Decision, Node, Policy, Role};
use crate::json::{self, ObjectWriter};
use crate::language::Language;
use crate::library::Dated;
use crate::table::Cost;
use crate::{Date, error};

pub type Text = Cow<'static, str>;

/// The keys and punctuation of an entry that has no items.
const HEADING_BYTES: u64 = 256;

#[derive(Debug)]
pub struct Outline {
    pub name: Text,
    pub version: Text,
    pub snapshot: Text,
    pub snapshot_sha256: Text,
    pub language: Language,
    pub nodes: Cow<'static, [NodeOutline]>,
    /// The edge nodes are the first this many.
    pub edges: usize,
    /// No fewer bytes than the entries of a record take to name their nodes and tables.
    pub heading_bytes: u64,
    /// Those that the workflow's own conditions and invariants read.
    pub dated: Cow<'static, [DatedOutline]>,
}

#[derive(Clone, Debug)]
pub struct NodeOutline {
    pub place: usize,
    pub id: Text,
    pub only_if: Option<Text>,
    pub table: TableOutline,
    /// Who should decide, at a human node.
    pub role: Option<Text>,
    pub agent: Option<AgentOutline>,
    /// For a review, the place of the node that it is of.
    pub review_of: Option<usize>,
}

/// An edge node's is [`TableOutline::NONE`].
#[derive(Clone, Debug)]
pub struct TableOutline {
    pub id: Text,
    pub version: Text,
    pub cost: Cost,
    /// These three are JSON.
    pub provenance: Text,
    pub review: Text,
    pub from_model: Text,
    pub dated: Cow<'static, [DatedOutline]>,
}

/// What is asked at an edge node, or of the agent that drafts for a person.
#[derive(Clone, Debug)]
pub struct AgentOutline {
    /// It is empty for a review.
    pub path: Text,
    pub sees: Cow<'static, [Text]>,
    pub schema: Text,
}

#[derive(Clone, Debug)]
pub struct DatedOutline {
    pub name: Text,
    /// In order: the first day of each value, and what a record says of it.
    pub periods: Cow<'static, [(Option<Date>, Text)]>,
}

fn text(text: &str) -> Text {
    text.to_owned().into()
}

impl Outline {
    pub fn of(policy: &Policy) -> Self {
        let nodes: Vec<_> = policy.nodes.iter().enumerate().map(|(place, node)| NodeOutline::of(place, node)).collect();
        let edges = policy.edges().count();
        Self {
            name: text(&policy.name),
            version: text(&policy.version),
            snapshot: text(&policy.snapshot),
            snapshot_sha256: text(&policy.snapshot_sha256),
            language: policy.language,
            heading_bytes: nodes[edges..].iter().map(NodeOutline::heading_bytes).sum(),
            nodes: nodes.into(),
            edges,
            dated: DatedOutline::all(policy.dated.as_ref()),
        }
    }
}

impl NodeOutline {
    fn of(place: usize, node: &Node) -> Self {
        let path = text(node.agent().map_or("", |agent| &agent.path));
        let agent = match &node.role {
            Role::Edge(edge) => {
                let sees = edge.sees.iter().map(|fact| text(fact)).collect();
                Some(AgentOutline { path, sees, schema: text(&edge.gate.text) })
            }
            Role::Table(_) => node.human().and_then(|human| human.draft.as_ref()).map(|draft| AgentOutline {
                path,
                sees: Cow::Borrowed(&[]),
                schema: draft_schema(&draft.fields).into(),
            }),
        };
        Self {
            place,
            id: text(&node.id),
            only_if: node.only_if().map(|only_if| text(&only_if.formula.text)),
            table: node.decision().map_or(TableOutline::NONE, TableOutline::of),
            role: node.human().and_then(|human| human.role.as_deref()).map(text),
            agent,
            review_of: node.work_unit().map(|unit| unit.of),
        }
    }

    fn heading_bytes(&self) -> u64 {
        let names = self.id.len() + self.table.id.len() + self.table.version.len();
        let names = names + self.only_if.as_ref().map_or(0, |only_if| only_if.len());
        self.table.provenance.len() as u64 + json::MOST_ESCAPED * names as u64 + HEADING_BYTES
    }

    /// An error, as one that happened at this node.
    #[cold]
    pub fn locate(&self, error: error::Error) -> error::Error {
        let kind = error.kind();
        error::at_node(error, kind, &self.id, "")
    }
}

impl TableOutline {
    pub const NONE: Self = {
        const EMPTY: Text = Cow::Borrowed("");
        let cost = Cost::of([0; 4]);
        let dated = Cow::Borrowed(&[] as &[DatedOutline]);
        Self { id: EMPTY, version: EMPTY, cost, provenance: EMPTY, review: EMPTY, from_model: EMPTY, dated }
    };

    fn of(Decision { table, .. }: &Decision) -> Self {
        let review = match table.provenance.is_bound() {
            None => "null",
            Some(true) => r#""bound""#,
            Some(false) => r#""unbound""#,
        };
        let provenance = json::written(|out| json::write_sorted(table.provenance.entries(), out, json::write_string));
        let from_model = table.outputs.iter().filter(|output| output.from_model).map(|output| output.name.as_str());
        Self {
            id: text(&table.id),
            version: text(&table.version),
            cost: table.cost,
            provenance: provenance.into(),
            review: review.into(),
            from_model: json::written(|out| json::write_array(from_model, out, json::write_string)).into(),
            dated: DatedOutline::all(table.dated.as_ref()),
        }
    }
}

impl DatedOutline {
    fn all(dated: Option<&Dated>) -> Cow<'static, [Self]> {
        let constants = dated.into_iter().flat_map(|dated| &dated.constants);
        let outlined = constants.map(|constant| {
            let written = |period| json::written(|out| constant.write_in_force(period, out));
            let periods = constant.periods.iter().map(|period| (period.from, written(period).into()));
            Self { name: text(&constant.name), periods: periods.collect() }
        });
        outlined.collect()
    }

    /// An object with each constant's value on a day, the date of that, and its source.
    pub fn write_in_force(constants: &[Self], day: Date, out: &mut String) {
        let in_force = constants.iter().filter_map(|constant| {
            let begun = constant.periods.partition_point(|(from, _)| *from <= Some(day));
            Some((&constant.name, &constant.periods[begun.checked_sub(1)?].1))
        });
        json::write_object(in_force, out, |json, out| out.push_str(json));
    }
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
