//! From a workflow's document, and the files that it names, to its checked model.

use std::sync::Arc;

use super::declared::{Declared, Input};
use super::extends::Layers;
use super::only_if::Reach;
use super::snapshot::Recorder;
use super::{
    AgentPath, Decision, Edge, ForEach, Human, Node, Policy, Role, Source, Wiring, edge, human, keys, lifecycle, order,
    results, review, reviewed,
};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::{self, report_duplicates};
use crate::domain::Set;
use crate::feel::check::Ambiguity;
use crate::feel::parse;
use crate::feel::path::Path;
use crate::feel::syntax::Syntax;
use crate::files::{FileKind, Files};
use crate::library::{AsOf, Dated, Day, Definitions, Shelf};
use crate::provenance::Provenance;
use crate::shape::{Field, Form, Object};
use crate::table::{self, Expression, Setting, Table, Then};
use crate::value::Value;
use crate::{digest, invariant, limits, text, zone};

/// What the nodes of one workflow are checked with.
struct Shared<'a> {
    files: Recorder<'a>,
    shelf: Shelf,
    /// Those of the workflow's own `uses`, with no date.
    definitions: Definitions,
    /// The workflow's date, over its facts.
    day: Option<Day>,
    /// Where each fact is declared.
    facts: Vec<(&'a str, Span)>,
    is_reviewed: bool,
}

/// If there are faults, the result has the nodes that could be typed, and no snapshot.
pub fn check(document: &document::Node, files: &mut dyn Files, report: &mut Diagnostics) -> Option<Policy> {
    let (workflow, zones) = zone::gather(files.zones(), || read(document, files, report));
    let mut workflow = workflow?;
    workflow.provenance.logic_sha256.iter_mut().for_each(|digest| zones.bind(digest));
    Some(Policy { zones, ..workflow })
}

fn read(document: &document::Node, files: &mut dyn Files, report: &mut Diagnostics) -> Option<Policy> {
    let before = report.count();
    let (mut files, mut shelf) = (Recorder::new(files, document), Shelf::default());
    let layers = Layers::read(document, &mut shelf, &mut files, report)?;
    let top = layers.merged.keys("the workflow", keys::WORKFLOW, report)?;
    let (name, version, source) =
        (top.required_text("name", report), top.required_text("version", report), top.text("source", report));
    let facts = table::input_data(&top, &mut files, report);
    let uses = top.get("uses").map(document::Node::one_or_many).unwrap_or_default();
    let definitions = shelf.definitions(uses, &mut files, report);
    let as_of = AsOf::read(&top, report);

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
    let fact_names = table::fact_places(&top);
    let node_names = declared.iter().map(|node| (node.id.as_str(), node.span));
    let names: Vec<_> = fact_names.iter().copied().chain(node_names).collect();
    report_duplicates("name", names.iter().copied(), report);
    if declared.len() == count {
        unknown_inputs(&declared, &names.iter().map(|(name, _)| *name).collect::<Vec<_>>(), report);
        if declared.iter().all(|node| node.is_edge) {
            report.add(Code::MissingKey, top.span("nodes"), "no node gives a verdict", "add a node with a `decision`");
        }
    }

    let order = order::of(&declared, report);
    let (name, name_span, facts, definitions) = (name?, top.get("name")?.span, Arc::new(facts?), definitions?);
    for (place, &(name, span)) in names.iter().enumerate() {
        let what = if place < fact_names.len() { "a fact" } else { "a node" };
        let meanings = definitions.constant(name).map(|constant| [(what, span), ("a constant", constant.span)]);
        report.0.extend(meanings.map(|meanings| Ambiguity { name: name.to_owned(), meanings }.declared()));
    }
    let day = match top.get(AsOf::NAME) {
        Some(_) => Some(Day::Computed(report.keep(as_of?.check(&facts, &definitions))?.into())),
        None => None,
    };
    let day = files.as_of().map(Day::Fixed).or(day);
    let workflow = Policy::new(name, name_span, files.language(), facts);
    let mut workflow = Policy { span: document.span, version: version.unwrap_or_default(), source, ..workflow };
    let is_reviewed = top.get("provenance").is_some();
    let mut shared = Shared { files, shelf, definitions, day, facts: fact_names, is_reviewed };

    for node in order.into_iter().map(|place| &declared[place]) {
        let role = match &node.reviews {
            Some(reviewed) => review::edge(&node.keys, reviewed, &workflow, report).map(Box::new).map(Role::Edge),
            None if node.is_edge => edge(node, &workflow, &mut shared, report).map(Box::new).map(Role::Edge),
            None => decision(node, &workflow, &mut shared, report).map(|decision| Role::Table(Box::new(decision))),
        };
        workflow.nodes.extend(role.map(|role| Node {
            id: node.id.clone(),
            span: node.span,
            source: node.keys.text("source", report),
            role,
        }));
    }
    workflow.nodes.iter_mut().flat_map(agents).for_each(|agent| layers.rebase(agent));
    let Shared { files, shelf, definitions, day, .. } = shared;
    if let Some(block) = top.get("lifecycle") {
        let ids: Vec<_> = declared.iter().map(|node| node.id.as_str()).collect();
        workflow.lifecycle = lifecycle::read(block, &workflow, &ids, &definitions, report);
    }
    if workflow.nodes.len() == count {
        shelf.check_replacements(report);
        workflow.results = top.get("results").map(|written| results::read(written, &workflow, report));
        let (written, dated) = (top.items("invariants", report), definitions.on(day.as_ref()));
        workflow.invariants = invariant::read(written, &dated, || invariant::Names::of_workflow(&workflow), report);

        let conditions = declared.iter().filter_map(|node| Expression::parse(node.keys.get("only_if")?).ok());
        let asts: Vec<_> = conditions.map(|condition| condition.ast).chain(invariant::conditions(written)).collect();
        (workflow.constants, workflow.functions) = definitions.read_in(&asts);
        workflow.dated = Dated::of(definitions.dated_in(&asts), day);
        workflow.provenance =
            Provenance::read(&top, report, || reviewed::logic(&workflow, &layers, &shelf, &definitions));
        workflow.libraries = definitions.libraries;
        workflow.changes_reviewed = reviewed::change(&workflow, &layers, &shelf);
    }
    if report.count() == before {
        review::report_unread(&workflow, report);
    }
    if report.count() == before && workflow.nodes.len() == count {
        workflow.snapshot = files.snapshot("workflow", &layers.written, &zone::named_so_far());
        workflow.snapshot_sha256 = digest::sha256(&workflow.snapshot);
    }
    Some(workflow)
}

