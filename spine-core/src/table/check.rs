//! From a table's document to its checked model.

use std::collections::HashSet;
use std::sync::Arc;

use super::cells::{self, CellReader};
use super::declared::{Declared, Domain, Expression};
use super::rules::Written;
use super::{Column, HitPolicy, Provenance, Table, columns, inferred, keys, outputs};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document::{Keys, Node, report_duplicates};
use crate::feel::check::Context;
use crate::feel::expr::Type;
use crate::feel::infer::{self, Use};
use crate::feel::syntax::Name;
use crate::schema::SchemaFile;
use crate::shape::{Field, Object, Shape};
use crate::{invariant, limits, text};

/// Finds schema files, on disk or in a snapshot.
pub trait Schemas {
    /// `path` is relative to the file that holds `at`. A failure has been reported.
    fn schema(&mut self, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Arc<SchemaFile>>;
}

/// Checks a table against the facts that reach it in a workflow, or else against its own.
///
/// If only its rules have faults, the result is a skeleton.
pub fn check(
    document: &Node,
    given: Option<&Object>,
    schemas: &mut dyn Schemas,
    report: &mut Diagnostics,
) -> Option<Table> {
    let before = report.count();
    let top = document.keys("the table", keys::TABLE, report)?;
    let (id, version) = (top.required_text("id", report), top.required_text("version", report));
    let hit_policy = top.get("hit_policy").map_or(Some(HitPolicy::Unique), |node| report.keep(hit_policy(node)));
    let allow = top
        .get("allow")
        .map(Node::one_or_many)
        .unwrap_or_default()
        .iter()
        .filter_map(|node| report.keep(lint(node)))
        .collect();
    let (name, source) = (top.text("name", report), top.text("source", report));
    let total = top.flag("total", report).then(|| top.span("total"));

    top.require("outputs", report);
    let mut inputs = declarations(&top, "inputs", keys::INPUT, schemas, report)?;
    let mut outputs = declarations(&top, "outputs", keys::OUTPUT, schemas, report)?;
    let written = Written::read(&top, &inputs, &outputs, report);
    let own = top.get("input_data").filter(|_| given.is_none()).map(|_| input_data(&top, schemas, report));
    let facts = match own {
        Some(None) => None,
        own => Some(facts(given.or(own.flatten().as_ref()), &inputs, &outputs, &written, report)),
    };
    let null_fails = top.get("on_null").is_some_and(|node| report.keep(on_null(node)).is_some());
    let context = facts.as_ref().map(|facts| Context { facts, columns: &[], null_fails });
    let hit_policy = hit_policy.unwrap_or(HitPolicy::Unique);

    let columns = columns::check(&mut inputs, context, report);
    let (for_outputs, for_cells) = (columns::named(&columns, true), columns::named(&columns, false));
    let with = |columns| context.zip(columns).map(|(context, columns)| Context { columns, ..context });
    let formulas = written.formulas(&mut outputs, with(for_outputs.as_deref()), hit_policy.is_ranked(), report);
    let mut readers: Vec<_> =
        inputs.iter().zip(&columns).map(|(input, column)| CellReader::new(input, column.as_ref())).collect();
    let (rules, hidden) = written.rules(&mut readers, with(for_cells.as_deref()), &outputs, &formulas, report);
    let cells: Vec<_> =
        readers.into_iter().map(|reader| reader.map(|reader| reader.cells).unwrap_or_default()).collect();
    let default = written.default(&outputs, &formulas, report);
    let provenance = Provenance::read(&top, report, || {
        super::provenance::logic(hit_policy, &inputs, &outputs, &written, top.get("invariants"))
    });

    let outputs = outputs.iter().map(outputs::declared).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?;
    let verdict = report.keep(outputs::of_verdict(hit_policy, &outputs, rules.len(), default.is_some()))?;
    let is_skeleton = report.count() > before;
    let columns = columns
        .into_iter()
        .zip(cells)
        .map(|(column, cells)| Some(Column { cells, ..column? }))
        .chain(hidden.into_iter().map(Some));
    let mut table = Table {
        id: id?,
        name,
        version: version.unwrap_or_default(),
        source,
        hit_policy,
        columns: columns.collect::<Option<_>>()?,
        facts: Arc::new(facts?),
        outputs,
        verdict,
        rules: if is_skeleton { Vec::new() } else { rules },
        default: default.filter(|_| !is_skeleton),
        invariants: Vec::new(),
        allow,
        total,
        provenance,
        id_span: top.get("id")?.span,
        rules_span: top.span("rules"),
        is_skeleton,
    };
    table.invariants = invariant::read(&top, || invariant::Names::of_table(&table), report);
    Some(table)
}

fn on_null(node: &Node) -> Result<(), Diagnostic> {
    if node.text()?.eq_ignore_ascii_case("error") {
        Ok(())
    } else {
        Err(node.expected("`error`", "write `on_null: error`, or remove the key"))
    }
}

/// The `input_data` of a table or a workflow.
pub fn input_data(top: &Keys<'_>, schemas: &mut dyn Schemas, report: &mut Diagnostics) -> Option<Object> {
    let mut fact = |name: &str, node: &Node, report: &mut Diagnostics| {
        let path = node.keys("a fact", &["schema"], report)?.require("schema", report)?;
        let file = schemas.schema(report.keep(path.text())?, path, report)?;
        Some(Field::new(name, Shape::checked(file)))
    };
    let fields: Vec<_> =
        top.entries("input_data", report).iter().map(|entry| fact(&entry.key, &entry.value, report)).collect();
    Some(Object::new("input", fields.into_iter().collect::<Option<_>>()?))
}

fn hit_policy(node: &Node) -> Result<HitPolicy, Diagnostic> {
    let name = node.text()?;
    HitPolicy::named(name).ok_or_else(|| {
        let help = text::suggest(name, HitPolicy::ALL.map(HitPolicy::name));
        Diagnostic::new(Code::Unsupported, node.span, format!("Spine has no hit policy `{name}`"), help)
    })
}

fn lint(node: &Node) -> Result<Code, Diagnostic> {
    Code::lint(node.text()?).map_err(|why| {
        Diagnostic::new(Code::InvalidValue, node.span, why, "allow only `gap`, `overlap`, `dead-rule` or `unproven`")
    })
}

fn declarations<'a>(
    top: &Keys<'a>,
    key: &str,
    known: &[&str],
    schemas: &mut dyn Schemas,
    report: &mut Diagnostics,
) -> Option<Vec<Declared<'a>>> {
    let nodes = top.get(key).map_or(Some(&[][..]), |node| report.keep(node.items()))?;
    if nodes.len() > limits::COLUMNS {
        report.add(
            Code::Limit,
            top.span(key),
            format!("a table has at most {} {key}", limits::COLUMNS),
            "split it into several tables",
        );
        return None;
    }
    if nodes.is_empty() && key == "outputs" && top.get(key).is_some() {
        report.add(
            Code::InvalidValue,
            top.span(key),
            "the table has no outputs",
            "add one, such as `- {name: fee, type: number}`",
        );
    }
    let what = if key == "inputs" { "an input" } else { "an output" };
    let declared: Vec<_> = nodes.iter().filter_map(|node| Declared::read(node, what, known, schemas, report)).collect();
    report_duplicates("name", declared.iter().map(|one| (one.name.as_str(), one.name_node.span)), report);
    Some(declared)
}

