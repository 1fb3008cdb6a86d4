//! A switch, as a table that names the branch which is taken. The nodes after it have that in their `only_if`.

use std::collections::BTreeSet;

use super::conditions::Builder;
use super::decision::Output;
use super::{Logic, Named, Planner, Step, routes};
use crate::gorules::graph::Switch;
use crate::gorules::names;
use crate::gorules::syntax;
use crate::gorules::term::{Kind, Term, Type};

impl Planner<'_> {
    pub(super) fn switch(&mut self, step: &Step, switch: &Switch, input: &Term) {
        let conditions = match switch.statements.len() {
            0 => Vec::new(),
            _ if switch.collects => self.every_branch(step, switch, input),
            _ => self.first_branch(step, switch, input),
        };
        let defaults = (0..conditions.len()).filter(|&branch| switch.statements[branch].condition.is_empty());
        let covers =
            defaults.map(|default| if switch.collects { BTreeSet::from([default]) } else { (0..=default).collect() });
        let routed = routes::Switch {
            route: step.route.clone(),
            takes_one: !switch.collects,
            covers: covers.collect(),
            conditions,
        };
        self.routes.add(step.node, routed);
    }

    /// A branch goes by the name of the node that it leads to.
    fn branch_name(&self, step: &Step, id: &str) -> String {
        let edge = self.graph.edges.iter().find(|edge| edge.source == step.node && edge.handle.as_deref() == Some(id));
        edge.map_or("nowhere".to_owned(), |edge| names::snake(&self.graph.nodes[edge.target].name))
    }

    fn first_branch(&mut self, step: &Step, switch: &Switch, input: &Term) -> Vec<Term> {
        let place = self.graph.nodes[step.node].place.clone();
        let mut builder = Builder::new(self.scope(step, input), self.names.inside(&step.id), switch.statements.len());
        let name = builder.names.take(&["branch".to_owned()]);
        let has_default = self.gaps.contains(&step.node);
        let ty = Type::of(Kind::Text).or_null(has_default);
        let taken = Term::output(&step.id, &name, ty.clone());
        let mut branches = names::Names::default();
        let mut conditions = Vec::new();
        for (index, statement) in switch.statements.iter().enumerate() {
            if !statement.condition.is_empty() {
                self.add_condition(&mut builder, index, syntax::expression(&statement.condition), "condition", &place);
            }
            let branch = Term::text(&branches.take(&[self.branch_name(step, &statement.id)]));
            builder.table.rules[index].then.push((0, branch.clone()));
            conditions.push(taken.clone().compare("=", branch));
        }
        builder.table.outputs.push(Output { name, ty, place });
        builder.table.has_default = has_default;
        self.add(step, &step.id, None, Logic::Table(builder.table));
        conditions
    }

    fn every_branch(&mut self, step: &Step, switch: &Switch, input: &Term) -> Vec<Term> {
        let scope = self.scope(step, input);
        let mut names = self.names.inside(&step.id);
        let mut steps = Vec::new();
        let mut conditions = Vec::new();
        for (index, statement) in switch.statements.iter().enumerate() {
            let place = self.graph.nodes[step.node].place.rule(index);
            let term = match statement.condition.as_str() {
                "" => Term::boolean(true),
                text => self.holds(&scope, &place, syntax::expression(text)).0,
            };
            let name = names.take(&[format!("to_{}", self.branch_name(step, &statement.id))]);
            conditions.push(Term::output(&step.id, &name, Type::of(Kind::Boolean)).compare("=", Term::boolean(true)));
            steps.push(Named { name, term, place });
        }
        self.add(step, &step.id, None, Logic::Steps(steps));
        conditions
    }
}
