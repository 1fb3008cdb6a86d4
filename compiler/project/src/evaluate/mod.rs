//! Deciding cases with no clock, no record and no agent.

mod explain;
mod partial;
mod write;

use std::sync::Arc;

use spine_core::error::Error;
use spine_core::partial::{ChainInterview, Interview};
use spine_core::policy::{Evaluation, Indexed, Policy};

use crate::case::Decisions;
use crate::rows::Facts;
use crate::{Case, Given, Refusal};

/// What became of one case.
pub struct Decided<'a> {
    pub policy: &'a Policy,
    pub evaluation: Evaluation,
    indexed: &'a Indexed,
    decisions: Decisions,
}

/// The case must have been read for this policy.
pub fn decide(indexed: &Indexed, Case { values, decisions }: Case) -> Decided<'_> {
    let policy = &*indexed.policy;
    let evaluation = indexed.evaluate(values, decisions.people(policy));
    Decided { policy, evaluation, indexed, decisions }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Verdict,
    /// Before the verdict, a line for each rule.
    Explain,
    /// Absent facts are not known yet.
    Partial,
}

/// Answers the JSON of a case with what `spine eval` prints for it.
pub struct Answerer {
    indexed: Arc<Indexed>,
    given: Given,
    way: Way,
}

enum Way {
    Verdict,
    Explain,
    PartialTable(Box<Interview>),
    PartialChain(Box<ChainInterview>),
}

impl Answerer {
    pub fn new(policy: Arc<Policy>, mode: Mode, given: Given) -> Result<Self, Refusal> {
        let indexed = Arc::new(Indexed::new(policy));
        let way = match mode {
            Mode::Verdict => Way::Verdict,
            Mode::Explain => Way::Explain,
            Mode::Partial => return Ok(Self::partial(indexed, given)),
        };
        given.suits(&indexed.policy)?;
        Ok(Self { indexed, given, way })
    }

    pub fn partial(indexed: Arc<Indexed>, given: Given) -> Self {
        let way = match indexed.policy.lone_table() {
            Some(table) => Way::PartialTable(Box::new(Interview::new(table.clone()))),
            None => Way::PartialChain(Box::new(ChainInterview::new(indexed.clone()))),
        };
        Self { indexed, given, way }
    }

    /// What the header of a CSV file can name.
    pub fn facts(&self) -> Facts {
        let facts = Facts::of(&self.indexed.policy, self.given);
        if matches!(self.way, Way::Verdict | Way::Explain) { facts } else { facts.all_optional() }
    }

    /// It writes no line ending. After an error, only whole lines of an explanation are left.
    #[inline]
    pub fn write(&self, json: &[u8], out: &mut String) -> Result<(), Error> {
        let start = out.len();
        self.try_write(json, out).inspect_err(|_| {
            out.truncate(out[start..].rfind('\n').map_or(start, |end| start + end + 1));
        })
    }

    fn try_write(&self, json: &[u8], out: &mut String) -> Result<(), Error> {
        let (policy, given) = (&*self.indexed.policy, self.given);
        match &self.way {
            // A table has most of its verdicts written already.
            Way::Verdict if policy.lone_table().is_some() => {
                self.indexed.evaluator(0).write_verdict(&Case::read(policy, json, given)?.values, out)
            }
            Way::Verdict => decide(&self.indexed, Case::read(policy, json, given)?).write(out),
            Way::Explain => {
                let decided = decide(&self.indexed, Case::read(policy, json, given)?);
                decided.explain(out)?;
                decided.write(out)
            }
            Way::PartialTable(interview) => partial::of_table(policy, interview, json, given, out),
            Way::PartialChain(interview) => partial::of_chain(policy, interview, json, given, out),
        }
    }
}
