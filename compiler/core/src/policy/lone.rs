//! A table on its own, as a policy of one node.

use std::sync::Arc;

use super::{Decision, Node, Policy, Role, Source, Wiring};
use crate::shape::Object;
use crate::table::{Output, Table};

impl Policy {
    /// The node has the table's id, and reads every fact. Its snapshot is left empty.
    pub fn of_table(table: Arc<Table>) -> Self {
        let facts = table.facts.names().enumerate();
        let inputs: Vec<_> = facts.map(|(place, name)| (name.to_owned(), Source::Fact(place))).collect();
        let decision = Decision {
            wiring: Wiring::new(&table, &inputs, None, None),
            inputs,
            outputs: Arc::new(Object::of_outputs(table.verdict.iter().map(Output::field).collect())),
            table: table.clone(),
            for_date: Vec::new(),
            only_if: None,
            for_each: None,
            human: None,
        };
        let role = Role::Table(Box::new(decision));
        let mut policy = Self::new(table.id.clone(), table.id_span, table.language, table.facts.clone());
        policy.nodes.push(Node { id: table.id.clone(), span: table.id_span, source: None, role });
        policy.zones = table.zones.clone();
        Self { version: table.version.clone(), source: table.source.clone(), is_lone_table: true, ..policy }
    }

    /// The table, if no workflow is written around it. Its verdicts, errors and invariants name no node.
    pub fn lone_table(&self) -> Option<&Arc<Table>> {
        if self.is_lone_table { self.nodes[0].decision().map(|decision| &decision.table) } else { None }
    }
}
