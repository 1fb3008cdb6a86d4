//! Drives the step function with the answers in a case.

use super::case::Case;
use crate::workflow::{Graph, Reply, Step};
use crate::{Error, Timestamp};

/// No table can read the time, so any will do.
pub(super) const NOW: Timestamp = Timestamp::UNIX_EPOCH;

/// The JSON of the completed run's record.
pub(super) fn to_record<G: Graph>(mut step: Step<G>, case: &Case) -> Result<String, Error> {
    loop {
        step = match step {
            Step::Agent(ask) => {
                let mut open = ask.requests();
                match open.iter().find_map(|request| Some((&request.node, case.reply(&request.node)?))) {
                    Some((node, reply)) => ask.answer_node(node, Reply::supplied(reply), NOW)?,
                    None if open[0].is_draft => ask.skip_draft()?,
                    None => {
                        return Err(ask.unreachable(&open.remove(0).node, "the case has no answer in `edges`", NOW));
                    }
                }
            }
            Step::Person(ask) => match case.decision(ask.node()) {
                Some(decision) => ask.decide(decision, NOW)?,
                None => return Err(ask.abandon("it stops for a person, and the case has no answer in `answers`", NOW)),
            },
            Step::Done(done) => return Ok(done.record().into()),
        };
    }
}
