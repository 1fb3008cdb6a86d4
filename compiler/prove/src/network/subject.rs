//! A policy as the search sees it: tables that read and write the fields of one object.

use spine_core::feel::expr::Expr;
use spine_core::invariant::{Invariant, OUTPUTS};
use spine_core::library::AsOf;
use spine_core::policy::{Decision, Node, OnlyIf, Policy, WorkUnit};
use spine_core::shape::{Field, Object};
use spine_core::table::Table;

use super::Builder;

/// Ends the name of a field that belongs to a second copy of something. No file can spell it.
pub const SECOND: &str = "\0second";
const ITEM: &str = "\0item";

#[derive(Clone, Copy)]
pub struct Subject<'a>(pub &'a Policy);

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
    /// `None` for a table on its own, whose findings name no node.
    pub decision: Option<&'a Decision>,
}

impl<'a> Subject<'a> {
    pub fn facts(self) -> &'a Object {
        &self.0.facts
    }

    pub fn invariants(self) -> &'a [Invariant] {
        self.0.lone_table().map_or(&self.0.invariants, |table| &table.invariants)
    }

    /// How many fields of the `world` are facts, and how many are facts or edges.
    pub fn inputs(self) -> (usize, usize) {
        let facts = self.facts().fields.len();
        (facts, facts + self.0.edges().count())
    }

    /// The scope of its invariants, and then any one item of each `for_each`.
    pub fn world(self) -> Object {
        let mut world = self.0.scope();
        world.fields.extend(self.0.decisions().filter_map(|(_, node, decision)| {
            Some(Field::new(format!("{}{ITEM}", node.id), decision.for_each.as_ref()?.list.item.clone()))
        }));
        world
    }

    pub fn builder(self) -> Builder<'a> {
        let mut builder = Builder::new(self.world(), self.inputs());
        self.reviews().for_each(|(node, unit)| builder.review(node, unit));
        self.conditional_edges().for_each(|(node, only_if)| builder.conditional_edge(node, only_if));
        if let Some((date, range)) = self.0.bounded_date() {
            builder.within(&date.expr.rebased(&builder.world, &|_| None), AsOf::NAME, range);
        }
        builder
    }

    /// The nodes that give the result of a review.
    pub fn reviews(self) -> impl Iterator<Item = (&'a str, &'a WorkUnit)> {
        self.0.nodes.iter().filter_map(|node| Some((node.id.as_str(), node.work_unit()?)))
    }

    pub fn conditional_edges(self) -> impl Iterator<Item = (&'a Node, &'a OnlyIf)> {
        self.0.edges().filter_map(|(node, _)| Some((node, node.only_if()?)))
    }

    /// Each comes after those that it reads.
    pub fn parts(self) -> Vec<Part<'a>> {
        self.0.decisions().map(|(_, node, decision)| self.part(node, decision)).collect()
    }

    fn part(self, node: &'a Node, decision: &'a Decision) -> Part<'a> {
        let root = |name| match decision.source(name) {
            Some(source) => self.0.name_of(source).to_owned(),
            None => format!("{}{ITEM}", node.id),
        };
        let list = decision.for_each.iter().map(|each| each.path.steps[0].name.as_str());
        let tested = decision.only_if.iter().flat_map(|only_if| only_if.facts.names());
        let roots = decision.table.facts.names().chain(list).chain(tested).map(|name| (name, root(name))).collect();
        let is_alone = self.0.lone_table().is_some();
        Part {
            table: &decision.table,
            name: &node.id,
            field: if is_alone { OUTPUTS.to_owned() } else { node.id.clone() },
            roots,
            decision: (!is_alone).then_some(decision),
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
        let expr = self.0.lone_table().map_or_else(|| expr.clone(), |table| table.without_columns(expr));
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
