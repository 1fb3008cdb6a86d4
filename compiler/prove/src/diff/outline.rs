//! Differences around the rules: facts, schemas, outputs, nodes and the people in them.

use spine_core::domain::Set;
use spine_core::feel::expr::Type;
use spine_core::json::{self, Json, Kind};
use spine_core::policy::{Decision, Node, Policy, Role};
use spine_core::schema::is_annotation;
use spine_core::shape::{Form, Object, Shape};
use spine_core::text;

use super::Diff;
use super::invariants::{Owner, meaning, unproved};
use crate::Effort;

pub fn compare(old: &Policy, new: &Policy, effort: Effort<'_>, diff: &mut Diff) {
    let (ours, theirs) = (&old.facts, &new.facts);
    // A table takes whatever it reads. A workflow refuses a run that lacks a fact.
    let list = if new.lone_table().is_some() { &mut diff.notes } else { &mut diff.differences };
    list.extend(added_and_removed("the fact", ours.names().collect(), theirs.names().collect()));
    let needed = newly_needed(ours, theirs).into_iter();
    diff.notes.extend(needed.map(|path| format!("a case without `{path}` is now refused")));
    for (old, new) in ours.fields.iter().filter_map(|old| Some((old, &theirs.fields[theirs.position(&old.name)?]))) {
        if accepts(&old.shape, asserts) != accepts(&new.shape, asserts) {
            diff.differences.push(format!("the schema of `{}` accepts other values", old.name));
        } else if accepts(&old.shape, has_effect) != accepts(&new.shape, has_effect) {
            diff.differences.push(format!("the schema of `{}` has other defaults", old.name));
        }
    }
    super::clocks::compare(old, new, diff);
    match (old.lone_table(), new.lone_table()) {
        (Some(_), Some(_)) => {
            let [old, new] = [old, new].map(|policy| (policy, policy.nodes[0].decision().expect("it is a table")));
            tables([old, new], "", effort, diff)
        }
        (None, None) => workflows(old, new, effort, diff),
        _ => diff.differences.push("one is a table, and the other a workflow".to_owned()),
    }
}

/// The paths to the required fields that only the new object has. One with a schema is compared as a whole.
fn newly_needed(old: &Object, new: &Object) -> Vec<String> {
    let mut paths = Vec::new();
    for field in &new.fields {
        let before = old.position(&field.name).map(|place| &old.fields[place].shape.form);
        match (before, &field.shape.form) {
            (None, _) if field.required => paths.push(field.name.clone()),
            (Some(Form::Object(old)), Form::Object(new)) => {
                paths.extend(newly_needed(old, new).iter().map(|rest| format!("{}.{rest}", field.name)));
            }
            _ => {}
        }
    }
    paths
}

fn added_and_removed(what: &str, old: Vec<&str>, new: Vec<&str>) -> Vec<String> {
    let only = |these: &[&str], those: &[&str], verb: &str| -> Vec<String> {
        these.iter().filter(|name| !those.contains(name)).map(|name| format!("{what} `{name}` is {verb}")).collect()
    };
    [only(&new, &old, "added"), only(&old, &new, "removed")].concat()
}

fn tables(nodes: [(&Policy, &Decision); 2], place: &str, effort: Effort<'_>, diff: &mut Diff) {
    let [old, new] = nodes.map(|(_, decision)| &decision.table);
    let [ours, theirs] = [old, new].map(|table| table.verdict.iter().map(|output| output.name.as_str()).collect());
    diff.differences.extend(added_and_removed(&format!("{place}the output"), ours, theirs));
    let [ours, theirs] = [old, new]
        .map(|table| table.columns.iter().filter(|one| one.is_in_grid()).map(|one| one.name.as_str()).collect());
    diff.notes.extend(added_and_removed(&format!("{place}the column"), ours, theirs));
    let alone = [old, new].map(|table| Policy::of_table(table.clone()));
    let owners = [0, 1].map(|side| Owner::at_node(&alone[side], nodes[side].0, nodes[side].1));
    if owners[0].enforced(false) != owners[1].enforced(false) {
        diff.differences.push(format!("{place}other invariants are checked at run time"));
    }
    unproved(&owners, place, effort, diff);
}

fn workflows(old: &Policy, new: &Policy, effort: Effort<'_>, diff: &mut Diff) {
    let [ours, theirs] = [old, new].map(|workflow| workflow.nodes.iter().map(|node| node.id.as_str()).collect());
    diff.differences.extend(added_and_removed("the node", ours, theirs));
    for (ours, theirs) in old.nodes.iter().filter_map(|ours| Some((ours, &new.nodes[new.position(&ours.id)?]))) {
        let place = format!("at `{}`, ", ours.id);
        let (before, after) = (traits(old, ours), traits(new, theirs));
        let differing = before.iter().zip(&after).filter(|(before, after)| before != after);
        diff.differences.extend(differing.map(|((what, _), _)| format!("{place}{what} differs")));
        if let Some((ours, theirs)) = ours.decision().zip(theirs.decision()) {
            tables([(old, ours), (new, theirs)], &place, effort, diff);
        }
    }
    if old.declares_results() || new.declares_results() {
        let [ours, theirs] = [old, new].map(Policy::result_names);
        let [ours, theirs] = [&ours, &theirs].map(|names| names.iter().map(String::as_str).collect());
        diff.notes.extend(added_and_removed("the result", ours, theirs));
    }
    let [ours, theirs] =
        [old, new].map(|workflow| workflow.bounded_date().map(|(date, range)| (meaning(&date.expr), range)));
    if ours != theirs {
        diff.differences.push("the workflow's `as_of` refuses other dates".to_owned());
    }
    let has_person = new.nodes.iter().any(|node| node.human().is_some());
    let owners = [old, new].map(Owner::of);
    if owners[0].enforced(has_person) != owners[1].enforced(has_person) {
        diff.differences.push("other invariants bind a run or an override".to_owned());
    }
    unproved(&owners, "", effort, diff);
}

