//! Holding a run to its invariants, where no proof does: a person's override, those marked `check: run_time`,
//! and every `expect` of a workflow that was loaded.
//!
//! All look ahead, taking everyone who has not decided yet to accept. So whoever is asked next can always accept.

use spine_core::error::{Fault, fault};
use spine_core::invariant::Invariant;
use spine_core::policy::Trial;
use spine_core::value::Value;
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
            let trial = self.trial(Some((question.node, &made.outputs)));
            let trial = trial.map_err(|why| fault("/outputs", why.to_string()))?;
            plan.workflow.check_override_at(question.node, &trial)?;
        }
        Ok(made)
    }

    #[inline]
    pub fn check_at_run_time(&self) -> Result<(), Error> {
        let workflow = &self.graph.plan().workflow;
        if workflow.has_unproved()
            && let Some(trial) = self.graph.unproved_trial(&self.facts, &self.answers, |node| self.decided(node))
        {
            return workflow.check_unproved(&trial);
        }
        let is_marked = |invariant: &Invariant| invariant.is_checked_at_run_time;
        if workflow.invariants.iter().any(is_marked) {
            return workflow.check_invariants(&self.trial(None)?, is_marked);
        }
        Ok(())
    }

    /// The facts as the interpreter holds them, even where the workflow is compiled.
    pub fn fact_values(&self) -> Result<Vec<Value>, Error> {
        let facts = json::written(|out| self.graph.write_facts(&self.facts, out));
        read::from_bytes(facts.as_bytes(), |json, faults| self.graph.plan().workflow.facts.read(json, faults))
    }

    fn decided(&self, node: usize) -> Option<&[Value]> {
        self.given[node].decision.as_ref().filter(|made| made.is_override).map(|made| &made.outputs[..])
    }

    fn trial(&self, proposed: Option<(usize, &[Value])>) -> Result<Trial, Error> {
        let workflow = &self.graph.plan().workflow;
        let decided = |node: usize| match proposed {
            Some((place, outputs)) if place == node => Some(outputs),
            _ => self.decided(node),
        };
        if let Some(trial) = self.graph.unproved_trial(&self.facts, &self.answers, decided) {
            return Ok(trial);
        }
        let values = workflow.with_answers(self.fact_values()?, |place, node| {
            let answer = self.given[place].answer.as_ref().map_or("", |answer| &answer.text);
            read::from_bytes(answer.as_bytes(), |json, faults| node.shape_if_run().read(json, faults))
        })?;
        Ok(self.graph.plan().indexed().trial(values, decided))
    }
}
