//! Which facts a table reads.

use std::collections::HashSet;

use super::declared::{Declared, Domain, Expression};
use super::names::Names;
use super::rules::Written;
use super::{cells, inferred};
use crate::diagnostic::Diagnostics;
use crate::feel::expr::Type;
use crate::feel::functions;
use crate::feel::infer::{self, Fact, Use};
use crate::feel::syntax::{Ast, Name};
use crate::library::AsOf;
use crate::shape::{Field, Object};
use crate::text;

/// Every expression of a table, apart from those in its invariants.
pub(super) struct Expressions<'a> {
    /// Each with the type that it must have, and whether it can read the inputs.
    all: Vec<(Expression<'a>, Type, bool)>,
    operands: Vec<(Expression<'a>, Type)>,
}

impl<'a> Expressions<'a> {
    pub fn of(declared: Option<&Object>, names: &Names<'a>, as_of: Option<&AsOf<'a>>) -> Self {
        let Names { columns: inputs, outputs, written, .. } = *names;
        let operands = cell_operands(declared, names);
        let of_inputs = inputs.iter().filter_map(|input| Some((input.expression.clone()?, ty(input), false)));
        let of_date = as_of.map(|as_of| (as_of.expression.clone(), Type::Date, false));
        let of_cells = operands.iter().map(|(expression, ty)| (expression.clone(), ty.clone(), true));
        let of_outputs = written.expressions().map(|(output, own)| (own.clone(), ty(&outputs[output]), true));
        Self { all: of_inputs.chain(of_date).chain(of_cells).chain(of_outputs).collect(), operands }
    }

    pub fn asts(&self) -> impl Iterator<Item = &Ast> {
        self.all.iter().map(|(expression, ..)| &expression.ast)
    }
}

fn ty(declared: &Declared<'_>) -> Type {
    declared.domain().map_or(Type::Other, Domain::ty)
}

/// The declared facts that the table reads or, if none are declared, those that it implies.
///
/// `watched` are the conditions of its invariants, which can name a declared fact and never imply one.
pub(super) fn read(
    declared: Option<&Object>,
    names: &Names<'_>,
    Expressions { all, operands }: &Expressions<'_>,
    watched: &[Ast],
    report: &mut Diagnostics,
) -> Object {
    let Names { columns: inputs, outputs, written, definitions, .. } = *names;
    let (steps, others): (Vec<_>, Vec<_>) = inputs.iter().partition(|input| input.is_step);
    let steps: Vec<_> =
        steps.iter().filter_map(|step| Some((step.name.as_str(), &step.expression.as_ref()?.ast))).collect();
    let expressions: Vec<_> = all.iter().map(|(expression, ..)| expression).collect();
    let uses: Vec<_> = all
        .iter()
        .map(|(own, ty, sees_columns)| Use { ast: &own.ast, ty: ty.clone(), sees_columns: *sees_columns })
        .collect();
    let columns: Vec<_> = others.iter().map(|input| (input.name.as_str(), ty(input))).collect();
    let read = infer::facts(&uses, &columns, &steps, definitions);
    let Some(declared) = declared else {
        let of_inputs = uses.iter().filter(|one| !one.sees_columns).count();
        let of_columns = || read.iter().filter(|fact| fact.first_use < of_inputs);
        // Without such a fact, the checker reads the property, or says that the name is an output's.
        let is_fact = |fact: &&Fact| {
            if is_property(fact, &read) {
                return false;
            }
            if of_columns().any(|known| known.names[0].text == fact.names[0].text) {
                return true;
            }
            !is_property_of_column(fact, inputs) && !means_an_output(fact, outputs, operands, written)
        };
        let read: Vec<Fact> = read.iter().filter(is_fact).cloned().collect();
        return inferred::object(&read, &expressions, inputs, report);
    };
    let watched: Vec<&Name> = watched.iter().flat_map(Ast::free_names).collect();
    let is_watched = |field: &Field| watched.iter().any(|name| name.text == field.name);
    let roots = || read.iter().map(|fact| fact.names[0].text.as_str());
    // An unknown name is reported later, and the fact that it nearly matches is kept for the suggestion.
    let keeps = |field: &&Field| {
        is_watched(field)
            || roots().any(|root| {
                root == field.name
                    || text::nearest(root, [field.name.as_str()]).is_some() && declared.position(root).is_none()
            })
    };
    Object::new("input", declared.fields.iter().filter(keeps).cloned().collect())
}

/// Whether it is a part of another fact that is a single value, as `stay.days` is of `stay`.
fn is_property(fact: &Fact, all: &[Fact]) -> bool {
    let Some((last, parent)) = fact.names.split_last() else { return false };
    let is_parent = |other: &Fact| other.names.iter().map(|name| &name.text).eq(parent.iter().map(|name| &name.text));
    functions::is_property(&last.text)
        && all.iter().any(|other| is_parent(other) && other.ty.as_ref().is_some_and(Type::is_scalar))
}

fn is_property_of_column(fact: &Fact, inputs: &[Declared<'_>]) -> bool {
    let [root, last] = &fact.names[..] else { return false };
    functions::is_property(&last.text) && inputs.iter().any(|input| input.name == root.text)
}

/// Whether it has an output's name in any spelling, and is read by a cell or by another output.
/// In that output's own expression, as in `price: price * 0.9`, the name can only be a fact.
fn means_an_output(
    fact: &Fact,
    outputs: &[Declared<'_>],
    operands: &[(Expression<'_>, Type)],
    written: &Written<'_>,
) -> bool {
    let starts_with = |path: &[Name], name: &str| {
        text::fold(&path[0].text) == text::fold(name) || name.split('.').eq(path.iter().map(|step| step.text.as_str()))
    };
    let Some(named) = outputs.iter().position(|output| starts_with(&fact.names, &output.name)) else { return false };
    let of_others = written.expressions().filter(|(output, _)| *output != named).map(|(_, expression)| expression);
    let mut readers = operands.iter().map(|(expression, _)| expression).chain(of_others);
    readers.any(|expression| expression.ast.paths().into_iter().any(|path| starts_with(path, &outputs[named].name)))
}

/// What the cells read. A name that may be only a word is left out, unless it is a declared fact or a constant.
fn cell_operands<'a>(declared: Option<&Object>, names: &Names<'a>) -> Vec<(Expression<'a>, Type)> {
    let Names { columns: inputs, written, definitions, .. } = *names;
    let (mut seen, mut operands) = (HashSet::new(), Vec::new());
    let cells = written
        .rules
        .iter()
        .flat_map(|rule| rule.cells.iter().enumerate())
        .filter_map(|(column, node)| Some((column, (*node)?)));
    for (column, node) in cells {
        let Ok(text) =
            super::cell_text(node, inputs[column].domain().is_some_and(|domain| domain.ty() == Type::String))
        else {
            continue;
        };
        if !text.contains(|c: char| c.is_alphabetic() || c == '?') || !seen.insert((column, text.clone())) {
            continue;
        }
        for (ast, ty, names_new_facts) in cells::operands(&text, &inputs[column]) {
            let is_declared = |path: &&[Name]| declared.is_some_and(|facts| facts.position(&path[0].text).is_some());
            if names_new_facts || ast.paths().iter().any(is_declared) || definitions.is_used_in(&ast) {
                operands.push((Expression { node, text: "", ast }, ty));
            }
        }
    }
    operands
}
