//! From a plan to files.

mod compile;
mod faults;
mod library;
pub mod schema;
mod table;

use std::collections::BTreeSet;

use super::feel::Var;
use super::model::{Model, Table};
use super::names;
use super::plan::Plan;
use super::types::{Kind, Type};
use crate::yaml;

pub use compile::decisions_that_need_null;
pub use faults::Faults;

pub const WORKFLOW: &str = "workflow.yaml";
const LIBRARY: &str = "functions.lib.yaml";
/// DMN models have none.
const VERSION: &str = "1";

/// Some nodes, with every fact and node that they need.
pub type Part = BTreeSet<Var>;

/// The names of a plan's files and nodes.
pub struct Layout<'a> {
    model: &'a Model,
    pub plan: &'a Plan,
    pub name: String,
    pub ids: Vec<String>,
    /// For each fact, the name of its schema.
    schemas: Vec<String>,
    /// For each node, the facts and nodes that it reads.
    inputs: Vec<BTreeSet<Var>>,
    /// The name of every field of any structure.
    fields: BTreeSet<String>,
}

impl<'a> Layout<'a> {
    pub fn new(model: &'a Model, plan: &'a Plan) -> Self {
        let inputs: Vec<_> = (0..plan.nodes.len()).map(|node| plan.inputs(node)).collect();
        let facts = || plan.facts.iter().map(|fact| &fact.name);
        let mut fields = model.fields.clone();
        fields.insert(Table::VALUE.to_owned());
        plan.facts.iter().for_each(|fact| add_fields(&fact.ty, &mut fields));
        Self {
            model,
            plan,
            name: names::snake(&model.name),
            ids: distinct(plan.nodes.iter().map(|node| &node.title), facts().cloned().collect()),
            schemas: distinct(facts(), BTreeSet::new()),
            inputs,
            fields,
        }
    }

    pub fn name(&self, var: &Var) -> &str {
        match var {
            Var::Fact(fact) => &self.plan.facts[*fact].name,
            Var::Node(node) => &self.ids[*node],
            _ => "",
        }
    }

    pub fn part(&self, nodes: impl IntoIterator<Item = usize>) -> Part {
        let mut part: Part = nodes.into_iter().map(Var::Node).collect();
        for (node, inputs) in self.inputs.iter().enumerate().rev() {
            if part.contains(&Var::Node(node)) {
                part.extend(inputs.iter().cloned());
            }
        }
        part
    }

    pub fn whole(&self) -> Part {
        self.part(0..self.plan.in_workflow)
    }

    /// With the nodes that only tests run.
    fn everything(&self) -> Part {
        self.part(0..self.ids.len())
    }

    fn table_path(&self, node: usize) -> String {
        let folder = if node < self.plan.in_workflow { "tables" } else { "tests" };
        format!("{folder}/{}.dmn.yaml", self.ids[node])
    }

    fn schema_path(&self, fact: usize) -> String {
        format!("schemas/{}.json", self.schemas[fact])
    }

    /// `root` leads from the workflow's file to the top folder.
    pub fn workflow(&self, name: &str, part: &Part, root: &str) -> String {
        let (mut facts, mut nodes) = (String::new(), String::new());
        for var in part {
            let name = yaml::text(self.name(var));
            match *var {
                Var::Fact(fact) => facts += &format!("  {name}: {{schema: {root}{}}}\n", self.schema_path(fact)),
                Var::Node(node) => {
                    let inputs = yaml::list(self.inputs[node].iter().map(|input| yaml::text(self.name(input))));
                    nodes += &format!(
                        "  - id: {name}\n    decision: {root}{}\n    inputs: {inputs}\n",
                        self.table_path(node)
                    );
                }
                _ => {}
            }
        }
        let facts = if facts.is_empty() { facts } else { format!("input_data:\n{facts}") };
        format!("name: {}\nversion: \"{VERSION}\"\n{facts}nodes:\n{nodes}", yaml::text(name))
    }
}

pub fn facts(part: &Part) -> impl Iterator<Item = usize> {
    part.iter().filter_map(|var| if let Var::Fact(fact) = var { Some(*fact) } else { None })
}

fn distinct<'a>(titles: impl Iterator<Item = &'a String>, mut taken: BTreeSet<String>) -> Vec<String> {
    let name = |title: &String| {
        let name = names::unique(&names::snake(title), |name| taken.contains(name));
        taken.insert(name.clone());
        name
    };
    titles.map(name).collect()
}

fn add_fields(ty: &Type, names: &mut BTreeSet<String>) {
    match &ty.kind {
        Kind::List(item) => add_fields(item, names),
        Kind::Object(fields) => fields.iter().for_each(|(name, ty)| {
            names.insert(name.clone());
            add_fields(ty, names);
        }),
        _ => {}
    }
}
