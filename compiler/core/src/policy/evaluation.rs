//! Deciding one case: the verdicts that a run gives, with no clock and no record.
//!
//! [`Policy::evaluate`] is the reference. It scans every row, and the index, runs and generated
//! code are all tested against it.

use std::sync::Arc;

use super::{Policy, Trial};
use crate::error::{self, Error};
use crate::table::{Evaluator, Outcome};
use crate::value::Value;

/// What a person makes of a recommendation.
pub enum Response {
    Accepts,
    /// With every output, in the table's order.
    Overrides(Vec<Value>),
}

#[derive(Debug)]
pub enum Ending {
    Completed,
    /// The node at this place stops for a person, who has not responded.
    Waiting(usize),
    Failed(Error),
}

pub struct Evaluation {
    pub ending: Ending,
    trial: Trial,
    /// The nodes before this place have their verdicts. A trial goes on past it, and a run does not.
    reached: usize,
    /// What the table recommended, at each node where a person overrode it.
    overridden: Vec<(usize, Vec<Value>)>,
}

impl Evaluation {
    /// A verdict, or one for each item, or none where the node is skipped. `None` at an edge, and from where the run stopped.
    pub fn verdict(&self, place: usize) -> Option<&[Outcome]> {
        self.outcomes(place).filter(|_| place < self.reached)
    }

    pub fn is_skipped(&self, place: usize) -> bool {
        self.trial.is_skipped(place)
    }

    pub fn error(&self) -> Option<&Error> {
        if let Ending::Failed(error) = &self.ending { Some(error) } else { None }
    }

    /// What the table gave, at the node that waits for its person.
    pub fn recommendation(&self) -> Option<&Outcome> {
        let Ending::Waiting(place) = self.ending else { return None };
        self.outcomes(place)?.first()
    }

    /// What the table recommended, if a person overrode it.
    pub fn overridden(&self, place: usize) -> Option<&[Value]> {
        self.overridden.iter().find(|(node, _)| *node == place).map(|(_, outputs)| &outputs[..])
    }

    /// One for each field of the policy's `scope`. Only those of the nodes that have a verdict are final.
    pub fn values(&self) -> &[Value] {
        &self.trial.values
    }

    pub fn into_values(self) -> Vec<Value> {
        self.trial.values
    }

    fn outcomes(&self, place: usize) -> Option<&[Outcome]> {
        self.trial.verdicts[place].as_ref()?.as_deref().ok()
    }
}

/// Gives the response to a recommendation at a place, if there is one. An error ends the run.
pub trait People: FnMut(usize, &[Value]) -> Result<Option<Response>, Error> {}

impl<F: FnMut(usize, &[Value]) -> Result<Option<Response>, Error>> People for F {}

impl Policy {
    /// By the row scan. `values` are the facts and then the edges' answers.
    pub fn evaluate(&self, values: Vec<Value>, people: impl People) -> Evaluation {
        self.evaluate_by(values, people, None)
    }

    fn evaluate_by(&self, mut values: Vec<Value>, mut people: impl People, indexed: Option<&Indexed>) -> Evaluation {
        let given = values.len();
        let is_proved = indexed.is_some_and(|indexed| indexed.is_proved);
        let mut decided: Vec<(usize, Vec<Value>)> = Vec::new();
        let mut overridden = Vec::new();
        // An override changes what is above it, so each one starts another trial.
        loop {
            let (trial, refusal) = self.checked_trial(values, &decided, indexed);
            let latest = decided.last().map(|(place, _)| *place);
            let (reached, ending) = match self.follow(&trial, refusal, latest, is_proved, &mut people) {
                Followed::To(reached, ending) => (reached, ending),
                Followed::Override { place, recommended, outputs } => {
                    overridden.push((place, recommended));
                    decided.push((place, outputs));
                    values = trial.values;
                    values.truncate(given);
                    continue;
                }
            };
            return Evaluation { ending, trial, reached, overridden };
        }
    }

