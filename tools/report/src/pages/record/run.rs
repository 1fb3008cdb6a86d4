//! What a run did that its record does not say, found by running its tables again.

use spine_core::error::Error;
use spine_core::policy::{Policy, Trial};
use spine_project::Example;
use spine_runtime::workflow::view::{Entry, RecordView};

use crate::graph::Rerun;

pub struct Run {
    /// `None` if the run never came to its tables.
    pub trial: Option<Trial>,
    /// The place of the node that its error names.
    pub stopped_at: Option<usize>,
    /// For each node, whether it ran and yet has no entry. A broken invariant takes every table's entry back.
    is_unrecorded: Vec<bool>,
}

/// All that came from outside the tables.
pub fn given(record: RecordView<'_>) -> Result<Example, Error> {
    let answer = |entry: Entry<'_>| Some((entry.id.to_string(), entry.kind.answer()?.value.source().to_owned()));
    let overridden = |entry: Entry<'_>| {
        let made = entry.decision().filter(|made| made.is_override)?;
        Some((entry.id.to_string(), made.outputs.source().to_owned()))
    };
    Ok(Example {
        facts: record.facts()?.source().to_owned(),
        edges: record.entries().filter_map(answer).collect(),
        overrides: record.entries().filter_map(overridden).collect(),
    })
}

impl Run {
    pub fn again(workflow: &Policy, record: RecordView<'_>, given: &Example) -> Self {
        let is_answered = workflow.edges().all(|(node, _)| record.entry(&node.id).is_some());
        let trial =
            given.trial(workflow).ok().filter(|trial| is_answered && workflow.check_date(&trial.values).is_ok());
        let error = record.error();
        let stopped_at = error.as_ref().and_then(|error| workflow.position(&error.node));

        // A workflow's invariant is checked once every node that can run has. A table's stops the run where it is.
        let broken = trial.as_ref().filter(|_| error.is_some()).and_then(|trial| workflow.check_unproved(trial).err());
        let has_run_all = broken.zip(error).is_some_and(|(broken, error)| broken.to_string() == error.message);
        let is_unrecorded = |place: usize| {
            let is_tried = trial.as_ref().is_some_and(|trial| trial.verdicts[place].is_some());
            let is_reached = has_run_all || stopped_at.is_some_and(|stop| place < stop);
            is_tried && is_reached && record.entry(&workflow.nodes[place].id).is_none()
        };
        Self { is_unrecorded: (0..workflow.nodes.len()).map(is_unrecorded).collect(), trial, stopped_at }
    }

    pub fn is_unrecorded(&self, place: usize) -> bool {
        self.is_unrecorded[place]
    }

    pub fn has_unrecorded_verdict(&self, place: usize) -> bool {
        self.is_unrecorded(place) && matches!(self.rerun(place), Rerun::Ran)
    }

    /// The places of those nodes, and what each did.
    pub fn unrecorded(&self) -> Vec<(usize, Rerun)> {
        let places = (0..self.is_unrecorded.len()).filter(|place| self.is_unrecorded(*place));
        places.map(|place| (place, self.rerun(place))).collect()
    }

    fn rerun(&self, place: usize) -> Rerun {
        match &self.trial {
            Some(trial) if trial.is_skipped(place) => Rerun::Skipped,
            Some(trial) if matches!(trial.verdicts[place], Some(Ok(_))) => Rerun::Ran,
            _ => Rerun::Failed,
        }
    }
}
