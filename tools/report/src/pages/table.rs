//! What a policy's page and a record's page both say of a table or a node.

use std::collections::BTreeMap;

use maud::{Markup, html};
use spine_core::diagnostic::Code;
use spine_core::policy::{Human, Node, Policy, Role};
use spine_core::table::{Aggregation, HitPolicy, Table};
use spine_core::text::list;
use spine_project::Proved;

use super::definitions::{definitions, review};
use super::{claims, details};
use crate::{Grid, Text, words};

/// A table of more rules starts folded.
pub const LONG: usize = 20;

/// How it decides, who wrote and reviewed it, and whether it has gaps.
pub fn about(proved: &Proved) -> Markup {
    let table = &proved.table;
    let gaps = (!table.hit_policy.is_collecting()).then(|| claims::faults(proved.claims.complete));
    let clashes = table.hit_policy.may_clash().then(|| claims::faults(proved.claims.unambiguous));
    let allowed = (!table.allow.is_empty()).then(|| list(table.allow.iter().map(|code| code.name())));
    let provenance: Vec<_> = table.provenance.entries().map(|(key, value)| (key.replace('_', " "), value)).collect();
    let rows = [("decides by", Some(decides_by(table))), ("source", table.source.as_deref())].into_iter();
    let rows = (rows.chain(provenance.iter().map(|(key, value)| (key.as_str(), Some(*value))))).chain([
        ("review", review(&table.provenance)),
        ("gaps", gaps),
        ("rules that clash", clashes),
        ("not checked for", allowed.as_deref()),
    ]);
    html! {
        (details(rows))
        (definitions(&table.libraries, &table.constants, &table.functions))
    }
}

pub fn decides_by(table: &Table) -> &'static str {
    match table.hit_policy {
        _ if table.is_calculation => "its formulas",
        HitPolicy::Unique => "the one rule that matches",
        HitPolicy::First => "the first rule that matches",
        HitPolicy::Priority => "the matching rule whose result has the highest priority",
        HitPolicy::Any => "any rule that matches, as all of those must agree",
        HitPolicy::RuleOrder | HitPolicy::Collect => "every rule that matches, in their order",
        HitPolicy::OutputOrder => "every rule that matches, in the order of their results",
        HitPolicy::Aggregate(Aggregation::Sum) => "the sum over the rules that match",
        HitPolicy::Aggregate(Aggregation::Min) => "the least result of the rules that match",
        HitPolicy::Aggregate(Aggregation::Max) => "the greatest result of the rules that match",
        HitPolicy::Aggregate(Aggregation::Count) => "the number of rules that match",
        HitPolicy::Aggregate(Aggregation::CountDistinct) => "the number of distinct results of the rules that match",
    }
}

/// The grid, with each rule flagged that a finding is about. `reached` is from the tests.
pub fn grid<'a>(proved: &'a Proved, reached: &[bool]) -> Grid<'a> {
    let mut flags: BTreeMap<usize, Vec<&'static str>> = BTreeMap::new();
    for finding in &proved.findings {
        let (rules, flag) = match finding.code {
            Code::DeadRule => (finding.rules.get(..1).unwrap_or_default(), "never decides"),
            Code::Overlap => (&finding.rules[..], "overlaps"),
            _ => continue,
        };
        rules.iter().for_each(|&rule| flags.entry(rule as usize).or_default().push(flag));
    }
    for (number, _) in (1..).zip(reached).filter(|(_, is_reached)| !**is_reached) {
        flags.entry(number).or_default().push("not tested");
    }
    flags.values_mut().for_each(Vec::dedup);
    Grid { flags, ..Grid::new(&proved.table) }
}

/// What a node reads, and who answers at it.
pub fn role(workflow: &Policy, node: &Node) -> Markup {
    let mut rows: Vec<(&str, String)> = node.source.iter().map(|source| ("source", source.clone())).collect();
    match &node.role {
        Role::Edge(edge) => match &edge.work_unit {
            Some(unit) => {
                rows.push(("reviews", workflow.nodes[unit.of].id.clone()));
                rows.extend(unit.question.clone().map(|question| ("question", question)));
            }
            None => rows.extend([("asks", edge.agent.path.clone()), ("shows it", list(&edge.sees))]),
        },
        Role::Table(decision) => {
            rows.push(("reads", list(decision.inputs.iter().map(|(_, source)| workflow.name_of(*source)))));
            rows.extend(decision.for_each.as_ref().map(|each| ("for each", each.name.clone())));
            if let Some(human) = &decision.human {
                let outputs = &decision.table.outputs;
                let free = outputs.iter().zip(&human.may_override).filter(|(_, may)| **may);
                rows.extend([
                    ("stops for", human.role.clone().unwrap_or_else(|| "a named person".to_owned())),
                    ("who may change", list(free.map(|(output, _)| &output.name))),
                ]);
            }
        }
    }
    if let Role::Edge(_) = node.role
        && let spine_core::shape::Form::Object(answer) = node.shape_if_run().inner()
    {
        rows.push(("its answer holds", list(answer.names())));
    }
    rows.retain(|(_, text)| !text.is_empty());
    html! {
        dl.values {
            @if let Some(only_if) = node.only_if() {
                dt { "only if" } dd { code { (words::formula(&only_if.formula.text)) } }
            }
            @if let Some(human) = node.human().zip(node.decision()).map(|(human, own)| asked(&own.table, human)) {
                dt { "asks a person" } dd { (human) }
            }
            @for (label, text) in rows { dt { (label) } dd { bdi.string { (Text(text)) } } }
        }
    }
}

/// When the person at a node is asked.
pub fn asked(table: &Table, human: &Human) -> Markup {
    html! {
        @if human.when.is_empty() { "always" }
        @for (place, (output, cell)) in human.when.iter().enumerate() {
            @if place == 0 { "if " } @else { " and " }
            bdi { (Text(&table.outputs[*output].name)) } " is " code { (words::cell(cell)) }
        }
    }
}
