//! From a workflow's document, and the files that it names, to its checked model.

use std::sync::Arc;

use super::declared::{Declared, Input};
use super::snapshot::Recorder;
use super::{
    Decision, ForEach, Human, Node, Policy, Role, Wiring, edge, human, keys, lifecycle, order, results, review,
};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document::{self, report_duplicates};
use crate::domain::Set;
use crate::feel::parse;
use crate::feel::path::Path;
use crate::feel::syntax::Syntax;
use crate::shape::{Field, Form, Object};
use crate::table::{self, Schemas, Table, Then};
use crate::value::Value;
use crate::{digest, invariant, limits, text};

/// Finds the files that a workflow names, on disk or in a snapshot.
pub trait Files: Schemas {
    /// `path` is relative to the file that holds `at`. A failure has been reported.
    fn file(&mut self, path: &str, at: &document::Node, report: &mut Diagnostics) -> Option<document::Node>;
}

/// If there are faults, the result has the nodes that could be typed, and no snapshot.
pub fn check(document: &document::Node, files: &mut dyn Files, report: &mut Diagnostics) -> Option<Policy> {
    let before = report.count();
    let files = &mut Recorder::new(files, document);
    let top = document.keys("the workflow", keys::WORKFLOW, report)?;
    let (name, version, source) =
        (top.required_text("name", report), top.required_text("version", report), top.text("source", report));
    let facts = table::input_data(&top, files, report);

    let written = top.require("nodes", report).and_then(|nodes| report.keep(nodes.items()))?;
    if written.len() > limits::NODES {
        report.add(
            Code::Limit,
            top.span("nodes"),
            format!("a workflow has at most {} nodes", limits::NODES),
            "split it into several workflows",
        );
        return None;
    }
    let mut declared: Vec<Declared<'_>> = written.iter().filter_map(|node| Declared::read(node, report)).collect();
    let reviews: Vec<_> = declared.iter().filter_map(|node| review::declared(node, report)).collect();
    let count =
        written.len() + declared.iter().filter(|node| node.is_edge && node.keys.get("work_unit").is_some()).count();
    declared.extend(reviews);
    let fact_names =
        top.entries("input_data", &mut Diagnostics::default()).iter().map(|entry| (&*entry.key, entry.key_span));
    let names: Vec<_> = fact_names.chain(declared.iter().map(|node| (node.id.as_str(), node.span))).collect();
    report_duplicates("name", names.iter().copied(), report);
    if declared.len() == count {
        unknown_inputs(&declared, &names.iter().map(|(name, _)| *name).collect::<Vec<_>>(), report);
        if declared.iter().all(|node| node.is_edge) {
            report.add(Code::MissingKey, top.span("nodes"), "no node gives a verdict", "add a node with a `decision`");
        }
    }

    let order = order::of(&declared, report);
    let (name, name_span, facts) = (name?, top.get("name")?.span, Arc::new(facts?));
    let (snapshot, snapshot_sha256) = Default::default();
    let mut workflow = Policy {
        name,
        name_span,
        version: version.unwrap_or_default(),
        source,
        language: files.language(),
        facts,
        nodes: Vec::new(),
        lifecycle: Default::default(),
        invariants: Vec::new(),
        snapshot,
        snapshot_sha256,
        results: None,
        is_lone_table: false,
    };
    for node in order.into_iter().map(|place| &declared[place]) {
        let role = match &node.reviews {
            Some(reviewed) => review::edge(&node.keys, reviewed, &workflow, report).map(Role::Edge),
            None if node.is_edge => edge::read(node, &workflow.facts, files, report).map(Role::Edge),
            None => decision(node, &workflow, files, report).map(|decision| Role::Table(Box::new(decision))),
        };
        workflow.nodes.extend(role.map(|role| Node {
            id: node.id.clone(),
            span: node.span,
            source: node.keys.text("source", report),
            role,
        }));
    }
    if let Some(block) = top.get("lifecycle") {
        let ids: Vec<_> = declared.iter().map(|node| node.id.as_str()).collect();
        workflow.lifecycle = lifecycle::read(block, &workflow, &ids, report);
    }
    if workflow.nodes.len() == count {
        workflow.results = top.get("results").map(|written| results::read(written, &workflow, report));
        workflow.invariants =
            invariant::read(&top, workflow.language, || invariant::Names::of_workflow(&workflow), report);
    }
    if report.count() == before {
        review::report_unread(&workflow, report);
    }
    if report.count() == before && workflow.nodes.len() == count {
        workflow.snapshot = files.snapshot(document);
        workflow.snapshot_sha256 = digest::sha256(&workflow.snapshot);
    }
    Some(workflow)
}

