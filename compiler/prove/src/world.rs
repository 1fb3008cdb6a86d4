//! What a question is about: one policy or two versions of one, and the inputs that they share.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use spine_core::domain::Set;
use spine_core::feel::expr::{Expr, Type};
use spine_core::invariant::{Invariant, OUTPUTS, Term};
use spine_core::json;
use spine_core::policy::Policy;
use spine_core::shape::{Field, Form, List, Object, Scalar, Shape};
use spine_core::table::{Formula, Table};
use spine_core::value::Value;

use crate::diff::asserts_the_same;
use crate::example::{Draft, Example, Hints, Spot, usual};
use crate::grid::Grid;
use crate::lower::nodes_read;

pub struct World<'a> {
    pub versions: Vec<Version<'a>>,
    /// The facts of any version, and then the answers of their edge nodes. Each has the values of all versions.
    pub inputs: Vec<Field>,
    /// The nodes whose tables are the same in every version.
    pub same_tables: HashSet<String>,
    /// The outputs that people have already changed, by node. The others follow the recommendation.
    pub decided: Vec<(String, Vec<Option<Value>>)>,
    facts: Object,
    hints: OnceCell<Hints>,
}

pub struct Version<'a> {
    pub policy: &'a Policy,
    /// One for each node.
    grids: Vec<OnceCell<Rc<Grid>>>,
}

impl<'a> Version<'a> {
    pub fn grid(&self, place: usize) -> &Rc<Grid> {
        let table = || self.policy.nodes[place].decision().expect("only a table has a grid").table.clone();
        self.grids[place].get_or_init(|| Rc::new(Grid::new(table())))
    }
}

impl<'a> World<'a> {
    pub fn new(policies: &[&'a Policy]) -> Self {
        let edges = |policy: &Policy| -> Vec<Field> {
            policy.edges().map(|(node, _)| Field::new(&node.id, node.shape_if_run())).collect()
        };
        let merged = |all: Vec<Field>, more: Vec<Field>| merge_fields(&all, &more);
        let facts = policies.iter().map(|policy| policy.facts.fields.clone()).reduce(merged).unwrap_or_default();
        let edges = policies.iter().map(|policy| edges(policy)).reduce(merged).unwrap_or_default();
        let version = |&policy: &&'a Policy| Version { policy, grids: vec![OnceCell::new(); policy.nodes.len()] };
        Self {
            versions: policies.iter().map(version).collect(),
            inputs: [&facts[..], &edges].concat(),
            same_tables: HashSet::new(),
            decided: Vec::new(),
            facts: Object::new("input", facts),
            hints: OnceCell::new(),
        }
    }

    /// Of a table on its own, whose grid is known already.
    pub fn of_table(policy: &'a Policy, grid: &Rc<Grid>) -> Self {
        let world = Self::new(&[policy]);
        world.versions[0].grids[0].get_or_init(|| grid.clone());
        world
    }

    /// The first version.
    pub fn policy(&self) -> &'a Policy {
        self.versions[0].policy
    }

    /// In all the versions. The scan may have to try each.
    pub fn rules(&self) -> usize {
        self.versions.iter().flat_map(|version| version.policy.tables()).map(|table| table.rules.len()).sum()
    }

    pub fn fact(&self, name: &str) -> usize {
        self.facts.position(name).expect("the world has the facts of every version")
    }

    pub fn edge(&self, id: &str) -> usize {
        self.inputs.iter().rposition(|field| field.name == id).expect("the world has the edges of every version")
    }

    /// The place of a fact or an edge's answer.
    pub fn input(&self, name: &str) -> Option<usize> {
        self.inputs.iter().position(|field| field.name == name)
    }

    /// The first version in which a node has the table that it has in this one.
    pub fn first_with_table(&self, version: usize, node: &str) -> usize {
        if self.same_tables.contains(node) { 0 } else { version }
    }

    /// The strings to try at a spot, if any string at all will not do.
    pub fn spellings(&self, spot: &Spot) -> Option<Vec<Value>> {
        self.hints.get_or_init(|| Hints::of(self.versions.iter().map(|version| version.policy))).spellings(spot)
    }

    pub fn usual_draft(&self) -> Draft {
        let values = self.inputs.iter().map(|field| usual::value(&field.shape, &Spot::named(&field.name)));
        Draft { values: values.collect(), overrides: Vec::new() }
    }

    pub fn example(&self, draft: &Draft) -> Example {
        let (facts, answers) = draft.values.split_at(self.facts.fields.len());
        let answer =
            |(field, value): (&Field, &Value)| (field.name.clone(), json::written(|out| field.shape.write(value, out)));
        Example {
            facts: json::written(|out| self.facts.write(facts, out)),
            edges: self.inputs[facts.len()..].iter().zip(answers).map(answer).collect(),
            overrides: draft.overrides.clone(),
        }
    }
}

