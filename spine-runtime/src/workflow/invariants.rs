//! Holding a person's override to the invariants, which no proof covers.
//!
//! It looks ahead, taking everyone who has not decided yet to accept. So whoever is asked next can always accept.

use spine_core::error::{Fault, fault};
use spine_core::policy::Trial;
use spine_core::shape::Field;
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
        let made = decision.make(plan.decision(question.node), &self.recommended(question), at)?;
        if made.is_override && plan.policy().has_invariants() {
            let trial = self.trial(question.node, &made.outputs);
            let trial = trial.map_err(|why| fault("/outputs", why.to_string()))?;
            plan.policy().check_override_at(question.node, &trial)?;
        }
        Ok(made)
    }

    /// The recommended outputs, with objects by position, as decisions are compared.
    pub fn recommended(&self, question: &Question) -> Vec<Value> {
        let fields = &self.graph.plan().decision(question.node).outputs.fields;
        let by_position = |(field, value): (&Field, &Value)| {
            let read_back = || {
                let written = json::written(|out| field.shape.write(value, out));
                read::from_bytes(written.as_bytes(), |json, faults| field.read_output(json, faults)).ok()
            };
            field.shape.as_scalar().is_none().then(read_back).flatten().unwrap_or_else(|| value.clone())
        };
        let outputs = question.outputs.clone().unwrap_or_else(|| self.recommended_again());
        fields.iter().zip(&outputs).map(by_position).collect()
    }

    /// The facts as the interpreter holds them, even where the workflow is compiled.
    fn fact_values(&self) -> Result<Vec<Value>, Error> {
        let facts = json::written(|out| self.graph.write_facts(&self.facts, out));
        read::from_bytes(facts.as_bytes(), |json, faults| self.graph.plan().policy().facts.read(json, faults))
    }

    pub fn trial(&self, place: usize, proposed: &[Value]) -> Result<Trial, Error> {
        let workflow = self.graph.plan().policy();
        let decided = |node: usize| if node == place { Some(proposed) } else { self.given(node).overridden() };
        if let Some(trial) = self.graph.loaded_trial(&self.facts, &self.answers, decided) {
            return Ok(trial);
        }
        let values = workflow.with_answers(self.fact_values()?, |place, node| {
            let answer = self.given(place).answer.as_ref().map_or("", |answer| &answer.text);
            read::from_bytes(answer.as_bytes(), |json, faults| node.shape_if_run().read(json, faults))
        })?;
        Ok(self.graph.plan().indexed().trial(values, decided))
    }
}
