//! Differences around the rules: facts, schemas, outputs, nodes and the people in them.

use spine_core::feel::expr::{Expr, Type};
use spine_core::invariant::{Invariant, Term};
use spine_core::json::{self, Json, Kind};
use spine_core::schema::is_annotation;
use spine_core::shape::{Form, Shape};
use spine_core::table::Table;
use spine_core::text;
use spine_core::workflow::{Node, Role, Workflow};

use super::Diff;
use crate::analyse::network::Subject;

pub fn compare(old: Subject<'_>, new: Subject<'_>, diff: &mut Diff) {
    let (ours, theirs) = (old.facts(), new.facts());
    // A table takes whatever it reads. A workflow refuses a run that lacks a fact.
    let list = if matches!(new, Subject::Table(_)) { &mut diff.notes } else { &mut diff.differences };
    list.extend(added_and_removed("the fact", ours.names().collect(), theirs.names().collect()));
    let added = theirs.fields.iter().filter(|field| field.required && ours.position(&field.name).is_none());
    diff.notes.extend(added.map(|field| format!("a case without `{}` is now refused", field.name)));
    for (old, new) in ours.fields.iter().filter_map(|old| Some((old, &theirs.fields[theirs.position(&old.name)?]))) {
        if accepts(&old.shape) != accepts(&new.shape) {
            diff.differences.push(format!("the schema of `{}` accepts other values", old.name));
        }
    }
    match (old, new) {
        (Subject::Table(old), Subject::Table(new)) => tables(old, new, "", diff),
        (Subject::Workflow(old), Subject::Workflow(new)) => workflows(old, new, diff),
        _ => diff.differences.push("one is a table, and the other a workflow".to_owned()),
    }
}

fn added_and_removed(what: &str, old: Vec<&str>, new: Vec<&str>) -> Vec<String> {
    let only = |these: &[&str], those: &[&str], verb: &str| -> Vec<String> {
        these.iter().filter(|name| !those.contains(name)).map(|name| format!("{what} `{name}` is {verb}")).collect()
    };
    [only(&new, &old, "added"), only(&old, &new, "removed")].concat()
}

fn tables(old: &Table, new: &Table, place: &str, diff: &mut Diff) {
    let [ours, theirs] = [old, new].map(|table| table.verdict.iter().map(|output| output.name.as_str()).collect());
    diff.differences.extend(added_and_removed(&format!("{place}the output"), ours, theirs));
    let [ours, theirs] = [old, new]
        .map(|table| table.columns.iter().filter(|one| !one.is_hidden).map(|one| one.name.as_str()).collect());
    diff.notes.extend(added_and_removed(&format!("{place}the column"), ours, theirs));
    if enforced(Subject::Table(old), false) != enforced(Subject::Table(new), false) {
        diff.differences.push(format!("{place}other invariants are checked at run time"));
    }
}

/// The invariants that can stop a run or an override, without their names.
fn enforced(subject: Subject<'_>, has_person: bool) -> Vec<String> {
    let invariants = subject.invariants().iter();
    let enforced = invariants.filter(|one| one.is_checked_at_run_time || has_person && !one.expected().is_empty());
    // A column may keep its name and change its meaning. A fact means the same wherever it is declared.
    let meaning = |term: &Term| {
        subject.term(&term.expr).replaced(&mut |part| Some(Expr::literal(part.as_path()?.text().as_str().into())))
    };
    let spelt = |one: &Invariant| {
        let conditions: Vec<_> = one.conditions().map(|one| (meaning(&one.term), &one.cell.text)).collect();
        format!("{} {conditions:?}", one.given.len())
    };
    let mut all: Vec<String> = enforced.map(spelt).collect();
    all.sort();
    all
}

fn workflows(old: &Workflow, new: &Workflow, diff: &mut Diff) {
    let [ours, theirs] = [old, new].map(|workflow| workflow.nodes.iter().map(|node| node.id.as_str()).collect());
    diff.differences.extend(added_and_removed("the node", ours, theirs));
    for (ours, theirs) in old.nodes.iter().filter_map(|ours| Some((ours, &new.nodes[new.position(&ours.id)?]))) {
        let place = format!("at `{}`, ", ours.id);
        let (before, after) = (traits(old, ours), traits(new, theirs));
        let differing = before.iter().zip(&after).filter(|(before, after)| before != after);
        diff.differences.extend(differing.map(|((what, _), _)| format!("{place}{what} differs")));
        if let Some((ours, theirs)) = ours.decision().zip(theirs.decision()) {
            tables(&ours.table, &theirs.table, &place, diff);
        }
    }
    let has_person = new.nodes.iter().any(|node| node.human().is_some());
    if enforced(Subject::Workflow(old), has_person) != enforced(Subject::Workflow(new), has_person) {
        diff.differences.push("other invariants bind a run or an override".to_owned());
    }
}

