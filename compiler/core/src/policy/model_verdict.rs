//! A model may choose between rules, but never write an output.

use super::{Decision, Policy, Source};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::feel::expr::{Expr, Op};
use crate::table::Table;

pub fn check_model_verdicts(workflow: &Policy, report: &mut Diagnostics) {
    for (_, node, decision) in workflow.decisions() {
        let table = &*decision.table;
        for (place, output) in table.outputs.iter().enumerate() {
            let is_confirmed = output.from_model && decision.human.as_ref().is_some_and(|human| human.when.is_empty());
            let formulas = table.results().filter_map(|then| then[place].formula()).filter(|_| !is_confirmed);
            for (formula, edge) in
                formulas.filter_map(|formula| Some((formula, edge_read(&formula.expr, table, decision, workflow)?)))
            {
                let message = format!(
                    "the output `{}` is computed from the edge node `{edge}`, so a model would write it",
                    output.name
                );
                let help = match output.from_model {
                    true => {
                        "`from_model` holds only at a node that always stops for a person: write `requires_human: true`"
                    }
                    false => {
                        "test the model's answer in a cell and give a literal; or, at a node with `requires_human: true`, mark the output `from_model: true`"
                    }
                };
                report.push(
                    Diagnostic::new(Code::ModelVerdict, formula.span, message, help).related(node.span, "at this node"),
                );
            }
        }
    }
}

/// An edge node that the expression reads, directly or through a column.
fn edge_read<'a>(expr: &Expr, table: &Table, decision: &Decision, workflow: &'a Policy) -> Option<&'a str> {
    expr.leaves().into_iter().find_map(|leaf| match &leaf.op {
        Op::Column(column) => edge_read(&table.columns[*column].formula.expr, table, decision, workflow),
        Op::Fact(path) => match decision.origin(&path.steps[0].name)? {
            source @ Source::Node(place) if workflow.is_edge(source) => Some(workflow.nodes[place].id.as_str()),
            _ => None,
        },
        _ => None,
    })
}