fn agents(node: &mut Node) -> Vec<&mut AgentPath> {
    match &mut node.role {
        Role::Edge(edge) => {
            let Edge { agent, work_unit, .. } = &mut **edge;
            [agent].into_iter().chain(work_unit.iter_mut().flat_map(|unit| &mut unit.reviewers)).collect()
        }
        Role::Table(decision) => {
            decision.human.iter_mut().flat_map(|human| &mut human.draft).map(|draft| &mut draft.agent).collect()
        }
    }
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

fn edge(node: &Declared<'_>, workflow: &Policy, shared: &mut Shared<'_>, report: &mut Diagnostics) -> Option<Edge> {
    let edge = edge::read(node, &workflow.facts, &mut shared.files, report);
    let Some(written) = node.keys.even_if_empty("only_if") else { return edge };
    let facts: Vec<_> = workflow.facts.names().map(str::to_owned).zip((0..).map(Source::Fact)).collect();
    let only_if =
        Reach::new(workflow, &facts, shared.day.as_ref()).condition(written, &shared.facts, &shared.definitions);
    let only_if = report.keep(only_if.map_err(|fault| match fault.code {
        Code::UnknownName => fault.note("every agent is called before any table runs, so this can read only facts"),
        _ => fault,
    }))?;
    Some(Edge { only_if: Some(Arc::new(only_if)), ..edge? })
}

fn decision(
    node: &Declared<'_>,
    workflow: &Policy,
    shared: &mut Shared<'_>,
    report: &mut Diagnostics,
) -> Option<Decision> {
    let path = node.keys.require("decision", report)?;
    let document = shared.files.file(FileKind::Table, report.keep(path.text())?, path, report)?;
    // An input that is not there has been reported, as unknown or for a fault of its own.
    let resolved = |input: &Input<'_>| Some((input.name.to_owned(), workflow.source_named(input.target)?));
    let inputs: Vec<_> = node.inputs.iter().map(resolved).collect::<Option<_>>()?;
    let mut places: Vec<_> = node.inputs.iter().map(|input| (input.name, input.span)).collect();
    let given_here = (node.keys.span("inputs"), format!("the node `{}` gives the table these inputs", node.id));
    let reach = Reach::new(workflow, &inputs, shared.day.as_ref());
    let only_if =
        node.keys.even_if_empty("only_if").map(|written| reach.condition(written, &places, &shared.definitions));
    let only_if = report.keep(only_if.transpose().map_err(|fault| match fault.code {
        Code::UnknownName => fault.related(given_here.0, "it can read only these inputs: add what it needs"),
        _ => fault,
    }))?;
    let mut scope = workflow.inputs_of(&inputs);
    let for_each = match node.keys.get("for_each") {
        Some(clause) => Some(report.keep(for_each(clause, &scope, |name| {
            inputs.iter().any(|input| input.0 == name && workflow.is_edge(input.1))
        }))?),
        None => None,
    };
    scope.fields.extend(for_each.as_ref().map(|each| Field::new(&each.name, each.list.item.clone())));

    places.extend(for_each.as_ref().map(|each| (each.name.as_str(), node.keys.span("for_each"))));

    let before = report.count();
    let of_date = workflow.inputs_of(&reach.of_date);
    let setting = Setting {
        facts: &scope,
        places,
        day: reach.day.as_ref().map(|day| (day, &of_date)),
        present: &only_if.as_ref().map(|only_if| reach.present(only_if)).unwrap_or_default(),
        is_reviewed: shared.is_reviewed,
    };
    let table = table::check_in(&document, Some(&setting), &mut shared.shelf, &mut shared.files, report);
    let is_about_inputs = |fault: &&mut Diagnostic| {
        matches!(fault.code, Code::UnknownName | Code::TypeMismatch) && fault.span.file == document.span.file
    };
    report.0[before..].iter_mut().filter(is_about_inputs).for_each(|fault| fault.related.push(given_here.clone()));
    let mut table = table?;
    if let Some(each) = &for_each {
        table.plan(Some(&each.name));
    }
    let table = Arc::new(table);
    shared.files.table(path, &document, &table);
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
    let human = human::read(&node.keys, &table, &shared.definitions, report);
    let all = reach.all();
    let wiring = Wiring::new(&table, &all, for_each.as_ref(), only_if.as_ref());
    let (for_date, outputs) = (all[inputs.len()..].to_vec(), Arc::new(reaching(&table, human.as_ref())));
    Some(Decision { outputs, table, inputs, for_date, only_if: only_if.map(Arc::new), for_each, human, wiring })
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
