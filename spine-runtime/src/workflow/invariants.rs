//! Holding a run to its invariants, where no proof can: a person's override, and those marked `check: run_time`.
//!
//! Both look ahead, taking everyone who has not decided yet to accept. So whoever is asked next can always accept.

use spine_core::error::{Fault, fault};
use spine_core::invariant::Invariant;
use spine_core::value::Value;
use spine_core::workflow::Trial;
use spine_core::{json, read};

use super::decision::{Decision, Made};
use super::graph::Graph;
use super::pass::Question;
use super::run::Run;
use crate::{Error, Timestamp};

impl<G: Graph> Run<G> {
    /// The decision, if the node and every invariant permit it.
    pub fn permit(&self, decision: &Decision, question: &Question, at: Timestamp) -> Result<Made, Fault> {
        let plan = self.graph.plan();
        let made = decision.make(plan.decision(question.node), &question.outputs, at)?;
        if made.is_override && plan.workflow.has_invariants() {
            let own = format!("node `{}`: ", plan.id(question.node));
            let checked =
                self.trial(Some((question.node, &made.outputs))).and_then(|trial| plan.workflow.check_override(&trial));
            checked.map_err(|why| fault("/outputs", why.to_string().trim_start_matches(&own)))?;
        }
        Ok(made)
    }

    #[inline]
    pub fn check_at_run_time(&self) -> Result<(), Error> {
        let is_checked = |invariant: &Invariant| invariant.is_checked_at_run_time;
        let workflow = &self.graph.plan().workflow;
        if workflow.invariants.iter().any(is_checked) {
            workflow.check_invariants(&self.trial(None)?, is_checked)
        } else {
            Ok(())
        }
    }

    fn trial(&self, proposed: Option<(usize, &[Value])>) -> Result<Trial, Error> {
        let workflow = &self.graph.plan().workflow;
        let facts = json::written(|out| self.graph.write_facts(&self.facts, out));
        let mut values = read::from_bytes(facts.as_bytes(), |json, faults| workflow.facts.read(json, faults))?;
        for ((node, _), given) in workflow.edges().zip(&self.given) {
            let answer = given.answer.as_ref().map_or("", |answer| &answer.text);
            values.push(read::from_bytes(answer.as_bytes(), |json, faults| node.shape().read(json, faults))?);
        }
        let decided = |node: usize| {
            let made = self.given[node].decision.as_ref().map(|made| &made.outputs[..]);
            proposed.filter(|(place, _)| *place == node).map(|(_, outputs)| outputs).or(made)
        };
        Ok(workflow.trial(values, decided))
    }
}
