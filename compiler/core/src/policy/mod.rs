//! The checked model of a policy: facts, edge nodes, and the tables above them.
//!
//! A table on its own is a policy of one node.

mod check;
mod declared;
mod edge;
mod evaluation;
mod extends;
mod human;
mod invariants;
pub mod lifecycle;
mod lone;
mod model_verdict;
mod only_if;
mod order;
pub mod outline;
mod results;
mod review;
mod reviewed;
mod snapshot;
mod terms;
mod trial;
mod walk;

use std::sync::Arc;

pub use check::check;
pub use declared::{Input, read_inputs};
pub use evaluation::{Ending, Evaluation, Indexed, People, Response};
pub use extends::report_shared_names;
pub use model_verdict::check_model_verdicts;
pub use only_if::OnlyIf;
pub use results::Counted;
pub use review::{WorkUnit, check_review};
pub use snapshot::{table_from_snapshot, table_with_snapshot};
pub use terms::{InvalidTerms, Terms};
pub use trial::Trial;
use walk::Wiring;
pub use walk::{NodeFacts, Visit};

use crate::diagnostic::Span;
use crate::feel::cell::Cell;
use crate::feel::path::Path;
use crate::json::Json;
use crate::language::Language;
use crate::library::{Constant, Dated, Function, Library};
use crate::provenance::Provenance;
use crate::read::Faults;
use crate::schema::SchemaFile;
use crate::shape::{Form, List, Object, Shape};
use crate::table::Table;
use crate::value::Value;
use crate::zone::Zones;

/// The keys of each map in a workflow file. A test holds the published JSON Schema to them.
pub mod keys {
    pub const WORKFLOW: &[&str] = &[
        "extends",
        "name",
        "version",
        "source",
        "uses",
        "constants",
        "input_data",
        "as_of",
        "nodes",
        "results",
        "invariants",
        "lifecycle",
        "provenance",
    ];
    pub const EDGE_NODE: &[&str] = &["id", "source", "only_if", "edge", "gate", "work_unit"];
    pub const EDGE: &[&str] = &["agent", "sees"];
    pub const WORK_UNIT: &[&str] = &[
        "id",
        "minimum_reviews",
        "maximum_reviews",
        "minimum_confidence",
        "reviewer_competency_names",
        "producer_competency_names",
        "question",
        "reviewers",
    ];
    pub const TABLE_NODE: &[&str] = &[
        "id",
        "source",
        "decision",
        "inputs",
        "only_if",
        "hit_policy",
        "for_each",
        "requires_human",
        "decided_by",
        "may_override",
        "draft",
        "ai_may_draft",
    ];
}

#[derive(Debug)]
pub struct Policy {
    pub name: String,
    pub name_span: Span,
    /// In its own file. Its name may be in one that it extends.
    pub span: Span,
    pub version: String,
    pub source: Option<String>,
    pub language: Language,
    pub facts: Arc<Object>,
    /// The edge nodes, and then the others in an order that puts each after its inputs.
    pub nodes: Vec<Node>,
    pub lifecycle: lifecycle::Lifecycle,
    pub invariants: Vec<crate::invariant::Invariant>,
    pub provenance: Provenance,
    /// The libraries that the workflow itself uses, and what its conditions and invariants read of those.
    pub libraries: Vec<Arc<Library>>,
    pub constants: Vec<Arc<Constant>>,
    pub functions: Vec<Arc<Function>>,
    /// If some of those constants are dated. The date reads the facts.
    pub dated: Option<Dated>,
    /// The time zones that any of its files name.
    pub zones: Zones,
    /// The policy as written, as canonical JSON.
    pub snapshot: String,
    pub snapshot_sha256: String,
    /// `None` unless the workflow declares them.
    results: Option<Vec<Counted>>,
    /// Where it changes what a review rests on, and how.
    changes_reviewed: Option<(Span, String)>,
    /// Whether it is written as a table, with no workflow around it.
    is_lone_table: bool,
}

#[derive(Debug)]
pub struct Node {
    pub id: String,
    pub span: Span,
    pub source: Option<String>,
    pub role: Role,
}