fn unknown_inputs(nodes: &[Declared<'_>], names: &[&str], report: &mut Diagnostics) {
    for input in nodes.iter().flat_map(|node| &node.inputs).filter(|input| !names.contains(&input.target)) {
        report.add(
            Code::UnknownName,
            input.span,
            format!("there is no fact or node `{}`", input.target),
            text::suggest(input.target, names.iter().copied()),
        );
    }
}

fn decision(
    node: &Declared<'_>,
    workflow: &Policy,
    files: &mut Recorder<'_>,
    report: &mut Diagnostics,
) -> Option<Decision> {
    let path = node.keys.require("decision", report)?;
    let document = files.file(report.keep(path.text())?, path, report)?;
    // An input that is not there has been reported, as unknown or for a fault of its own.
    let resolved = |input: &Input<'_>| Some((input.name.to_owned(), workflow.source_named(input.target)?));
    let inputs: Vec<_> = node.inputs.iter().map(resolved).collect::<Option<_>>()?;
    let mut scope = workflow.inputs_of(&inputs);
    let for_each = match node.keys.get("for_each") {
        Some(clause) => Some(report.keep(for_each(clause, &scope, |name| {
            inputs.iter().any(|input| input.0 == name && workflow.is_edge(input.1))
        }))?),
        None => None,
    };
    scope.fields.extend(for_each.as_ref().map(|each| Field::new(&each.name, each.list.item.clone())));

    let before = report.count();
    let table = table::check(&document, Some(&scope), files, report);
    for diagnostic in report.0[before..]
        .iter_mut()
        .filter(|diagnostic| matches!(diagnostic.code, Code::UnknownName | Code::TypeMismatch))
    {
        diagnostic
            .related
            .push((node.keys.span("inputs"), format!("the node `{}` gives the table these inputs", node.id)));
    }
    let mut table = table?;
    if let Some(each) = &for_each {
        table.plan(Some(&each.name));
    }
    let table = Arc::new(table);
    files.table(path, &document, &table);
    if let Some(stated) = node
        .keys
        .get("hit_policy")
        .filter(|stated| stated.text().map(text::fold).ok() != Some(text::fold(table.hit_policy.name())))
    {
        let message =
            format!("the hit policy of `{}` is {}, and the node says otherwise", table.id, table.hit_policy.name());
        report.add(Code::InvalidValue, stated.span, message, "make them agree, or remove this key");
    }
    if for_each.is_some() && table.hit_policy.is_listing() {
        let message =
            format!("a {} table gives a list, so `for_each` would give a list of lists", table.hit_policy.name());
        report.add(
            Code::Unsupported,
            node.keys.span("for_each"),
            message,
            "give each item one result, with a policy such as FIRST or COLLECT SUM",
        );
    }
    let human = human::read(&node.keys, &table, report);
    let wiring = Wiring::new(&table, &inputs, for_each.as_ref());
    Some(Decision { outputs: Arc::new(reaching(&table, human.as_ref())), table, inputs, for_each, human, wiring })
}

fn for_each(clause: &document::Node, inputs: &Object, is_edge: impl Fn(&str) -> bool) -> Result<ForEach, Diagnostic> {
    let [entry] = clause.entries()? else {
        return Err(clause.expected("one name and a list", "write `for_each: {item: order.items}`"));
    };
    let (name, node) = (entry.key.to_string(), &entry.value);
    if inputs.position(&name).is_some() {
        return Err(Diagnostic::new(
            Code::Duplicate,
            entry.key_span,
            format!("`{name}` is one of the node's inputs already"),
            "give the item another name",
        ));
    }
    let not_a_list =
        || node.expected("the path of a list", "name a list in one of the node's inputs, such as `order.items`");
    let Syntax::Path(names) = parse::expression(node.text()?).map_err(|problem| problem.within(node))?.syntax else {
        return Err(not_a_list());
    };
    let path = Path::resolve(inputs, &names).map_err(|problem| problem.within(node))?;
    match path.leaf().shape.inner() {
        Form::List(_) if path.leaf().in_list => Err(not_a_list()),
        Form::List(list) if list.max.is_none() && is_edge(&path.steps[0].name) => {
            let message = format!("a model chooses how long `{}` is, and nothing limits it", path.text());
            Err(Diagnostic::new(
                Code::ModelVerdict,
                node.span,
                message,
                "give the list `maxItems` in the gate's schema",
            ))
        }
        Form::List(list) => Ok(ForEach { name, list: list.clone(), path }),
        _ => Err(not_a_list()),
    }
}

/// An output that declares `values`, or that a person can set, can be anything in its domain.
/// Any other can only be what the rules give.
fn reaching(table: &Table, human: Option<&Human>) -> Object {
    if table.hit_policy.aggregation().is_some() {
        return Object::of_outputs(table.verdict.iter().map(table::Output::field).collect());
    }
    let field = |(place, output): (usize, &table::Output)| {
        let mut field = output.field();
        let is_open =
            output.values.is_some() || table.is_skeleton || human.is_some_and(|human| human.may_override[place]);
        let (mut seen, mut literals, mut computed) =
            (std::collections::HashSet::new(), Vec::<Value>::new(), Vec::<&Set>::new());
        for then in table.results().map(|then| &then[place]) {
            match then {
                Then::Literal(value) => {
                    literals.extend(Some(value.clone()).filter(|value| !value.is_null() && seen.insert(value.clone())))
                }
                Then::Computed(formula) => computed.push(&formula.set),
            }
        }
        let Some((scalar, declared)) = output.shape.as_scalar() else { return field };
        let given = computed.into_iter().fold(declared.only(&literals), |all, set| all.union(set)).intersect(declared);
        if !is_open && !given.is_empty() && literals.len() <= MOST_LITERALS {
            field.shape.form = Form::Scalar(scalar.clone(), given);
        }
        field
    };
    Object::of_outputs(table.outputs.iter().enumerate().map(field).collect())
}

/// With more distinct values than this, an output counts as its whole domain.
const MOST_LITERALS: usize = 256;