/// What a node does besides its rules.
fn traits(workflow: &Policy, node: &Node) -> Vec<(&'static str, String)> {
    let only_if = node.only_if().map(|only_if| meaning(&only_if.in_scope));
    let only_if = ("when it is skipped", format!("{only_if:?}"));
    let decision = match &node.role {
        Role::Edge(edge) => {
            let mut sees = edge.sees.clone();
            sees.sort();
            let review = edge.work_unit.as_ref().map(|unit| (&workflow.nodes[unit.of].id, &unit.terms, &unit.question));
            return vec![
                ("the kind of node", "edge".to_owned()),
                only_if,
                ("the gate", keywords(&edge.gate.text, has_effect)),
                ("what the agent sees", sees.join("\n")),
                ("the review", format!("{review:?}")),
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
                .map(|(output, cell)| format!("{}: {} {:?}", outputs[*output].name, cell.negated, cell.tests))
                .chain([String::new()]),
        );
        for (output, _) in outputs.iter().zip(&human.may_override).filter(|(_, may)| **may) {
            let set = output.shape.as_scalar().map(|(_, set)| set);
            let domain = set.map(spelt).unwrap_or_default();
            let schema = output.schema.as_ref().map(|(file, pointer)| (keywords(&file.text, has_effect), pointer));
            let whole = set.is_none().then(|| (Type::of_shape(&output.shape), accepts(&output.shape, has_effect)));
            choices.push(format!("{} {domain} {} {schema:?} {whole:?}", output.name, output.shape.nullable));
        }
        let alone = Policy::of_table(decision.table.clone());
        choices.extend(Owner::at_node(&alone, workflow, decision).enforced(true));
        choices.extend(outputs.iter().filter(|output| output.from_model).map(|output| text::fold(&output.name)));
    }
    when.sort();
    choices.sort();
    vec![
        ("the kind of node", "table".to_owned()),
        only_if,
        ("the list of `for_each`", list.unwrap_or_default()),
        ("when a person is asked", format!("{when:?}")),
        ("what a person may choose", choices.join("\n")),
        ("who is asked", decision.human.as_ref().and_then(|human| human.role.clone()).unwrap_or_default()),
    ]
}

/// In full and in order, where a message would leave some of it out.
fn spelt(set: &Set) -> String {
    let mut values: Vec<String> = set.members().into_iter().flatten().map(|value| value.to_string()).collect();
    values.sort();
    match set {
        _ if !values.is_empty() => format!("{values:?}"),
        Set::Ordered(ordered) => {
            let intervals: Vec<String> = ordered.intervals.iter().map(|&part| ordered.describe(part)).collect();
            format!("{set} {intervals:?}")
        }
        _ => set.to_string(),
    }
}

/// Whether two schemas accept the same values, as far as how they are written shows.
pub fn asserts_the_same(old: &str, new: &str) -> bool {
    keywords(old, asserts) == keywords(new, asserts)
}

/// All that a computed list or object is held to, beyond its type.
pub fn demands(shape: &Shape) -> Vec<String> {
    accepts(shape, has_effect)
}

/// Chooses the keywords of a schema that are compared.
type Counts = fn(&str) -> bool;

fn asserts(keyword: &str) -> bool {
    keyword != "default" && has_effect(keyword)
}

fn has_effect(keyword: &str) -> bool {
    !is_annotation(keyword)
}

/// What a fact is held to beyond the single values that tables read, which are compared with the rules.
fn accepts(shape: &Shape, counts: Counts) -> Vec<String> {
    match &shape.form {
        Form::Checked(file) => vec![keywords(&file.text, counts)],
        Form::List(list) => match list.item.as_scalar() {
            Some((_, set)) => vec![spelt(set)],
            None => accepts(&list.item, counts),
        },
        Form::Object(object) => {
            let mut all = Vec::new();
            for field in &object.fields {
                all.extend(accepts(&field.shape, counts).iter().map(|held| format!("{:?}: {held}", field.name)));
            }
            all.sort();
            all
        }
        _ => Vec::new(),
    }
}

/// A schema with just the keywords that count, and without the order of its lists of names and values.
fn keywords(schema: &str, counts: Counts) -> String {
    fn write(json: Json<'_>, under: &str, counts: Counts, out: &mut String) {
        let holds_names = ["properties", "patternProperties", "$defs", "definitions"].contains(&under);
        match json.kind() {
            _ if under == "const" || under == "default" => json.write_canonical(out),
            Kind::Array if under == "enum" || under == "required" => {
                let mut items: Vec<String> = json.items().map(Json::canonical).collect();
                items.sort();
                out.push_str(&items.join(","));
            }
            Kind::Array => json::write_array(json.items(), out, |item, out| write(item, "", counts, out)),
            Kind::Object => {
                let members = json.members().map(|(key, value)| (key.string(), (key.string(), value)));
                let kept = members.filter(|(key, _)| holds_names || counts(key));
                json::write_sorted(kept, out, |(key, value), out| {
                    write(value, if holds_names { "" } else { &key }, counts, out)
                });
            }
            _ => json.write_canonical(out),
        }
    }
    let Ok(tape) = json::parse(schema) else { return schema.to_owned() };
    json::written(|out| write(tape.root(), "", counts, out))
}