#[derive(Debug)]
pub enum Role {
    Edge(Box<Edge>),
    Table(Box<Decision>),
}

#[derive(Debug)]
pub struct Edge {
    pub agent: AgentPath,
    /// The names of the facts that the agent is sent.
    pub sees: Vec<String>,
    pub gate: Arc<SchemaFile>,
    /// If the node gives the result of a review. `agent` and `sees` are then the producer's.
    pub work_unit: Option<WorkUnit>,
    /// A review has that of the node which it reviews.
    pub only_if: Option<Arc<OnlyIf>>,
}

#[derive(Clone, Debug)]
pub struct AgentPath {
    /// Relative to the workflow's file.
    pub path: String,
    /// Relative to the file that holds it, which may be one that the workflow extends.
    pub written: String,
    pub span: Span,
}

impl AgentPath {
    fn new(written: &str, span: Span) -> Self {
        Self { path: written.to_owned(), written: written.to_owned(), span }
    }
}

/// A node that evaluates a table.
#[derive(Debug)]
pub struct Decision {
    pub table: Arc<Table>,
    /// The node's `inputs`, by the names that its table knows them by.
    pub inputs: Vec<(String, Source)>,
    /// The facts that only the workflow's date reads here. Nobody is shown them as inputs.
    pub for_date: Vec<(String, Source)>,
    pub only_if: Option<Arc<OnlyIf>>,
    pub for_each: Option<ForEach>,
    pub human: Option<Human>,
    /// One verdict's outputs, with the values that can really reach the nodes above.
    pub outputs: Arc<Object>,
    wiring: Wiring,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A place in the workflow's facts.
    Fact(usize),
    /// A place in the workflow's nodes.
    Node(usize),
}

#[derive(Debug)]
pub struct ForEach {
    /// What the table calls the item.
    pub name: String,
    /// It starts at one of the node's `inputs`. If the list is null, there are no items.
    pub path: Path,
    pub list: Arc<List>,
}

#[derive(Debug)]
pub struct Human {
    /// The person is asked if each of these outputs passes its cell, and so always if there are none.
    pub when: Vec<(usize, Cell)>,
    /// Who should decide, such as "Duty manager".
    pub role: Option<String>,
    /// For each output, whether the person may change it.
    pub may_override: Vec<bool>,
    pub draft: Option<Draft>,
}

#[derive(Debug)]
pub struct Draft {
    pub agent: AgentPath,
    pub fields: Vec<String>,
}

impl Policy {
    /// It has no nodes yet.
    fn new(name: String, name_span: Span, language: Language, facts: Arc<Object>) -> Self {
        Self {
            name,
            name_span,
            span: name_span,
            version: String::new(),
            source: None,
            language,
            facts,
            nodes: Vec::new(),
            lifecycle: Default::default(),
            invariants: Vec::new(),
            provenance: Provenance::default(),
            libraries: Vec::new(),
            constants: Vec::new(),
            functions: Vec::new(),
            dated: None,
            zones: Zones::default(),
            snapshot: String::new(),
            snapshot_sha256: String::new(),
            results: None,
            changes_reviewed: None,
            is_lone_table: false,
        }
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.id == id)
    }

    /// The edge nodes, which come first.
    pub fn edges(&self) -> impl Iterator<Item = (&Node, &Edge)> + Clone {
        self.nodes.iter().map_while(|node| if let Role::Edge(edge) = &node.role { Some((node, &**edge)) } else { None })
    }

    /// The other nodes, with their places.
    pub fn decisions(&self) -> impl Iterator<Item = (usize, &Node, &Decision)> + Clone {
        self.nodes.iter().enumerate().filter_map(|(place, node)| Some((place, node, node.decision()?)))
    }

    pub fn tables(&self) -> impl Iterator<Item = &Arc<Table>> + Clone {
        self.decisions().map(|(_, _, decision)| &decision.table)
    }

    /// Whether anything in it reads a constant that changes with the date.
    pub fn is_dated(&self) -> bool {
        self.dated.is_some() || self.tables().any(|table| table.dated.is_some())
    }

    /// What a node reads, what those verdicts were reached from, and the facts that their agents were sent.
    pub fn bearing_on(&self, node: usize) -> Vec<Source> {
        let mut sources = vec![Source::Node(node)];
        for below in (0..=node).rev() {
            if !sources.contains(&Source::Node(below)) {
                continue;
            }
            match &self.nodes[below].role {
                Role::Table(decision) => sources.extend(decision.inputs.iter().map(|(_, source)| *source)),
                // A person cannot judge a model's reading without what it read.
                Role::Edge(edge) => {
                    sources.extend(edge.sees.iter().filter_map(|name| self.facts.position(name)).map(Source::Fact));
                }
            }
        }
        sources.split_off(1)
    }

    pub fn is_edge(&self, source: Source) -> bool {
        matches!(source, Source::Node(place) if self.nodes[place].decision().is_none())
    }
}

