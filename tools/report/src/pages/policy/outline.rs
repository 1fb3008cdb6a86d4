//! What a node does, in a sentence or two.

use maud::{Markup, html};
use spine_core::policy::{Decision, Human, Node, Policy, Role};
use spine_core::shape::Form;
use spine_core::table::Table;
use spine_core::text::counted;

use crate::pages::table::{asked, decides_by};
use crate::{Text, words};

pub fn of_node(workflow: &Policy, node: &Node) -> Markup {
    html! {
        @match &node.role {
            Role::Table(decision) => (of_decision(workflow, decision)),
            Role::Edge(edge) => @if let Some(unit) = &edge.work_unit {
                "Reviewers judge the answer at " (names([&workflow.nodes[unit.of].id])) "."
            } @else {
                "A model " @if !edge.sees.is_empty() { "reads " (names(&edge.sees)) ", and " } "answers"
                @if let Form::Object(answer) = node.shape_if_run().inner() { " with " (names(answer.names())) }
                "."
            },
        }
        @if let Some(only_if) = node.only_if() {
            " It runs only if " code { (words::formula(&only_if.formula.text)) } "."
        }
    }
}

pub fn of_table(table: &Table) -> Markup {
    html! { (gives(table, table.facts.names())) (decides(table)) }
}

fn of_decision(workflow: &Policy, decision: &Decision) -> Markup {
    let table = &decision.table;
    html! {
        (gives(table, decision.inputs.iter().map(|(_, source)| workflow.name_of(*source))))
        @if let Some(each) = &decision.for_each { " It does so for each item of " (names([each.path.text()])) "." }
        (decides(table))
        @if let Some(human) = &decision.human { " " (asks(table, human)) }
    }
}

fn gives<'a>(table: &Table, inputs: impl Iterator<Item = &'a str>) -> Markup {
    let inputs: Vec<&str> = inputs.collect();
    html! {
        @if table.is_calculation { "Calculates " } @else { "Gives " }
        (names(table.verdict.iter().map(|output| &output.name)))
        @if !inputs.is_empty() { ", from " (names(inputs)) }
        "."
    }
}

fn decides(table: &Table) -> Markup {
    html! {
        @if !table.is_calculation {
            " It has " (counted(table.rules.len(), "rule")) ", and decides by " (decides_by(table)) "."
            @if table.hit_policy.is_ranked() { " " (words::priorities(table)) }
        }
    }
}

fn asks(table: &Table, human: &Human) -> Markup {
    html! {
        "A person" @if let Some(role) = &human.role { " (" bdi { (Text(role)) } ")" }
        " then accepts or overrides it" @if !human.when.is_empty() { ", " (asked(table, human)) } "."
    }
}

/// Such as "a, b and c".
fn names(names: impl IntoIterator<Item = impl AsRef<str>>) -> Markup {
    let names: Vec<_> = names.into_iter().collect();
    html! {
        @for (place, name) in names.iter().enumerate() {
            @if place > 0 { @if place + 1 == names.len() { " and " } @else { ", " } }
            bdi { (Text(name)) }
        }
    }
}