/// The first part of a value whose type is not that of the same part of another.
pub fn other_type(name: &str, ours: &Type, theirs: &Type) -> Option<String> {
    match (ours.split().0, theirs.split().0) {
        (Type::Context(fields), theirs @ Type::Context(_)) => {
            fields.iter().find_map(|(field, ty)| other_type(&format!("{name}.{field}"), ty, theirs.field(field)?))
        }
        (Type::List(ours), Type::List(theirs)) => other_type(name, ours, theirs),
        (ours, theirs) => ours.join(theirs).is_none().then(|| format!("`{name}` is no longer {ours}")),
    }
}

/// The policy's own: those of the table, if it stands alone.
pub fn invariants(policy: &Policy) -> &[Invariant] {
    policy.lone_table().map_or(&policy.invariants, |table| &table.invariants)
}

/// A term's expression over the policy's `scope`.
pub fn in_scope(policy: &Policy, term: &Term) -> Expr {
    policy.lone_table().map_or_else(|| term.expr.clone(), |table| table.without_columns(&term.expr))
}

/// The table nodes whose verdicts a term reads.
pub fn nodes_of(policy: &Policy, term: &Term) -> Vec<usize> {
    match policy.lone_table() {
        Some(_) => term.expr.paths().iter().filter(|path| path.steps[0].name == OUTPUTS).map(|_| 0).take(1).collect(),
        None => policy.nodes_read(term),
    }
}

/// Those of a table, each with the name of its column or output.
pub fn formulas(table: &Table) -> impl Iterator<Item = (&String, &Formula)> {
    let columns = table.columns.iter().map(|column| (&column.name, &column.formula));
    let outputs = table.results().flat_map(|then| table.outputs.iter().zip(then));
    columns.chain(outputs.filter_map(|(output, then)| Some((&output.name, then.formula()?))))
}

/// These table nodes and those that they depend on, in order.
pub fn at_or_below(policy: &Policy, nodes: &[usize]) -> Vec<usize> {
    let mut is_needed = vec![false; policy.nodes.len()];
    nodes.iter().for_each(|&place| is_needed[place] = true);
    let mut found = Vec::new();
    for (place, node) in policy.nodes.iter().enumerate().rev() {
        if let Some(decision) = node.decision().filter(|_| is_needed[place]) {
            nodes_read(decision).for_each(|below| is_needed[below] = true);
            found.push(place);
        }
    }
    found.reverse();
    found
}

/// The same in two versions if it is computed alike. `root` gives the name that each of its facts has in both.
pub fn meaning(expr: &Expr, root: &dyn Fn(&str) -> String) -> Expr {
    expr.replaced(&mut |part| {
        let path = part.as_path()?;
        let rest: Vec<&str> = path.names().skip(1).collect();
        let text = format!("{:?} {rest:?} {}", root(&path.steps[0].name), part.is_narrowed());
        Some(Expr::literal(Value::Opaque(text.into())))
    })
}

pub fn is_same_schema(old: &Shape, new: &Shape) -> bool {
    let is_same = |ours: &str, theirs: &str| ours == theirs || asserts_the_same(ours, theirs);
    matches!((&old.form, &new.form), (Form::Checked(ours), Form::Checked(theirs)) if is_same(&ours.text, &theirs.text))
}

fn merge_fields(old: &[Field], new: &[Field]) -> Vec<Field> {
    let merged = new.iter().map(|field| match old.iter().find(|old| old.name == field.name) {
        Some(old) => {
            Field { shape: merge(&old.shape, &field.shape), required: old.required || field.required, ..field.clone() }
        }
        None => field.clone(),
    });
    merged.chain(old.iter().filter(|old| new.iter().all(|new| new.name != old.name)).cloned()).collect()
}

/// A shape with the values of both. Where their kinds differ, it is the new one.
fn merge(old: &Shape, new: &Shape) -> Shape {
    let form = match (old.inner(), new.inner()) {
        _ if is_same_schema(old, new) => new.form.clone(),
        (Form::Scalar(ours, old), Form::Scalar(theirs, new))
            if Type::of_scalar(ours).join(&Type::of_scalar(theirs)).is_some() =>
        {
            let scalar = match (ours, theirs) {
                (_, Scalar::Enum(_)) if !old.is_subset(new) => Scalar::String,
                (_, Scalar::Integer) => ours.clone(),
                _ => theirs.clone(),
            };
            Form::Scalar(scalar, if old.is_subset(new) { new.clone() } else { Set::union(old, new) })
        }
        (Form::Object(old), Form::Object(new)) => Form::Object(Arc::new(Object {
            naming: new.naming.clone(),
            ..Object::new("", merge_fields(&old.fields, &new.fields))
        })),
        (Form::List(old), Form::List(new)) => Form::List(Arc::new(List {
            item: merge(&old.item, &new.item),
            min: old.min.min(new.min),
            max: old.max.zip(new.max).map(|(old, new)| old.max(new)),
            is_tuple: old.is_tuple && new.is_tuple,
        })),
        (_, form) => form.clone(),
    };
    let is_checked = matches!(form, Form::Checked(_));
    Shape { form, nullable: old.nullable || new.nullable || !is_checked && (old.may_be_null() || new.may_be_null()) }
}
