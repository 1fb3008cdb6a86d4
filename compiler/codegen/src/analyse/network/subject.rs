//! A table or a workflow, seen alike: as tables that read and write the fields of one object.

#![allow(missing_docs)]

use spine_core::feel::expr::Expr;
use spine_core::invariant::{Invariant, OUTPUTS};
use spine_core::shape::{Field, Object};
use spine_core::table::Table;
use spine_core::workflow::{Decision, WorkUnit, Workflow};

use super::Builder;

/// Ends the name of a field that belongs to a second copy of something. No file can spell it.
pub const SECOND: &str = "\0second";
const ITEM: &str = "\0item";

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Table(&'a Table),
    Workflow(&'a Workflow),
}

/// One use of a table.
#[derive(Clone)]
pub struct Part<'a> {
    pub table: &'a Table,
    /// The node's id, or the table's.
    pub name: &'a str,
    /// The field that holds its outputs.
    pub field: String,
    /// The field that each of its facts is.
    pub roots: Vec<(&'a str, String)>,
    pub decision: Option<&'a Decision>,
}

impl<'a> Subject<'a> {
    pub fn facts(self) -> &'a Object {
        match self {
            Self::Table(table) => &table.facts,
            Self::Workflow(workflow) => &workflow.facts,
        }
    }

    pub fn invariants(self) -> &'a [Invariant] {
        match self {
            Self::Table(table) => &table.invariants,
            Self::Workflow(workflow) => &workflow.invariants,
        }
    }

    /// How many fields of the `world` are facts, and how many are facts or edges.
    pub fn inputs(self) -> (usize, usize) {
        let edges = if let Self::Workflow(workflow) = self { workflow.edges().count() } else { 0 };
        (self.facts().fields.len(), self.facts().fields.len() + edges)
    }

    /// The scope of its invariants, and then any one item of each `for_each`.
    pub fn world(self) -> Object {
        let workflow = match self {
            Self::Table(table) => return table.scope(),
            Self::Workflow(workflow) => workflow,
        };
        let mut world = workflow.scope();
        world.fields.extend(workflow.decisions().filter_map(|(_, node, decision)| {
            Some(Field::new(format!("{}{ITEM}", node.id), decision.for_each.as_ref()?.list.item.clone()))
        }));
        world
    }

    pub fn builder(self) -> Builder<'a> {
        let mut builder = Builder::new(self.world(), self.inputs());
        self.reviews().for_each(|(node, unit)| builder.review(node, unit));
        builder
    }

    /// The nodes that give the result of a review.
    pub fn reviews(self) -> impl Iterator<Item = (&'a str, &'a WorkUnit)> {
        let nodes = if let Self::Workflow(workflow) = self { &workflow.nodes[..] } else { &[] };
        nodes.iter().filter_map(|node| Some((node.id.as_str(), node.work_unit()?)))
    }

    /// Each comes after those that it reads.
    pub fn parts(self) -> Vec<Part<'a>> {
        match self {
            Self::Table(table) => {
                let roots = table.facts.names().map(|name| (name, name.to_owned())).collect();
                vec![Part { table, name: &table.id, field: OUTPUTS.to_owned(), roots, decision: None }]
            }
            Self::Workflow(workflow) => {
                let part = |(_, node, decision): (usize, &'a spine_core::workflow::Node, &'a Decision)| {
                    let root = |name| {
                        decision
                            .source(name)
                            .map_or(format!("{}{ITEM}", node.id), |from| workflow.name_of(from).to_owned())
                    };
                    let list = decision.for_each.iter().map(|each| each.path.steps[0].name.as_str());
                    let roots = decision.table.facts.names().chain(list).map(|name| (name, root(name))).collect();
                    Part {
                        table: &decision.table,
                        name: &node.id,
                        field: node.id.clone(),
                        roots,
                        decision: Some(decision),
                    }
                };
                workflow.decisions().map(part).collect()
            }
        }
    }

    /// The parts that these fields depend on, themselves included.
    pub fn parts_below<'f>(self, fields: impl IntoIterator<Item = &'f str>) -> Vec<Part<'a>> {
        let (mut needed, mut parts): (Vec<String>, _) = (fields.into_iter().map(str::to_owned).collect(), Vec::new());
        for part in self.parts().into_iter().rev() {
            if needed.contains(&part.field) {
                needed.extend(part.roots.iter().map(|(_, field)| field.clone()));
                parts.insert(0, part);
            }
        }
        parts
    }

    /// A term of an invariant, over the `world`.
    pub fn term(self, expr: &Expr) -> Expr {
        let expr = if let Self::Table(table) = self { table.without_columns(expr) } else { expr.clone() };
        expr.rebased(&self.world(), &|_| None)
    }
}

impl Part<'_> {
    pub fn root(&self, fact: &str) -> Option<&str> {
        self.roots.iter().find(|(name, _)| *name == fact).map(|(_, field)| field.as_str())
    }

    /// One of its table's expressions, over the world.
    pub fn lift(&self, expr: &Expr, world: &Object) -> Expr {
        self.table.without_columns(expr).rebased(world, &|fact| self.root(fact))
    }

    /// The list of its `for_each`, and the field that stands for any one item.
    pub fn each(&self, world: &Object) -> Option<(Expr, usize)> {
        let list = Expr::of_path(self.decision?.for_each.as_ref()?.path.clone());
        Some((self.lift(&list, world), world.position(&format!("{}{ITEM}", self.name))?))
    }
}