/// What a node does besides its rules.
fn traits(workflow: &Workflow, node: &Node) -> Vec<(&'static str, String)> {
    let decision = match &node.role {
        Role::Edge(edge) => {
            let mut sees = edge.sees.clone();
            sees.sort();
            return vec![
                ("the kind of node", "edge".to_owned()),
                ("the gate", assertions(&edge.gate.text)),
                ("what the agent sees", sees.join("\n")),
                ("the review", format!("{:?}", edge.work_unit.as_ref().map(|unit| (&unit.terms, &unit.question)))),
            ];
        }
        Role::Table(decision) => decision,
    };
    let list = decision.for_each.as_ref().map(|each| {
        let root = decision.source(&each.path.steps[0].name).map(|source| workflow.name_of(source));
        root.into_iter().chain(each.path.names().skip(1)).collect::<Vec<_>>().join(".")
    });
    let (outputs, mut when, mut choices) = (&decision.table.outputs, Vec::new(), Vec::new());
    if let Some(human) = &decision.human {
        when.extend(
            human
                .when
                .iter()
                .map(|(output, cell)| format!("{}: {}", outputs[*output].name, cell.text))
                .chain([String::new()]),
        );
        for (output, _) in outputs.iter().zip(&human.may_override).filter(|(_, may)| **may) {
            let set = output.shape.as_scalar().map(|(_, set)| set);
            let mut values: Vec<String> =
                set.and_then(|set| set.members()).into_iter().flatten().map(|value| value.to_string()).collect();
            values.sort();
            let domain = if values.is_empty() {
                set.map(ToString::to_string).unwrap_or_default()
            } else {
                format!("{values:?}")
            };
            let schema = output.schema.as_ref().map(|(file, pointer)| (assertions(&file.text), pointer));
            let whole = set.is_none().then(|| (Type::of_shape(&output.shape).to_string(), accepts(&output.shape)));
            choices.push(format!("{} {domain} {} {schema:?} {whole:?}", output.name, output.shape.nullable));
        }
        choices.extend(enforced(Subject::Table(&decision.table), true));
        choices.extend(outputs.iter().filter(|output| output.from_model).map(|output| text::fold(&output.name)));
    }
    when.sort();
    choices.sort();
    vec![
        ("the kind of node", "table".to_owned()),
        ("the list of `for_each`", list.unwrap_or_default()),
        ("when a person is asked", format!("{when:?}")),
        ("what a person may choose", choices.join("\n")),
        ("who is asked", decision.human.as_ref().and_then(|human| human.role.clone()).unwrap_or_default()),
    ]
}

pub fn is_same_schema(old: &Shape, new: &Shape) -> bool {
    matches!((&old.form, &new.form), (Form::Checked(_), Form::Checked(_))) && accepts(old) == accepts(new)
}

/// What a fact is held to beyond the single values that tables read, which are compared with the rules.
fn accepts(shape: &Shape) -> Vec<String> {
    match &shape.form {
        Form::Checked(file) => vec![assertions(&file.text)],
        Form::List(list) => list.item.as_scalar().map(|(_, set)| set.to_string()).into_iter().collect(),
        Form::Object(object) => object.fields.iter().flat_map(|field| accepts(&field.shape)).collect(),
        _ => Vec::new(),
    }
}

/// A schema without its annotations, or the order of its lists of names and values.
fn assertions(schema: &str) -> String {
    fn write(json: Json<'_>, under: &str, out: &mut String) {
        let holds_names = ["properties", "$defs", "definitions"].contains(&under);
        match json.kind() {
            Kind::Array if under == "enum" || under == "required" => {
                let mut items: Vec<String> = json.items().map(Json::canonical).collect();
                items.sort();
                out.push_str(&items.join(","));
            }
            Kind::Array if under != "const" => json::write_array(json.items(), out, |item, out| write(item, "", out)),
            Kind::Object if under != "const" => {
                let members = json.members().map(|(key, value)| (key.string(), (key.string(), value)));
                let kept = members.filter(|(key, _)| holds_names || !is_annotation(key));
                json::write_sorted(kept, out, |(key, value), out| {
                    write(value, if holds_names { "" } else { &key }, out)
                });
            }
            _ => json.write_canonical(out),
        }
    }
    json::parse(schema).map_or_else(|_| schema.to_owned(), |tape| json::written(|out| write(tape.root(), "", out)))
}