impl Node {
    pub fn decision(&self) -> Option<&Decision> {
        if let Role::Table(decision) = &self.role { Some(decision) } else { None }
    }

    pub fn human(&self) -> Option<&Human> {
        self.decision()?.human.as_ref()
    }

    pub fn only_if(&self) -> Option<&OnlyIf> {
        match &self.role {
            Role::Edge(edge) => edge.only_if.as_deref(),
            Role::Table(decision) => decision.only_if.as_deref(),
        }
    }

    pub fn work_unit(&self) -> Option<&WorkUnit> {
        if let Role::Edge(edge) = &self.role { edge.work_unit.as_ref() } else { None }
    }

    /// The agent of an edge node, or the one that drafts for a human node.
    pub fn agent(&self) -> Option<&AgentPath> {
        match &self.role {
            Role::Edge(edge) => edge.work_unit.is_none().then_some(&edge.agent),
            Role::Table(_) => self.human()?.draft.as_ref().map(|draft| &draft.agent),
        }
    }

    /// An agent's answer, or a review's result, if it crosses this edge node's gate.
    pub fn read_answer(&self, json: Json<'_>, faults: &mut Faults) -> Option<Value> {
        let answer = self.shape_if_run().read(json, faults);
        if let Some(unit) = self.work_unit() {
            unit.check(json, faults)?;
        }
        answer
    }

    /// Whether a string that a case or a test gives for this node is the text that its agent wrote.
    /// Where the gate is for a single value, it is that value.
    pub fn takes_text_as_reply(&self) -> bool {
        self.decision().is_some() || !matches!(self.shape().inner(), Form::Scalar(..))
    }

    /// What the nodes above see. It is null where the node is skipped.
    pub fn shape(&self) -> Shape {
        Shape { nullable: self.only_if().is_some(), ..self.shape_if_run() }
    }

    pub fn shape_if_run(&self) -> Shape {
        let decision = match &self.role {
            Role::Edge(edge) => return Shape::checked(edge.gate.clone()),
            Role::Table(decision) => decision,
        };
        let item = Shape::new(Form::Object(decision.outputs.clone()));
        match &decision.for_each {
            Some(ForEach { path, list, .. }) => {
                let min = if path.nullable_prefix().is_some() { 0 } else { list.min };
                Shape::new(Form::List(Arc::new(List { item, min, max: list.max, is_tuple: false })))
            }
            None if decision.table.hit_policy.is_listing() => {
                let min = usize::from(decision.table.default.is_some());
                Shape::new(Form::List(Arc::new(List {
                    item,
                    min,
                    max: Some(decision.table.rules.len().max(min)),
                    is_tuple: false,
                })))
            }
            None => item,
        }
    }
}

impl Decision {
    /// Where one of the table's facts comes from. It is `None` for the item of a `for_each`.
    pub fn source(&self, name: &str) -> Option<Source> {
        self.inputs.iter().chain(&self.for_date).find(|(known, _)| known == name).map(|(_, source)| *source)
    }

    /// The input that holds a fact, or that holds the list which the fact is an item of.
    pub fn origin(&self, name: &str) -> Option<Source> {
        self.source(name).or_else(|| self.source(&self.for_each.as_ref()?.path.steps[0].name))
    }
}