    /// With the first verdict that breaks an invariant of its own table. The workflow's invariants
    /// are checked before that, and must see the nodes above it too.
    fn checked_trial(
        &self,
        values: Vec<Value>,
        decided: &[(usize, Vec<Value>)],
        indexed: Option<&Indexed>,
    ) -> (Trial, Option<(usize, Error)>) {
        let mut refusal = None;
        let decided = |place| decided.iter().find(|(node, _)| *node == place).map(|(_, outputs)| &outputs[..]);
        let trial = self.trial_by(values, decided, indexed, |place, table, outcome, scope| {
            if refusal.is_none() {
                refusal = table.check(&outcome.outputs, scope).err().map(|error| (place, error));
            }
        });
        (trial, refusal)
    }

    /// Goes through a trial as a run would, from just after the `latest` override.
    fn follow(
        &self,
        trial: &Trial,
        refusal: Option<(usize, Error)>,
        latest: Option<usize>,
        is_proved: bool,
        people: &mut impl People,
    ) -> Followed {
        if let Some(place) = latest
            && let Err(fault) = self.check_override_at(place, trial)
        {
            return Followed::To(place, Ending::Failed(error::invalid_decision(&self.nodes[place].id, fault)));
        }
        // A proof is of the cases in which everyone accepts.
        if !(is_proved && latest.is_none())
            && let Err(broken) = self.check_unproved(trial)
        {
            return Followed::To(0, Ending::Failed(broken));
        }
        for (place, _, decision) in self.decisions().filter(|(place, ..)| Some(*place) > latest) {
            let outcomes = match (&refusal, &trial.verdicts[place]) {
                (Some((refused, error)), _) if *refused == place => Err(error),
                (_, Some(verdict)) => verdict.as_ref(),
                (_, None) => unreachable!("a node is left out of a trial only above one that failed"),
            };
            let recommended = match outcomes.map(Vec::as_slice) {
                Ok([outcome]) if decision.stops_for(&outcome.outputs) => &outcome.outputs,
                Ok(_) => continue,
                Err(error) => return Followed::To(place, Ending::Failed(self.error_at(place, error.clone()))),
            };
            match people(place, recommended) {
                Ok(Some(Response::Accepts)) => {}
                Ok(Some(Response::Overrides(outputs))) => {
                    return Followed::Override { place, recommended: recommended.clone(), outputs };
                }
                Ok(None) => return Followed::To(place, Ending::Waiting(place)),
                Err(error) => return Followed::To(place, Ending::Failed(error)),
            }
        }
        Followed::To(self.nodes.len(), Ending::Completed)
    }

    /// A table's error, with the node at which it happened.
    pub fn error_at(&self, place: usize, error: Error) -> Error {
        let kind = error.kind();
        if self.is_lone_table { error } else { error::at_node(error, kind, &self.nodes[place].id, "") }
    }
}

enum Followed {
    /// The run ends before this place.
    To(usize, Ending),
    Override {
        place: usize,
        recommended: Vec<Value>,
        outputs: Vec<Value>,
    },
}

/// A policy with an index for each table, so that its cost does not grow with their rules.
#[derive(Debug)]
pub struct Indexed {
    pub policy: Arc<Policy>,
    /// The edge nodes are the first this many.
    edges: usize,
    evaluators: Vec<Evaluator>,
    is_proved: bool,
}

impl Indexed {
    pub fn new(policy: Arc<Policy>) -> Self {
        let evaluators = policy.tables().cloned().map(Evaluator::new).collect();
        Self { edges: policy.edges().count(), evaluators, policy, is_proved: false }
    }

    /// For a policy whose every `expect` has been proved. The workflow's are then checked only after an override.
    pub fn proved(policy: Arc<Policy>) -> Self {
        Self { is_proved: true, ..Self::new(policy) }
    }

    /// That of the table node at this place.
    #[inline]
    pub fn evaluator(&self, place: usize) -> &Evaluator {
        &self.evaluators[place - self.edges]
    }

    /// What [`Policy::evaluate`] gives.
    pub fn evaluate(&self, values: Vec<Value>, people: impl People) -> Evaluation {
        self.policy.evaluate_by(values, people, Some(self))
    }

    /// What [`Policy::trial`] gives.
    pub fn trial<'a>(&self, values: Vec<Value>, decided: impl Fn(usize) -> Option<&'a [Value]>) -> Trial {
        self.policy.trial_by(values, decided, Some(self), |_, _, _, _| {})
    }
}