/// The declared facts that the table reads or, if none are declared, those that it implies.
fn facts(
    declared: Option<&Object>,
    inputs: &[Declared<'_>],
    outputs: &[Declared<'_>],
    written: &Written<'_>,
    report: &mut Diagnostics,
) -> Object {
    let ty = |one: &Declared<'_>| one.domain().map_or(Type::Other, Domain::ty);
    let operands = cell_operands(declared, inputs, written);
    let of_inputs = inputs.iter().filter_map(|input| Some((input.expression.as_ref()?, ty(input), false)));
    let of_outputs = written.expressions().map(|(output, expression)| (expression, ty(&outputs[output]), true));
    let of_cells = operands.iter().map(|(expression, ty)| (expression, ty.clone(), true));
    let (expressions, uses): (Vec<_>, Vec<_>) = of_inputs
        .chain(of_cells)
        .chain(of_outputs)
        .map(|(expression, ty, sees_columns)| (expression, Use { ast: &expression.ast, ty, sees_columns }))
        .unzip();
    let read = infer::facts(&uses, &inputs.iter().map(|input| (input.name.as_str(), ty(input))).collect::<Vec<_>>());
    let Some(declared) = declared else { return inferred::object(&read, &expressions, inputs, report) };
    let roots = || read.iter().map(|fact| fact.names[0].text.as_str());
    // An unknown name is reported later, and the fact that it nearly matches is kept for the suggestion.
    let keeps = |field: &&Field| {
        roots().any(|root| {
            root == field.name
                || text::nearest(root, [field.name.as_str()]).is_some() && declared.position(root).is_none()
        })
    };
    Object::new("input", declared.fields.iter().filter(keeps).cloned().collect())
}

/// What the cells read. A name that may be only a word is left out, unless it is a declared fact.
fn cell_operands<'a>(
    declared: Option<&Object>,
    inputs: &[Declared<'_>],
    written: &Written<'a>,
) -> Vec<(Expression<'a>, Type)> {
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
            if names_new_facts || ast.paths().iter().any(is_declared) {
                operands.push((Expression { node, text: "", ast }, ty));
            }
        }
    }
    operands
}
