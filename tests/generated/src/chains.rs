//! Seeded random workflows, and one way to run a compiled or a loaded one.

use std::fmt::Debug;

use decisions::workflow::Graph;
use decisions::{Decision, Error, Record, Step, Timestamp, from_json};

mod compiled {
    decisions::include_tables!(name = "chains");
}

/// No table reads the time.
pub const NOW: Timestamp = Timestamp::UNIX_EPOCH;

/// Gives the decision at a node, if there is one.
pub type People<'a> = &'a dyn Fn(&str) -> Option<Decision>;

/// Takes the facts, the edge's answer and the people, and gives the record.
pub type Runner = fn(&str, &str, People<'_>) -> Record;

/// The record of a run, however it ends.
///
/// # Panics
///
/// If it ends in an error that has no record.
#[must_use]
pub fn drive<G: Graph>(mut step: Result<Step<G>, Error>, edge: &str, people: People<'_>) -> Record {
    loop {
        step = match step {
            Ok(Step::Agent(ask)) => ask.answer(edge, NOW),
            Ok(Step::Person(ask)) => match people(ask.node()) {
                Some(decision) => ask.decide(&decision, NOW),
                None => return ask.park(),
            },
            Ok(Step::Done(done)) => return done.record(),
            Err(error) => return error.record().unwrap().clone(),
        };
    }
}

/// Takes the facts and the edge's answer. It gives what `evaluate` does, and where a run that asks nobody gets to.
pub type Evaluator = fn(&str, &str) -> [Result<String, Error>; 2];

/// The verdicts, or the node that waits.
fn reached<G: Graph<Verdicts: Debug>>(step: Result<Step<G>, Error>, edge: &str) -> Result<String, Error> {
    match step? {
        Step::Agent(ask) => reached(ask.answer(edge, NOW), edge),
        Step::Person(ask) => Ok(format!("Waiting({} {{", ask.node().to_uppercase())),
        Step::Done(done) => Ok(format!("{:?}", done.verdicts)),
    }
}

macro_rules! runners {
    ($($chain:ident)*) => {
        &[$((
            stringify!($chain),
            |facts, edge, people| drive(compiled::$chain::start(from_json(facts).unwrap(), NOW), edge, people),
            |facts, edge| {
                let (facts, answer) = (from_json(facts).unwrap(), from_json::<compiled::$chain::e::Gated>(edge).unwrap());
                let evaluated = compiled::$chain::evaluate(&facts, (&answer).into());
                [evaluated.map(|outcome| format!("{outcome:?}")), reached(compiled::$chain::start(facts, NOW), edge)]
            },
        )),*]
    };
}

/// By the names of their workflows and folders.
pub const COMPILED: &[(&str, Runner, Evaluator)] = include!(concat!(env!("OUT_DIR"), "/chains_runners.rs"));
